from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_terminal_logins_and_past_names")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="is_from_roster",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its organiser may hold a way in, so it links no sign-in.",
            ),
        ),
    ]
