"""System calls that Python lacks, or that conda-forge's and uv's builds of it leave out."""

import ctypes
import functools
import io
import os
from typing import Final

_MFD_CLOEXEC: Final = 1


@functools.cache
def _load() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> int:
    """Call a function of the C library. Raises `OSError`."""
    result: int = getattr(_load(), function)(*arguments)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def open_memory_file() -> io.FileIO:
    return io.FileIO(call("memfd_create", b"hotel", _MFD_CLOEXEC), "r+")
