"""Taking the test database back to an earlier schema, and forward again."""

from contextlib import contextmanager

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from hotel_platform.core.schema import create_tables


def migrate(*targets):
    executor = MigrationExecutor(connection)
    executor.migrate(targets or executor.loader.graph.leaf_nodes())


@contextmanager
def schema_at(*targets):
    """Gives a function that creates a row as it was then. Times that Django would set can be given too."""
    executor = MigrationExecutor(connection)
    later = {(step.app_label, step.name) for step, _ in executor.migration_plan(targets)}
    applied = sorted(set(executor.loader.graph.nodes) - later)
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    create_tables(applied)
    apps = executor.loader.project_state(applied).apps

    def create(model, /, **fields):
        rows = apps.get_model(model).objects
        rows.filter(pk=(pk := rows.create(**fields).pk)).update(**fields)
        return rows.get(pk=pk)

    try:
        yield create
    finally:
        migrate()
