"""The settings of an arena on the internet: its secrets, host names and storage."""

from importlib.util import find_spec
from typing import Any

from hotel_engine import HotelError
from hotel_platform.environment import text

_S3_NEEDS = ("HOTEL_S3_BUCKET", "HOTEL_S3_ENDPOINT", "HOTEL_S3_ACCESS_KEY", "HOTEL_S3_SECRET_KEY")


def secret(name: str, shortest: int) -> str:
    """Empty if it is not set."""
    value = text(name)
    if value and (len(value) < shortest or len(set(value)) < 8 or value.startswith("django-insecure-")):
        raise HotelError(
            f"{name} is too easy to guess: it needs {shortest} random characters or more. "
            "Make one with `openssl rand -hex 32`."
        )
    return value


def other_hosts() -> list[str]:
    names = [name.strip() for name in text("HOTEL_ALLOWED_HOSTS").split(",") if name.strip()]
    for name in names:
        if "*" in name or name.startswith("."):
            raise HotelError(f"HOTEL_ALLOWED_HOSTS must name each host, not a wildcard such as {name!r}.")
        if "/" in name or ":" in name.rpartition("]")[2]:
            raise HotelError(
                f"HOTEL_ALLOWED_HOSTS takes names with no scheme or port, and IPv6 in brackets, not {name!r}."
            )
    return names


def file_storage() -> dict[str, Any]:
    """Django's settings for the bucket, or without one for the folder MEDIA_ROOT."""
    if not any(map(text, _S3_NEEDS)):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    # Nothing is left to the library's defaults, which would search the machine for someone's credentials.
    if missing := [name for name in _S3_NEEDS if not text(name)]:
        raise HotelError(f"Storage in a bucket also needs {' and '.join(missing)}.")
    if not text("HOTEL_S3_ENDPOINT").startswith(("http://", "https://")):
        raise HotelError("HOTEL_S3_ENDPOINT must start with https:// or http://.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise HotelError("HOTEL_S3_BUCKET needs the extra s3: pip install 'hotel-arena[s3]'")
    options = {
        "bucket_name": text("HOTEL_S3_BUCKET"),
        "endpoint_url": text("HOTEL_S3_ENDPOINT"),
        "region_name": text("HOTEL_S3_REGION", "us-east-1"),
        "access_key": text("HOTEL_S3_ACCESS_KEY"),
        "secret_key": text("HOTEL_S3_SECRET_KEY"),
    }
    return {"BACKEND": "hotel_platform.core.bucket.BucketStorage", "OPTIONS": options}
