from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ANCHORS = 32


def upgrade_seasons(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # A final run keeps the terms that were announced when it began.
    apps.get_model("ladders", "Season").objects.exclude(final_contest=None).update(podium_share=0)
    snapshots = apps.get_model("ladders", "Snapshot").objects
    for pk in list(snapshots.values_list("pk", flat=True)):
        cells = snapshots.get(pk=pk).ratings.values()
        snapshots.filter(pk=pk).update(anchors=sorted(cells, key=lambda cell: cell[2])[:ANCHORS])


class Migration(migrations.Migration):
    dependencies = [("ladders", "0009_skill_and_podium")]

    operations = [migrations.RunPython(upgrade_seasons, migrations.RunPython.noop)]
