"""Reading settings from environment variables. An invalid value raises an error that names the variable."""

import contextlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from hotel_contracts.broker_url import parse_broker_url
from hotel_engine import HotelError

Number = TypeVar("Number", int, float)

_SQLITE = "django.db.backends.sqlite3"
_S3_REQUIRED = ("HOTEL_S3_BUCKET", "HOTEL_S3_ENDPOINT", "HOTEL_S3_ACCESS_KEY", "HOTEL_S3_SECRET_KEY")


def get_str(name: str, default: str = "") -> str:
    """An empty variable counts as unset, because Compose files and systemd units often leave them empty."""
    return os.environ.get(name, "").strip() or default


def get_number(name: str, default: Number, low: Number, high: Number) -> Number:
    try:
        value = type(default)(get_str(name, str(default)))
        if low <= value <= high:
            return value
    except ValueError:
        pass
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise HotelError(f"{name} must be {kind} from {low:g} to {high:g}, not {get_str(name)!r}.")


def get_data_folder() -> Path:
    return Path(get_str("HOTEL_DATA", "data")).expanduser().absolute()


def get_public_url() -> SplitResult:
    """Return HOTEL_URL, normalised in the way that a browser normalises an origin."""
    value = get_str("HOTEL_URL", "http://127.0.0.1:8000")
    try:
        url = urlsplit(value.rstrip("/").lower())
        default_port = {"http": 80, "https": 443}[url.scheme]
        is_wildcard = "*" in url.netloc or url.netloc.startswith(".")
        has_extra_parts = url.path or url.query or url.fragment or url.username
        if url.hostname and not (has_extra_parts or is_wildcard) and url.port != 0:
            return url._replace(netloc=url.netloc.removesuffix(f":{default_port}"))
    except (KeyError, ValueError):
        pass
    raise HotelError(
        f"HOTEL_URL must be an address with no path, such as https://arena.example, not {value!r}."
    )


def get_broker_url() -> str:
    url = get_str("HOTEL_BROKER_URL")
    if url:
        parse_broker_url(url)
    return url


def build_database_config(url: str, sqlite_file: Path) -> dict[str, Any]:
    """Return Django's settings for the database at `url`, or for the SQLite file if `url` is empty."""
    config: dict[str, Any] = (
        _parse_database_url(url) if url else {"ENGINE": _SQLITE, "NAME": str(sqlite_file)}
    )
    if config["ENGINE"] == _SQLITE:
        # Otherwise a transaction that reads first fails at once instead of waiting for the write lock.
        options: dict[str, object] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
    elif find_spec("psycopg"):
        # Without keep-alives, a query to a server that has gone down could wait for hours.
        options = {
            "connect_timeout": 5,
            "keepalives_idle": 20,
            "keepalives_interval": 5,
            "keepalives_count": 4,
            "tcp_user_timeout": 40_000,
        }
        if "PGSSLCERT" not in os.environ and _is_home_closed():
            # libpq takes a client certificate that it may not look for as a failure of TLS, and goes on
            # without TLS.
            options["sslcert"] = f"{os.devnull}/none"
    else:
        raise HotelError('HOTEL_DATABASE_URL needs the extra postgres: pip install "hotel-arena[postgres]"')
    config["OPTIONS"] = options | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def _is_home_closed() -> bool:
    try:
        os.stat(os.path.expanduser("~/.postgresql/postgresql.crt"))  # noqa: PTH111, PTH116
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _parse_database_url(url: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, ImproperlyConfigured):
        if url.startswith(("postgres://", "postgresql://", "sqlite://")):
            config: dict[str, Any] = environ.Env.db_url_config(url)
            # Without a host, PostgreSQL's client would silently connect to a server on this machine.
            if config["ENGINE"] == _SQLITE or config["HOST"] or "host" in config.get("OPTIONS", {}):
                return config
    raise HotelError(
        "HOTEL_DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME, "
        "or for a socket postgres://USER@/NAME?host=FOLDER."
    )


def get_secret(name: str, min_length: int) -> str:
    """Return an empty string if the variable is unset. A weak secret is an error."""
    value = get_str(name)
    if value and (len(value) < min_length or len(set(value)) < 8 or value.startswith("django-insecure-")):
        raise HotelError(
            f"{name} is too easy to guess: it needs {min_length} random characters or more. "
            "Make one with `openssl rand -hex 32`."
        )
    return value


def get_extra_hosts() -> list[str]:
    names = [name.strip() for name in get_str("HOTEL_ALLOWED_HOSTS").split(",") if name.strip()]
    for name in names:
        if "*" in name or name.startswith("."):
            raise HotelError(f"HOTEL_ALLOWED_HOSTS must name each host, not a wildcard such as {name!r}.")
        if "/" in name or ":" in name.rpartition("]")[2]:
            raise HotelError(
                f"HOTEL_ALLOWED_HOSTS takes names with no scheme or port, and IPv6 in brackets, not {name!r}."
            )
    return names


def build_storage_config() -> dict[str, Any]:
    """Return Django's settings for the S3 bucket, or for the folder MEDIA_ROOT if no bucket is set."""
    if not any(map(get_str, _S3_REQUIRED)):
        return {"BACKEND": "hotel_platform.core.storage.FolderStorage"}
    # All four are required, because boto3 would otherwise search this machine for credentials.
    if missing := [name for name in _S3_REQUIRED if not get_str(name)]:
        raise HotelError(f"Storage in a bucket also needs {' and '.join(missing)}.")
    if not get_str("HOTEL_S3_ENDPOINT").startswith(("http://", "https://")):
        raise HotelError("HOTEL_S3_ENDPOINT must start with https:// or http://.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise HotelError('HOTEL_S3_BUCKET needs the extra s3: pip install "hotel-arena[s3]"')
    options = {
        "bucket_name": get_str("HOTEL_S3_BUCKET"),
        "endpoint_url": get_str("HOTEL_S3_ENDPOINT"),
        "region_name": get_str("HOTEL_S3_REGION", "us-east-1"),
        "access_key": get_str("HOTEL_S3_ACCESS_KEY"),
        "secret_key": get_str("HOTEL_S3_SECRET_KEY"),
    }
    return {"BACKEND": "hotel_platform.core.s3_storage.BucketStorage", "OPTIONS": options}
