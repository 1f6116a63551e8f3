from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def set_categories(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier matches all count as ladder matches, and nobody is charged for them."""
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias).exclude(state="done")
    jobs.filter(kind="build").update(category="build")
    jobs.filter(kind="review").update(category="review", queue="review")


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_update_help_texts"),
    ]

    operations = [
        migrations.CreateModel(
            name="CategoryClock",
            fields=[
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("build", "Build"),
                            ("superseded_build", "Superseded Build"),
                            ("ladder", "Ladder"),
                            ("final", "Final run or tournament"),
                            ("challenge", "Challenge"),
                            ("comparison", "Comparison"),
                            ("review", "Review"),
                        ],
                        max_length=20,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("virtual_time", models.FloatField()),
                (
                    "last_start",
                    models.FloatField(help_text="The queue's virtual time when its last job started."),
                ),
                ("served_at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveField(
            model_name="job",
            name="sent_at",
        ),
        migrations.AddField(
            model_name="job",
            name="category",
            field=models.CharField(
                choices=[
                    ("build", "Build"),
                    ("superseded_build", "Superseded Build"),
                    ("ladder", "Ladder"),
                    ("final", "Final run or tournament"),
                    ("challenge", "Challenge"),
                    ("comparison", "Comparison"),
                    ("review", "Review"),
                ],
                default="ladder",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="owners",
            field=models.JSONField(
                default=list, help_text="Who is charged for each entrant. Empty is nobody."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="seconds",
            field=models.JSONField(
                default=list, help_text="Each entrant's slot time, if the worker reports it."
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="protocol",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="job",
            name="queue",
            field=models.CharField(help_text="Its kind, and the runtimes that it needs.", max_length=200),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("finished_at__isnull", False)),
                fields=["category", "finished_at"],
                name="ended_jobs_of_category",
            ),
        ),
        migrations.RunPython(set_categories, migrations.RunPython.noop),
    ]
