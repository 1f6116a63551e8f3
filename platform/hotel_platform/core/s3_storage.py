"""File storage in an S3 bucket. It raises `OSError` like storage in a folder, so callers treat both alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from hotel_platform.core.storage import TimeoutMixin


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"The bucket cannot be used: {error}") from None


class BucketStorage(TimeoutMixin, S3Storage):  # type: ignore[misc]
    def get_default_settings(self) -> dict[str, Any]:
        config = Config(
            connect_timeout=3,
            read_timeout=20,
            retries={"total_max_attempts": 2, "mode": "standard"},
            signature_version="s3v4",
            # Many S3-compatible servers do not support the checksums that boto3 adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        overrides = {"client_config": config, "file_overwrite": False, "max_memory_size": 1024 * 1024}
        return {**super().get_default_settings(), **overrides}

    # These wrap the mixin's methods, so they also cover the download that `open` makes.
    open = _as_os_errors()(TimeoutMixin.open)
    save = _as_os_errors()(TimeoutMixin.save)
    exists = _as_os_errors()(TimeoutMixin.exists)
    delete = _as_os_errors()(TimeoutMixin.delete)
    listdir = _as_os_errors()(S3Storage.listdir)
