from django.db import migrations
from django.db.migrations.state import StateApps


def mark_all_due(apps: StateApps, schema_editor: object) -> None:
    apps.get_model("insights", "Habits").objects.update(is_review_due=True)


class Migration(migrations.Migration):
    dependencies = [("insights", "0002_mistakes")]

    operations = [migrations.RunPython(mark_all_due, migrations.RunPython.noop)]
