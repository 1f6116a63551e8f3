"""The lock that stops two `hotel up` processes from using one data folder."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import psutil

from hotel_engine import HotelError

_ORPHAN_TIMEOUT_SECONDS: Final = 30
"""How long to wait for the children of a killed `hotel up`, which stop by themselves."""


@contextmanager
def lock_data_folder(data: Path) -> Iterator[int]:
    """Yield the lock's file descriptor. Children that inherit it hold the lock until the last one exits."""
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(data / "up.lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise HotelError(f"Cannot store data in {data}: {error.strerror}. Choose another --data.") from None
    try:
        deadline = time.monotonic() + _ORPHAN_TIMEOUT_SECONDS
        while not _try_lock(lock):
            holder = os.pread(lock, 20, 0).decode(errors="replace").strip()
            if _is_running(holder) or time.monotonic() > deadline:
                raise HotelError(
                    f"The data folder {data} is in use by another `hotel up` (process {holder}). "
                    "Stop that one, or choose another --data."
                )
            time.sleep(0.1)
        os.ftruncate(lock, 0)
        os.pwrite(lock, f"{os.getpid()}\n".encode(), 0)
        yield lock
    finally:
        os.close(lock)


def _try_lock(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_running(pid: str) -> bool:
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except (ValueError, psutil.Error):
        return False
