"""Finding what each app contributes."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings


def gather(module: str, name: str) -> list[Any]:
    """The lists called `name` in the apps' modules called `module`, joined in the order of the apps."""
    paths = [f"{app}.{module}" for app in settings.HOTEL_APPS]
    return [item for path in paths if find_spec(path) for item in getattr(import_module(path), name, [])]
