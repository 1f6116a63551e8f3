"""The stored form of a bot: a zip of plain files and a resolved bot.toml, with its format in the comment.

The digest is the SHA-256 of the format's name and a newline, then for each file in the order of its UTF-8
path: the path, a zero byte, and the SHA-256 of its content. Compression, dates and modes are no part of it.
"""

import hashlib
import secrets
import stat
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from hotel_contracts.limits import Limits
from hotel_contracts.packages.errors import PackageError
from hotel_contracts.packages.manifest import MANIFEST, Manifest, read_manifest
from hotel_contracts.packages.members import check_members, check_packed_size
from hotel_contracts.packages.paths import check_paths
from hotel_contracts.packages.zips import open_zip, zip_members

_FORMAT_NAME: Final = b"hotel-package "
FORMAT: Final = _FORMAT_NAME + b"1"


@dataclass(frozen=True)
class Package:
    """A canonical zip that has passed its checks."""

    path: Path
    digest: str
    manifest: Manifest
    files: tuple[str, ...]
    """Every path in it, in order, with bot.toml."""
    size: int
    """Of the zip, in bytes."""


def write_package(
    files: Mapping[str, bytes], manifest: Manifest, destination: Path, limits: Limits
) -> Package:
    """Write the zip, whole or not at all."""
    contents = {**files, MANIFEST: manifest.to_toml()}
    destination.parent.mkdir(parents=True, exist_ok=True)
    draft = destination.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.comment = FORMAT
            for path in sorted(contents):
                info = zipfile.ZipInfo(path)
                info.create_system = 3
                info.external_attr = (stat.S_IFREG | _mode(contents[path])) << 16
                archive.writestr(info, contents[path], zipfile.ZIP_DEFLATED)
        # Read back by the checks that a worker applies, so that nothing is stored that it would refuse.
        package = open_package(draft, limits)
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)
    return Package(destination, package.digest, package.manifest, package.files, package.size)


def open_package(path: Path, limits: Limits) -> Package:
    """Check a canonical zip and work out its digest. Raises `PackageError`."""
    size = path.stat().st_size
    check_packed_size(size, limits)
    with path.open("rb") as file, open_zip(file, limits) as archive:
        if archive.comment != FORMAT:
            if archive.comment.startswith(_FORMAT_NAME):
                raise PackageError("This package has a newer format. Upgrade Hotel Arena to read it.")
            raise _not_canonical()
        members = zip_members(archive)
        paths = [member.path for member in members]
        if paths != archive.namelist() or paths != sorted(paths) or MANIFEST not in paths:
            raise _not_canonical()
        check_members([member for member in members if member.path != MANIFEST], limits)
        check_paths(paths)
        manifest = read_manifest(members[paths.index(MANIFEST)])
        if not manifest.language or not manifest.entry or not (manifest.build or manifest.entry in paths):
            raise _not_canonical()
        digest = _digest((member.path, member.read()) for member in members)
    return Package(path, digest, manifest, tuple(paths), size)


def unpack(package: Package, folder: Path) -> None:
    """Write the files into a new or empty folder, readable by all, so that a sandbox's user can run them."""
    folder.mkdir(parents=True, exist_ok=True)
    folders = {folder}
    with zipfile.ZipFile(package.path) as archive:
        for path in package.files:
            data = archive.read(path)
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            folders.update(folder / parent for parent in Path(path).parents)
            target.write_bytes(data)
            target.chmod(0o755 if path == package.manifest.entry else _mode(data))
    for made in folders:
        made.chmod(0o755)


def _mode(data: bytes) -> int:
    """Content decides what is executable, since archives and Windows lose the bit."""
    return 0o755 if data.startswith((b"\x7fELF", b"#!")) else 0o644


def _digest(files: Iterable[tuple[str, bytes]]) -> str:
    digest = hashlib.sha256(FORMAT + b"\n")
    for path, data in files:
        digest.update(path.encode() + b"\0" + hashlib.sha256(data).digest())
    return digest.hexdigest()


def _not_canonical() -> PackageError:
    return PackageError("This zip is not a stored bot package. Upload it, and it is made into one.")
