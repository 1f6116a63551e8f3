from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_former_username"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="email_is_confirmed",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
