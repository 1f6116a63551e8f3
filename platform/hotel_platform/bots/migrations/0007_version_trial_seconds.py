from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0006_version_entry")]

    operations = [
        migrations.AddField(
            model_name="version",
            name="trial_seconds",
            field=models.FloatField(default=0, help_text="How long it took over its trial game."),
        ),
    ]
