"""Listing what an author gave: a folder, an archive or a single file, told apart by content."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from hotel_contracts.limits import Limits
from hotel_contracts.packages.clutter import clutter_among, without_clutter
from hotel_contracts.packages.errors import PackageError, shown
from hotel_contracts.packages.members import Kind, Member, check_listing, check_packed_size
from hotel_contracts.packages.paths import tidy_path
from hotel_contracts.packages.tars import tar_members
from hotel_contracts.packages.zips import open_zip, zip_members

_USUAL_DEPTH = 8
"""Deeper paths take longer to sort out, so they count as several."""
_ZIPS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = {
    b"7z\xbc\xaf": "7z",
    b"Rar!\x1a": "RAR",
    b"\xfd7zXZ": "xz",
    b"BZh9": "bzip2",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}


@contextmanager
def members_of(source: Path, name: str, limits: Limits) -> Iterator[list[Member]]:
    """The files that belong to the bot. They can be read until the context ends."""
    try:
        if source.is_dir():
            yield _folder_members(source, limits)
        elif source.is_file():
            check_packed_size(source.stat().st_size, limits)
            with source.open("rb") as file:
                yield _file_members(file, name, limits)
        elif source.exists():
            raise PackageError(f"{shown(name)} is {Kind.SPECIAL.value}. Name a file or a folder.")
        else:
            raise PackageError(f"There is no file or folder {shown(str(source))}.")
    except OSError as error:
        raise PackageError(f"Cannot read {shown(str(error.filename or name))}: {error.strerror}.") from None


def is_archive(data: bytes) -> bool:
    return data.startswith((*_ZIPS, _GZIP, *_OTHER_ARCHIVES)) or _is_tar(data)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def _archive_members(file: BinaryIO, limits: Limits) -> list[Member] | None:
    """The bot's files in a zip or tar, or None if the file is neither."""
    head = file.read(512)
    file.seek(0)
    if head.startswith(_ZIPS):
        members = zip_members(open_zip(file, limits))
    elif head.startswith(_GZIP):
        members = tar_members(file, limits, gzipped=True)
    elif _is_tar(head):
        # Safari takes the gzip off a download.
        members = tar_members(file, limits, gzipped=False)
    else:
        return None
    check_listing(sum(member.path.count("/") for member in members) // _USUAL_DEPTH, limits)
    kept = without_clutter([member.path for member in members if member.path])
    return [member for member in members if member.path in kept]


def _file_members(file: BinaryIO, name: str, limits: Limits) -> list[Member]:
    if (members := _archive_members(file, limits)) is not None:
        return members
    data = file.read()
    if not data:
        raise PackageError(f"{shown(name)} is empty. Save the bot, and try again.")
    for magic, kind in _OTHER_ARCHIVES.items():
        if data.startswith(magic):
            raise PackageError(f"{shown(name)} is a {kind} archive. Pack the bot as a zip or a tar.gz.")
    suffix = Path(name).suffix
    return [
        Member(
            "bot" + suffix if suffix[1:].isalnum() and len(suffix) < 20 else "bot",
            Kind.FILE,
            len(data),
            lambda: data,
        )
    ]


def _folder_members(root: Path, limits: Limits) -> list[Member]:
    members = []
    folders = [root]
    count = 0
    while folders:
        folder = folders.pop()
        names = {path.name for path in folder.iterdir()}
        for name in sorted(names - clutter_among(names)):
            count += 1
            check_listing(count, limits)
            path = folder / name
            inner = tidy_path(path.relative_to(root).as_posix())
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            else:
                members.append(Member(inner, _kind(status), status.st_size, partial(Path.read_bytes, path)))
    return members


def _kind(status: os.stat_result) -> Kind:
    if stat.S_ISLNK(status.st_mode):
        return Kind.LINK
    return Kind.FILE if stat.S_ISREG(status.st_mode) else Kind.SPECIAL
