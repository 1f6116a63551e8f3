"""Reading zip files, whichever program wrote them."""

import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.errors import PackageError, shown
from hotel_contracts.packages.members import Kind, Member, check_listing
from hotel_contracts.packages.paths import tidy_path

_ENCRYPTED = 0x41
_UTF8_NAME = 0x800
_UNICODE_PATH_FIELD = 0x7075
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    OSError,
)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except PackageError:
        raise
    except (*_DAMAGE, ValueError):
        raise PackageError("The zip is damaged or cut off. Pack the bot again, and send all of it.") from None


def open_zip(file: BinaryIO, limits: Limits) -> zipfile.ZipFile:
    # zipfile reads the whole directory at once, whatever count the zip declares.
    file.seek(0)
    check_listing(sum(chunk.count(b"PK\x01\x02") for chunk in iter(partial(file.read, MIB), b"")), limits)
    with _damage_refused():
        return zipfile.ZipFile(file)


def zip_members(archive: zipfile.ZipFile) -> list[Member]:
    members = []
    for info in archive.infolist():
        name = _name(info)
        path = tidy_path(name)
        mode = stat.S_IFMT(info.external_attr >> 16)
        if (
            name.endswith(("/", "\\"))
            or mode == stat.S_IFDIR
            or (info.external_attr & 0x10 and not info.file_size)
        ):
            continue
        # `zip bot.zip -` marks what it read from standard input as a pipe, though it holds data.
        plain = mode in (0, stat.S_IFREG) or (mode == stat.S_IFIFO and info.file_size > 0)
        kind = Kind.FILE if plain else Kind.LINK if mode == stat.S_IFLNK else Kind.SPECIAL
        members.append(Member(path, kind, info.file_size, partial(_read, archive, info)))
    return members


def _name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8_NAME:
        return info.orig_filename
    raw = info.orig_filename.encode("cp437")
    with suppress(UnicodeDecodeError):
        # macOS and Info-ZIP write UTF-8 and do not say so.
        return (_unicode_path(info.extra) or raw).decode()
    return info.orig_filename


def _unicode_path(extra: bytes) -> bytes:
    """The name that Windows archivers add in UTF-8, beside the one in the local code page."""
    start = 0
    while start + 4 <= len(extra):
        field, length = struct.unpack_from("<HH", extra, start)
        if field == _UNICODE_PATH_FIELD:
            return extra[start + 9 : start + 4 + length]
        start += 4 + length
    return b""


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise PackageError("The zip is encrypted. Pack the bot again without a password.")
    # zipfile cannot bound what bzip2 or LZMA expand to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PackageError(
            f"{shown(info.filename)} is compressed by an unusual method. Zip the bot again with Deflate."
        )
    with _damage_refused(), archive.open(info) as file:
        # With a size, zipfile inflates no more than was declared, and then fails the checksum of a lie.
        data = file.read(info.file_size + 1)
        if len(data) != info.file_size:
            raise EOFError
        return data
