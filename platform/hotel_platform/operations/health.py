"""Checks that the database, the broker, the storage and the scheduler are working."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Final

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages
from django.db import Error as DatabaseError
from django.utils import timezone
from redis import RedisError

from hotel_platform.core.redis_client import get_redis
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
        "storage": _check_storage,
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
