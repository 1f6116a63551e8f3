"""The log of the web server, the scheduler and a worker. It imports nothing of Django."""

import logging
import os
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from hotel_engine import HotelError

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


def log_config(plain: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. `plain` is the layout of a line unless HOTEL_LOG_FORMAT is json."""
    level = _choice("HOTEL_LOG_LEVEL", "INFO", _LEVELS)
    as_json = _choice("HOTEL_LOG_FORMAT", "text", ("text", "json")) == "json"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": {"()": _json_lines} if as_json else {"format": plain}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        # Libraries keep to warnings: their debugging output can hold credentials.
        "root": {"handlers": ["stderr"], "level": max(level, "WARNING", key=_LEVELS.index)},
        "loggers": {"hotel": {"level": level}, "hotel_platform": {"level": level}},
    }


def _json_lines() -> logging.Formatter:
    """A record's extra attributes, such as `job`, `match` and `attempt`, become keys."""
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    return JsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp="time")


def _choice(name: str, default: str, choices: tuple[str, ...]) -> str:
    given = os.environ.get(name, "").strip() or default
    for choice in choices:
        if choice.lower() == given.lower():
            return choice
    raise HotelError(f"{name} must be one of {', '.join(choices)}, not {given!r}.")
