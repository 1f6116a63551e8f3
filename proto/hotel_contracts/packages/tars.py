"""Reading tar files, gzipped or plain, without inflating more than the limits allow."""

import gzip
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, BinaryIO, cast

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.errors import PackageError
from hotel_contracts.packages.members import Kind, Member, check_listing, too_large_unpacked
from hotel_contracts.packages.paths import tidy_path

_MAX_HEADER_BYTES = 16 * 1024
_MAX_LISTING_CPU_SECONDS = 10


class _Headers:
    """The archive as tarfile may see it: it would read an extended header of any size into memory."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._deadline = time.thread_time() + _MAX_LISTING_CPU_SECONDS
        self.seek, self.tell = stream.seek, stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_HEADER_BYTES or time.thread_time() > self._deadline:
            raise tarfile.HeaderError
        self.last_read = self._stream.read(size)
        return self.last_read


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except PackageError:
        raise
    except (
        tarfile.TarError,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        LookupError,
        OverflowError,
        RecursionError,
    ):
        raise PackageError(
            "The archive is damaged, cut off or not a tar.gz. Pack the bot again, and send all of it."
        ) from None


def tar_members(file: BinaryIO, limits: Limits, *, gzipped: bool) -> list[Member]:
    """The members in the archive's order, which is the quick order to read them in."""
    stream = cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb")) if gzipped else file
    headers = _Headers(stream)
    # Clutter has to be inflated to be skipped, so it gets an allowance of its own.
    allowance = 2 * limits.upload_unpacked_mib * MIB
    members = []
    with (
        _damage_refused(),
        tarfile.open(fileobj=cast(IO[bytes], headers), mode="r:", encoding="utf-8") as archive,
    ):
        for count, info in enumerate(archive, 1):
            check_listing(count, limits)
            if info.size < 0:
                raise tarfile.HeaderError
            if info.offset_data + info.size > allowance:
                raise too_large_unpacked(limits, info.name)
            path = tidy_path(info.name)
            if not info.isdir():
                members.append(Member(path, _kind(info), info.size, partial(_read, stream, info)))
        # tarfile takes a missing or broken header for the end, and gzip's checksum lies past the end.
        if headers.last_read != bytes(tarfile.BLOCKSIZE) or len(stream.read(MIB)) == MIB:
            raise EOFError
    return members


def _kind(info: tarfile.TarInfo) -> Kind:
    if info.issym() or info.islnk():
        return Kind.LINK
    return Kind.FILE if info.isreg() else Kind.SPECIAL


def _read(stream: BinaryIO, info: tarfile.TarInfo) -> bytes:
    if info.issparse():
        raise PackageError("The archive holds sparse files. Pack the bot again without --sparse.")
    with _damage_refused():
        stream.seek(info.offset_data)
        return stream.read(info.size)
