"""The logging configuration of the web server, the scheduler and workers. It does not import Django."""

import logging
import os
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from hotel_engine import HotelError

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


def build_log_config(text_format: str) -> dict[str, Any]:
    """Return a `dictConfig` dictionary. `text_format` applies unless HOTEL_LOG_FORMAT is json."""
    level = _get_choice("HOTEL_LOG_LEVEL", "INFO", _LEVELS)
    as_json = _get_choice("HOTEL_LOG_FORMAT", "text", ("text", "json")) == "json"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": {"()": _build_json_formatter} if as_json else {"format": text_format}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        # Libraries log only warnings and errors, because their debug output can contain credentials.
        "root": {"handlers": ["stderr"], "level": max(level, "WARNING", key=_LEVELS.index)},
        "loggers": {"hotel": {"level": level}, "hotel_platform": {"level": level}},
    }


def _build_json_formatter() -> logging.Formatter:
    """A record's extra attributes, such as `job`, `match` and `attempt`, become keys."""
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    return JsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp="time")


def _get_choice(name: str, default: str, choices: tuple[str, ...]) -> str:
    value = os.environ.get(name, "").strip() or default
    for choice in choices:
        if choice.lower() == value.lower():
            return choice
    raise HotelError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
