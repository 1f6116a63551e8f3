"""Writing a backup while the arena is running."""

import base64
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, connections, models, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from hotel_engine import HotelError
from hotel_platform.core import audit
from hotel_platform.operations.backups import layout
from hotel_platform.operations.backups.layout import Manifest, Table

_SNAPSHOT: Final = "snapshot"


def write_backup(path: Path) -> Manifest:
    """The file appears only when it is complete, and only its owner can read it."""
    if path.exists():
        raise HotelError(f"{path} already exists. Remove it, or choose another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".hotel-backup-", dir=path.parent) as folder:
            draft = Path(folder, "backup.zip")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    manifest = _write_archive(archive, Path(folder))
                os.fsync(file.fileno())
            draft.rename(path)
    except (OSError, sqlite3.Error) as error:
        raise HotelError(f"No backup was written to {path}: {error}") from None
    return manifest


@transaction.atomic
def record_backup(path: Path, manifest: Manifest) -> None:
    audit.record(None, "backup.write", f"Wrote {manifest.summary} to the backup {path.name!r}.")


def _write_archive(archive: ZipFile, scratch: Path) -> Manifest:
    made_at = timezone.now()
    with _open_snapshot(scratch):
        migrations = sorted(MigrationRecorder(connections[_SNAPSHOT]).applied_migrations())
        if not (migrations and settings.HOTEL_SECRET_KEY):
            raise HotelError(
                f"There is no arena in {settings.HOTEL_DATA}. Point HOTEL_DATA at its data folder."
            )
        tables = layout.get_models_at(migrations)
        written = {name: _write_table(archive, name, model) for name, model in tables.items()}
        names = sorted({name for model in tables.values() for name in _iter_file_names(model)})
    # Files need no snapshot: each is stored before the row that refers to it, and never changes.
    missing = [name for name in names if not _write_file(archive, name)]
    release, files = version("hotel-arena"), len(names) - len(missing)
    manifest = Manifest(layout.FORMAT, release, made_at.isoformat(), migrations, written, files, missing)
    archive.writestr(layout.SECRET, settings.HOTEL_SECRET_KEY)
    archive.writestr(layout.MANIFEST, msgspec.json.encode(manifest))
    return manifest


@contextmanager
def _open_snapshot(scratch: Path) -> Iterator[None]:
    """Open the connection `_SNAPSHOT`, which keeps seeing the database as it is at this moment."""
    snapshot = connections[_SNAPSHOT] = connection.copy(_SNAPSHOT)
    try:
        if snapshot.vendor == "sqlite":
            # A long read would block every writer, so make a quick copy and read that instead.
            snapshot.settings_dict["NAME"] = str(scratch / "snapshot.sqlite3")
            connection.ensure_connection()
            with closing(sqlite3.connect(snapshot.settings_dict["NAME"])) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                connection.connection.backup(copy)
        else:
            snapshot.set_autocommit(False)
            with snapshot.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
    finally:
        snapshot.close()
        del connections[_SNAPSHOT]


def _write_table(archive: ZipFile, name: str, model: type[models.Model]) -> Table:
    fields = layout.get_stored_fields(model)
    rows = model._base_manager.using(_SNAPSHOT).order_by("pk").values_list(*(f.attname for f in fields))
    count, encoder = 0, json.JSONEncoder(default=_encode_value, separators=(",", ":"))
    with archive.open(layout.get_member_name(name), "w", force_zip64=True) as member:
        # Fetch few rows at a time, because one row can hold a megabyte of log.
        for row in rows.iterator(chunk_size=100):
            member.write(encoder.encode(row).encode() + b"\n")
            count += 1
    return Table([str(field.column) for field in fields], count)


def _encode_value(value: Any) -> str:
    """Write what the field's `to_python` can read back. Django's own encoder would drop microseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _iter_file_names(model: type[models.Model]) -> Iterator[str]:
    for field in layout.get_stored_fields(model):
        if isinstance(field, models.FileField):
            names = model._base_manager.using(_SNAPSHOT).values_list(field.attname, flat=True)
            yield from filter(None, names.iterator())


def _write_file(archive: ZipFile, name: str) -> bool:
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        return False
    with file, archive.open(layout.FILES + name, "w", force_zip64=True) as member:
        shutil.copyfileobj(file, member)
    return True
