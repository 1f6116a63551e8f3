"""Creating a new database's tables in one step, which takes a tenth of the time that migrating does."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def create_tables(migrations: Collection[tuple[str, str]] | None = None) -> None:
    """Leave an empty database as these migrations would, or by default as all would.

    This holds only while no migration adds a row to an empty database or runs SQL of its own. A test compares
    the two results.
    """
    loader, recorder = MigrationLoader(None), MigrationRecorder(connection)
    applied = sorted(loader.graph.nodes if migrations is None else migrations)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in loader.project_state(applied).apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in applied:
            recorder.record_applied(app, name)
