"""Checks that the database, the broker, the storage, the disks and the scheduler are working."""

import math
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Final

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from redis import RedisError

from hotel_contracts.limits import MIB
from hotel_platform.core.redis_client import get_redis
from hotel_platform.core.storage import call_storage
from hotel_platform.operations.models import SchedulerTick

TICK_SECONDS: Final = 10


def record_tick() -> None:
    SchedulerTick.objects.update_or_create(pk=1, defaults={"at": timezone.now()})


def seconds_since_tick() -> float:
    tick = SchedulerTick.objects.first()
    return (timezone.now() - tick.at).total_seconds() if tick else math.inf


def check_components() -> dict[str, bool]:
    """Return whether each component works. No error details are given, because anyone can ask."""
    checks = {
        "database": _check_database,
        "broker": _check_broker,
        "storage": lambda: call_storage(_check_storage),
        "disk": _check_disks,
        "scheduler": lambda: seconds_since_tick() < 6 * max(TICK_SECONDS, settings.HOTEL_TICK_SECONDS),
    }
    return {name: _passes(check) for name, check in checks.items()}


def _passes(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except (DatabaseError, RedisError, OSError):
        return False


def _check_database() -> bool:
    SchedulerTick.objects.exists()
    return True


def _check_broker() -> bool:
    client = get_redis()
    return client is not None and bool(client.ping())


def _check_storage() -> bool:
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        folder = Path(storage.location)
        # The folder does not exist until the first upload.
        return os.access(folder if folder.exists() else folder.parent, os.W_OK | os.X_OK)
    storage.listdir("health")
    return True


def _check_disks() -> bool:
    """Whether each local folder that an upload passes through has room for the largest one."""
    folders = [Path(tempfile.gettempdir())]
    if connection.vendor == "sqlite":
        folders.append(Path(connection.settings_dict["NAME"]).parent)
    if isinstance(storage := storages["default"], FileSystemStorage):
        folders.append(Path(storage.location))
    return call_storage(lambda: all(map(_has_room, folders)))


def _has_room(folder: Path) -> bool:
    disk = os.statvfs(next(path for path in (folder, *folder.parents) if path.exists()))
    # A file system that has no fixed number of inodes reports none.
    has_inodes = disk.f_favail > 0 or disk.f_files == 0
    return has_inodes and bool(disk.f_bavail * disk.f_frsize >= settings.HOTEL_LIMITS.upload_packed_mib * MIB)
