"""Finding what each app contributes."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings


def gather(module: str, name: str) -> list[Any]:
    """The lists called `name` in the apps' modules called `module`, joined in the order of the apps."""
    return [item for path in _paths_of(module) for item in getattr(import_module(path), name, [])]


@cache
def _paths_of(module: str) -> list[str]:
    """Kept, since each permission check would otherwise search the disk for those that are missing."""
    return [path for app in settings.HOTEL_APPS if find_spec(path := f"{app}.{module}")]
