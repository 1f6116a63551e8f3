"""Lists the files of an upload. It may be a folder, an archive or a single file, whatever its name."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hotel_contracts.limits import Limits
from hotel_contracts.packages.archives import UNSUPPORTED_ARCHIVES, list_archive
from hotel_contracts.packages.errors import PackageError, escape
from hotel_contracts.packages.ignore import drop_ignored_paths, find_ignored_names
from hotel_contracts.packages.java import is_jar
from hotel_contracts.packages.members import Kind, Member, check_listing_size, check_packed_size
from hotel_contracts.packages.paths import normalize_path

_USUAL_DEPTH = 8
"""A deeper path takes longer to process, so it counts as several names."""


@contextmanager
def open_source(source: Path, name: str, limits: Limits) -> Iterator[list[Member]]:
    """Yield the files that belong to the bot. They can be read until the context ends."""
    try:
        if source.is_dir():
            yield _list_folder(source, limits)
        elif source.is_file():
            check_packed_size(source.stat().st_size, limits)
            with source.open("rb") as file:
                yield _list_file(file, name, limits)
        elif source.exists():
            raise PackageError(f"{escape(name)} is {Kind.SPECIAL.value}. Name a file or a folder.")
        else:
            raise PackageError(f"There is no file or folder {escape(str(source))}.")
    except OSError as error:
        culprit = escape(str(error.filename or name))
        raise PackageError(f"Cannot read {culprit}: {error.strerror}.") from None


def _list_file(file: BinaryIO, name: str, limits: Limits) -> list[Member]:
    if (members := list_archive(file, limits)) is not None:
        if is_jar([member.path for member in members], name):
            file.seek(0)
            if (jar := file.read()).startswith(b"PK"):
                return [Member("bot.jar", Kind.FILE, len(jar), lambda: jar, own_name=escape(name))]
        check_listing_size(sum(member.path.count("/") for member in members) // _USUAL_DEPTH, limits)
        included = drop_ignored_paths([member.path for member in members if member.path])
        return [member for member in members if member.path in included]
    data = file.read()
    if not data:
        raise PackageError(f"{escape(name)} is empty. Save the bot, and try again.")
    for magic, kind in UNSUPPORTED_ARCHIVES.items():
        if data.startswith(magic):
            raise PackageError(f"{escape(name)} is a {kind} archive. Pack the bot as a zip or a tar.gz.")
    suffix = Path(name).suffix
    path = "bot" + suffix if suffix[1:].isalnum() and len(suffix) < 20 else "bot"
    return [Member(path, Kind.FILE, len(data), lambda: data, own_name=escape(name))]


def _list_folder(root: Path, limits: Limits) -> list[Member]:
    members = []
    folders = [root]
    count = 0
    while folders:
        folder = folders.pop()
        names = {path.name for path in folder.iterdir()}
        for name in sorted(names - find_ignored_names(names, "" if folder == root else folder.name)):
            count += 1
            check_listing_size(count, limits)
            path = folder / name
            relative = normalize_path(path.relative_to(root).as_posix())
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            else:
                members.append(
                    Member(relative, Kind.from_mode(status.st_mode), status.st_size, path.read_bytes)
                )
    return members
