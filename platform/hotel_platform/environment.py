"""Reading settings from environment variables. A bad value stops the start, with its name."""

import contextlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from hotel_engine import HotelError

Number = TypeVar("Number", int, float)

_SQLITE = "django.db.backends.sqlite3"


def text(name: str, default: str = "") -> str:
    """An empty variable counts as unset, as Compose files and systemd units leave them."""
    return os.environ.get(name, "").strip() or default


def number(name: str, default: Number, low: Number, high: Number) -> Number:
    try:
        value = type(default)(text(name, str(default)))
        if low <= value <= high:
            return value
    except ValueError:
        pass
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise HotelError(f"{name} must be {kind} from {low:g} to {high:g}, not {text(name)!r}.")


def data_folder() -> Path:
    return Path(text("HOTEL_DATA", "data")).expanduser().absolute()


def public_address() -> SplitResult:
    """HOTEL_URL, spelt as a browser spells an origin."""
    given = text("HOTEL_URL", "http://127.0.0.1:8000")
    try:
        url = urlsplit(given.rstrip("/").lower())
        usual_port = {"http": 80, "https": 443}[url.scheme]
        is_wildcard = "*" in url.netloc or url.netloc.startswith(".")
        has_more = url.path or url.query or url.fragment or url.username
        if url.hostname and not (has_more or is_wildcard) and url.port != 0:
            return url._replace(netloc=url.netloc.removesuffix(f":{usual_port}"))
    except (KeyError, ValueError):
        pass
    raise HotelError(
        f"HOTEL_URL must be an address with no path, such as https://arena.example, not {given!r}."
    )


def broker_url() -> str:
    url = text("HOTEL_BROKER_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise HotelError("HOTEL_BROKER_URL must start with redis://, rediss:// or redis+socket://.")
    return url


def database(url: str, sqlite_file: Path) -> dict[str, Any]:
    """Django's settings for the database at `url`, or without one for the SQLite file."""
    config: dict[str, Any] = _parse_database(url) if url else {"ENGINE": _SQLITE, "NAME": str(sqlite_file)}
    if config["ENGINE"] == _SQLITE:
        # A transaction that read first could not wait for the write lock: it would fail at once.
        options: dict[str, object] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
    elif find_spec("psycopg"):
        # Keep-alives end a wait for a server that has vanished, which could otherwise last for hours.
        options = {
            "connect_timeout": 5,
            "keepalives_idle": 20,
            "keepalives_interval": 5,
            "keepalives_count": 4,
            "tcp_user_timeout": 40_000,
        }
    else:
        raise HotelError("HOTEL_DATABASE_URL needs the extra postgres: pip install 'hotel-arena[postgres]'")
    config["OPTIONS"] = options | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def _parse_database(url: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, ImproperlyConfigured):
        if url.startswith(("postgres://", "postgresql://", "sqlite://")):
            config: dict[str, Any] = environ.Env.db_url_config(url)
            # Without a host, PostgreSQL's client would quietly try whatever server this machine has.
            if config["ENGINE"] == _SQLITE or config["HOST"] or "host" in config.get("OPTIONS", {}):
                return config
    raise HotelError(
        "HOTEL_DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME, "
        "or for a socket postgres://USER@/NAME?host=FOLDER."
    )
