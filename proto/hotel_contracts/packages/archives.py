"""Lists the files in a zip or tar archive, without decompressing more than the limits allow."""

import gzip
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, BinaryIO, cast

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.errors import PackageError, escape
from hotel_contracts.packages.members import Kind, Member, check_listing_size, make_too_large_error
from hotel_contracts.packages.paths import normalize_path

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_GZIP_MAGIC = b"\x1f\x8b"
UNSUPPORTED_ARCHIVES = {
    b"7z\xbc\xaf": "7z",
    b"Rar!\x1a": "RAR",
    b"\xfd7zXZ": "xz",
    b"BZh9": "bzip2",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}

_ZIP_ENCRYPTED_FLAGS = 0x41
_ZIP_UTF8_NAME_FLAG = 0x800
_ZIP_UNICODE_PATH_FIELD = 0x7075
_DOS_DIRECTORY_ATTRIBUTE = 0x10
_MAX_TAR_HEADER_BYTES = 16 * 1024
_MAX_TAR_LISTING_CPU_SECONDS = 10

_DAMAGED_ZIP = "The zip is damaged or cut off. Pack the bot again, and send all of it."
_DAMAGED_TAR = "The archive is damaged, cut off or not a tar.gz. Pack the bot again, and send all of it."
_FORMAT_ERRORS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, NotImplementedError)
_PARSING_ERRORS = (EOFError, OSError, ValueError, LookupError, OverflowError, RecursionError)


def is_archive(data: bytes) -> bool:
    return data.startswith((*_ZIP_MAGIC, _GZIP_MAGIC, *UNSUPPORTED_ARCHIVES)) or _is_tar(data)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def list_archive(file: BinaryIO, limits: Limits) -> list[Member] | None:
    """Return the files in a zip or tar, or None if the file is neither."""
    head = file.read(512)
    file.seek(0)
    if head.startswith(_ZIP_MAGIC):
        return list_zip(open_zip(file, limits))
    if head.startswith(_GZIP_MAGIC):
        return _list_tar(cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb")), limits)
    # Safari decompresses a tar.gz when it downloads one, so plain tars are accepted too.
    return _list_tar(file, limits) if _is_tar(head) else None


@contextmanager
def _refuse_if_damaged(message: str) -> Iterator[None]:
    try:
        yield
    except PackageError:
        raise
    except (*_FORMAT_ERRORS, *_PARSING_ERRORS):
        raise PackageError(message) from None


def open_zip(file: BinaryIO, limits: Limits) -> zipfile.ZipFile:
    # zipfile reads the whole directory at once, whatever count the zip declares, so count its entries first.
    file.seek(0)
    chunks = iter(partial(file.read, MIB), b"")
    check_listing_size(sum(chunk.count(b"PK\x01\x02") for chunk in chunks), limits)
    with _refuse_if_damaged(_DAMAGED_ZIP):
        return zipfile.ZipFile(file)


def list_zip(archive: zipfile.ZipFile) -> list[Member]:
    members = []
    for info in archive.infolist():
        name = _decode_zip_name(info)
        path = normalize_path(name)
        mode = stat.S_IFMT(info.external_attr >> 16)
        is_dos_folder = info.external_attr & _DOS_DIRECTORY_ATTRIBUTE and not info.file_size
        if name.endswith(("/", "\\")) or mode == stat.S_IFDIR or is_dos_folder:
            continue
        # `zip bot.zip -` marks what it read from standard input as a pipe, although it holds data.
        is_file = mode == 0 or (mode == stat.S_IFIFO and info.file_size > 0)
        kind = Kind.FILE if is_file else Kind.from_mode(mode)
        members.append(Member(path, kind, info.file_size, partial(_read_zip_member, archive, info)))
    return members


def _decode_zip_name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _ZIP_UTF8_NAME_FLAG:
        return info.orig_filename
    raw = info.orig_filename.encode("cp437")
    with suppress(UnicodeDecodeError):
        # macOS and Info-ZIP write UTF-8 without setting the flag.
        return (_find_unicode_path(info.extra) or raw).decode()
    return info.orig_filename


def _find_unicode_path(extra: bytes) -> bytes:
    """Windows archivers store the name in the local code page, and add it in UTF-8 as an extra field."""
    start = 0
    while start + 4 <= len(extra):
        field, length = struct.unpack_from("<HH", extra, start)
        if field == _ZIP_UNICODE_PATH_FIELD:
            return extra[start + 9 : start + 4 + length]
        start += 4 + length
    return b""


def _read_zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ZIP_ENCRYPTED_FLAGS:
        raise PackageError("The zip is encrypted. Pack the bot again without a password.")
    # zipfile cannot limit how far bzip2 or LZMA data expands.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        name = escape(info.filename)
        raise PackageError(f"{name} is compressed by an unusual method. Zip the bot again with Deflate.")
    with _refuse_if_damaged(_DAMAGED_ZIP), archive.open(info) as file:
        # Given a size, zipfile decompresses no more than the zip declares. A false size fails the checksum.
        data = file.read(info.file_size + 1)
        if len(data) != info.file_size:
            raise EOFError
        return data


class _BoundedReader:
    """Limits what tarfile reads. By itself, it would load an extended header of any size into memory."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._deadline = time.thread_time() + _MAX_TAR_LISTING_CPU_SECONDS
        self.seek, self.tell = stream.seek, stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_TAR_HEADER_BYTES or time.thread_time() > self._deadline:
            raise tarfile.HeaderError
        self.last_read = self._stream.read(size)
        return self.last_read


def _list_tar(stream: BinaryIO, limits: Limits) -> list[Member]:
    """The members are in the archive's order, which is the fastest order in which to read them."""
    reader = _BoundedReader(stream)
    # Ignored files must be decompressed in order to skip them, so they get as much room again.
    max_bytes = 2 * limits.upload_unpacked_mib * MIB
    members = []
    with (
        _refuse_if_damaged(_DAMAGED_TAR),
        tarfile.open(fileobj=cast(IO[bytes], reader), mode="r:", encoding="utf-8") as archive,
    ):
        for count, info in enumerate(archive, 1):
            check_listing_size(count, limits)
            if info.size < 0:
                raise tarfile.HeaderError
            if info.offset_data + info.size > max_bytes:
                raise make_too_large_error(limits, info.name)
            path = normalize_path(info.name)
            if not info.isdir():
                is_link = info.issym() or info.islnk()
                kind = Kind.LINK if is_link else Kind.FILE if info.isreg() else Kind.SPECIAL
                members.append(Member(path, kind, info.size, partial(_read_tar_member, stream, info)))
        # tarfile treats a missing or broken header as the end, and gzip's checksum comes after the end.
        if reader.last_read != bytes(tarfile.BLOCKSIZE) or len(stream.read(MIB)) == MIB:
            raise EOFError
    return members


def _read_tar_member(stream: BinaryIO, info: tarfile.TarInfo) -> bytes:
    if info.issparse():
        raise PackageError("The archive holds sparse files. Pack the bot again without --sparse.")
    with _refuse_if_damaged(_DAMAGED_TAR):
        stream.seek(info.offset_data)
        return stream.read(info.size)
