from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bots", "0008_libraries"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="uses_lines",
            field=models.BooleanField(default=False, help_text="Whether it speaks the line protocol."),
        ),
    ]
