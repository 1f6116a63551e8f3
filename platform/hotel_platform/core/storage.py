"""File storage that raises `OSError` when it hangs, as a lost network mount or a stuck bucket does."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import IO, Any, Final, Self, TypeVar

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage

from hotel_contracts.limits import MIB

Result = TypeVar("Result")

TIMEOUT_SECONDS = 10.0
_MIN_BYTES_PER_SECOND: Final = MIB // 2
_THREADS: Final = 8


class _Watchdog:
    """Makes calls in other threads, because a system call that hangs cannot be interrupted."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "storage")
        self._stuck: Future[Any] | None = None
        self._retry_at = 0.0

    def call(self, function: Callable[[], Result], size: int) -> Result:
        hung = TimeoutError("The storage does not answer")
        if self._stuck and not self._stuck.done():
            # Calls fail at once, except for an occasional one that finds out whether the storage is back.
            if time.monotonic() < self._retry_at:
                raise hung
            self._retry_at = time.monotonic() + 2 * TIMEOUT_SECONDS
        future = self._threads.submit(function)
        if not wait([future], TIMEOUT_SECONDS + size / _MIN_BYTES_PER_SECOND).done:
            if not future.cancel():
                self._stuck = future
            self._retry_at = time.monotonic() + TIMEOUT_SECONDS
            raise hung
        self._stuck = None
        return future.result()


@cache
def _get_watchdog(process: int) -> _Watchdog:
    """One for each process, because threads do not survive a fork."""
    return _Watchdog()


def call_storage(function: Callable[[], Result], size: int = 0) -> Result:
    """Raises `TimeoutError` if `function`, which transfers `size` bytes, takes too long."""
    if threading.current_thread().name.startswith("storage"):
        return function()
    return _get_watchdog(os.getpid()).call(function, size)


class _FetchedFile(File):  # type: ignore[type-arg]
    """A model's file field keeps this object, and opens it again after it has been closed."""

    def __init__(self, name: str, fetch: Callable[[], IO[bytes]]) -> None:
        super().__init__(fetch(), name)
        self._fetch = fetch

    def open(self, *_: Any, **__: Any) -> Self:
        if self.closed:
            self.file = self._fetch()
        self.seek(0)
        return self


class TimeoutMixin(Storage):
    def open(self, name: str, mode: str = "rb") -> "File[Any]":
        size = call_storage(partial(self.size, name))
        return _FetchedFile(name, lambda: call_storage(partial(self._fetch, name), size))

    def _fetch(self, name: str) -> IO[bytes]:
        """Copy all of the file now: once a response has begun, a failure cannot become a 503."""
        copy = tempfile.SpooledTemporaryFile(MIB)  # noqa: SIM115
        with super().open(name) as stored:
            shutil.copyfileobj(stored, copy, MIB)
        copy.seek(0)
        return copy

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        return call_storage(partial(super().save, name, content, max_length), getattr(content, "size", 0))

    def exists(self, name: str) -> bool:
        return call_storage(partial(super().exists, name))

    def delete(self, name: str) -> None:
        call_storage(partial(super().delete, name))


class FolderStorage(TimeoutMixin, FileSystemStorage):
    pass
