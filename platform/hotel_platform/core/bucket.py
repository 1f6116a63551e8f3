"""Files in an S3 bucket. It fails with `OSError`, as a folder does, so that callers need not know which."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"The bucket cannot be used: {error}") from None


class BucketStorage(S3Storage):  # type: ignore[misc]
    def get_default_settings(self) -> dict[str, Any]:
        config = Config(
            connect_timeout=3,
            read_timeout=20,
            retries={"total_max_attempts": 2, "mode": "standard"},
            signature_version="s3v4",
            # Many servers that speak S3 do not know the checksums that Amazon's library adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        ours = {"client_config": config, "file_overwrite": False, "max_memory_size": 1024 * 1024}
        return {**super().get_default_settings(), **ours}

    @_as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> Any:
        opened = super()._open(name, mode)
        opened.seek(0)  # Fetches it now: once a response has begun, a failure can no longer be a 503.
        return opened

    @_as_os_errors()
    def _save(self, name: str, content: Any) -> Any:
        return super()._save(name, content)

    @_as_os_errors()
    def exists(self, name: str) -> Any:
        return super().exists(name)

    @_as_os_errors()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_as_os_errors()
    def listdir(self, name: str) -> Any:
        return super().listdir(name)
