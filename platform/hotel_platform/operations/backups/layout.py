"""A backup is one zip file of a whole arena. Any later release can restore it to SQLite or PostgreSQL.

    manifest.json           `Manifest`
    tables/TABLE.jsonl      one row per line, as a JSON array in the order of the manifest's columns
    files/NAME              every file that a row refers to
    secret-key

Tables are read and written through the models of the recorded migrations, never the current models.
"""

from collections.abc import Collection
from typing import Any, Final

import msgspec
from django.db import models
from django.db.migrations.loader import MigrationLoader

from hotel_engine import HotelError

FORMAT: Final = 1
MANIFEST: Final = "manifest.json"
SECRET: Final = "secret-key"
FILES: Final = "files/"

Migration = tuple[str, str]


class Table(msgspec.Struct, frozen=True):
    columns: list[str]
    rows: int


class Manifest(msgspec.Struct, frozen=True):
    format: int
    release: str
    made_at: str
    migrations: list[Migration]
    tables: dict[str, Table]
    files: int
    missing_files: list[str]

    @property
    def summary(self) -> str:
        return f"{sum(table.rows for table in self.tables.values())} rows and {self.files} files"


def get_member_name(table: str) -> str:
    return f"tables/{table}.jsonl"


def get_models_at(migrations: Collection[Migration]) -> dict[str, type[models.Model]]:
    """Map each table's name to its model as it is after these migrations."""
    loader = MigrationLoader(None, replace_migrations=False)
    if unknown := sorted(set(migrations) - set(loader.graph.nodes)):
        raise HotelError(
            f"That is from a newer release: it has the migration {'.'.join(unknown[0])}. Upgrade Hotel Arena."
        )
    apps = loader.project_state(list(migrations)).apps
    all_models = apps.get_models(include_auto_created=True)
    managed = [model for model in all_models if model._meta.managed and not model._meta.proxy]
    return {model._meta.db_table: model for model in managed}


def get_stored_fields(model: type[models.Model]) -> "list[models.Field[Any, Any]]":
    return [field for field in model._meta.local_fields if field.concrete and not field.generated]
