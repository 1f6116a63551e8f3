"""Restoring a backup to an empty database."""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final
from zipfile import BadZipFile, ZipFile

import msgspec
from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder

from hotel_engine import HotelError
from hotel_platform.core import audit
from hotel_platform.core.schema import create_tables
from hotel_platform.data_folder import replace_secret_key
from hotel_platform.operations.backups import layout
from hotel_platform.operations.backups.layout import Manifest, Table

_FILLED_BY_MIGRATE: Final = ("django_content_type", "auth_permission")
_BATCH_BYTES: Final = 1024 * 1024


def restore_backup(path: Path) -> Manifest:
    """Insert all rows in one transaction, so a restore that fails before it commits can be repeated."""
    try:
        with ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            tables = layout.get_models_at(manifest.migrations)
            existing_tables = _get_empty_tables()
            if archive.testzip():
                raise BadZipFile("a checksum is wrong")
            _restore_files(archive)
            replace_secret_key(settings.HOTEL_DATA, archive.read(layout.SECRET).decode())
            _drop_tables(existing_tables)
            create_tables(manifest.migrations)
            with transaction.atomic():
                for name, model in tables.items():
                    _restore_table(archive, model, manifest.tables[name])
                with connection.cursor() as cursor:
                    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                        cursor.execute(statement)
    except HotelError:
        raise  # This is also a ValueError, but it does not mean that the file is damaged.
    except (BadZipFile, EOFError, KeyError, ValueError, SuspiciousFileOperation, zlib.error) as error:
        raise HotelError(f"{path} is damaged, or was not made by `hotel admin backup`: {error}.") from None
    except (DataError, IntegrityError) as error:
        raise HotelError(f"The database rejected a row of {path} and is still empty: {error}") from None
    except OSError as error:
        raise HotelError(f"Cannot restore {path}: {error}") from None
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    audit.record(
        None,
        "backup.restore",
        f"Restored {manifest.summary} from the backup of {manifest.made_at}, release {manifest.release}.",
    )
    return manifest


def _read_manifest(archive: ZipFile) -> Manifest:
    if layout.MANIFEST not in archive.namelist():
        raise BadZipFile(f"it has no {layout.MANIFEST}")
    data = msgspec.json.decode(archive.read(layout.MANIFEST), type=dict[str, Any])
    if data["format"] != layout.FORMAT:
        raise HotelError("That backup is from a newer release. Upgrade Hotel Arena.")
    return msgspec.convert(data, Manifest)


def _get_empty_tables() -> list[str]:
    """Return the tables left by an earlier `migrate` or a failed restore. Raise if any holds data."""
    recorder = MigrationRecorder(connection)
    tables = layout.get_models_at(recorder.applied_migrations())
    for name, model in tables.items():
        if name not in _FILLED_BY_MIGRATE and model._base_manager.exists():
            raise HotelError(
                "This arena is not empty, and a restore overwrites nothing. Point HOTEL_DATA at a new "
                "folder, or HOTEL_DATABASE_URL at a new database, and restore before `hotel up` or "
                "`hotel admin setup`."
            )
    return [*tables, "django_migrations"] if recorder.has_table() else []


def _restore_files(archive: ZipFile) -> None:
    for member in archive.namelist():
        if member.startswith(layout.FILES):
            name = member.removeprefix(layout.FILES)
            with archive.open(member) as source, tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(source, copy)
                if default_storage.exists(name):
                    # If only the database is being moved, the files are already in the storage.
                    if _is_stored(name, archive.getinfo(member).CRC):
                        continue
                    default_storage.delete(name)
                copy.seek(0)
                default_storage.save(name, File(copy))


def _is_stored(name: str, checksum: int) -> bool:
    found = 0
    with default_storage.open(name) as file:
        for chunk in file.chunks():
            found = zlib.crc32(chunk, found)
    return found == checksum


def _drop_tables(tables: list[str]) -> None:
    with connection.schema_editor() as editor:
        for table in tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _restore_table(archive: ZipFile, model: type[models.Model], table: Table) -> None:
    by_column = {field.column: field for field in layout.get_stored_fields(model)}
    fields = [by_column[column] for column in table.columns]
    quote, name = connection.ops.quote_name, model._meta.db_table
    # `bulk_create` would overwrite each row's timestamps with the current time.
    insert = (
        f"INSERT INTO {quote(name)} ({', '.join(map(quote, table.columns))}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    with archive.open(layout.get_member_name(name)) as member, connection.cursor() as cursor:
        while lines := member.readlines(_BATCH_BYTES):
            cursor.executemany(
                insert, [list(_to_database_values(fields, json.loads(line))) for line in lines]
            )
    if model._base_manager.count() != table.rows:
        raise ValueError(f"{name} should have {table.rows} rows")


def _to_database_values(fields: "list[models.Field[Any, Any]]", row: list[Any]) -> Iterator[Any]:
    for field, value in zip(fields, row, strict=True):
        if value is None and isinstance(field, models.JSONField) and not field.null:
            yield field.get_db_prep_value(None, connection)  # JSON's null, not SQL's.
        else:
            yield None if value is None else field.get_db_prep_save(field.to_python(value), connection)
