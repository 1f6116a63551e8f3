from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0005_reword_help_text")]

    operations = [
        migrations.AddField(
            model_name="version",
            name="entry",
            field=models.TextField(
                blank=True, help_text="The file that starts the bot, as the upload named it."
            ),
        ),
    ]
