from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0004_awaits_uploads_until")]

    operations = [
        migrations.AlterField(
            model_name="tournament", name="rules_version", field=models.PositiveSmallIntegerField(default=2)
        ),
    ]
