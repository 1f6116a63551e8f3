"""The stored form of a bot: a zip of plain files and a complete bot.toml. Its comment names the format.

The digest is the SHA-256 of the format's name and a newline, then for each file in the order of its UTF-8
path: the path, a zero byte, and the SHA-256 of its content. Compression, dates and modes do not affect it.
"""

import hashlib
import secrets
import stat
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from hotel_contracts.limits import Limits
from hotel_contracts.packages.archives import list_zip, open_zip
from hotel_contracts.packages.errors import PackageError
from hotel_contracts.packages.ignore import find_ignored_names
from hotel_contracts.packages.manifest import MANIFEST, Manifest, read_manifest
from hotel_contracts.packages.members import check_members, check_packed_size
from hotel_contracts.packages.paths import check_paths

_FORMAT_NAME: Final = b"hotel-package "
FORMAT: Final = _FORMAT_NAME + b"1"
_NOT_CANONICAL: Final = "This zip is not a stored bot package. Upload it to convert it into one."


@dataclass(frozen=True)
class Package:
    """A canonical zip that has passed its checks."""

    path: Path
    digest: str
    manifest: Manifest
    files: tuple[str, ...]
    """Every path in the zip, in sorted order, including bot.toml."""
    size: int
    """The size of the zip in bytes."""
    renamed_from: str = field(default="", compare=False)
    """The entry's name in the upload, if it is stored under another. Only `pack` knows it."""
    dropped_links: tuple[str, ...] = field(default=(), compare=False)
    """The links that `pack` left out."""

    @property
    def uploaded_entry(self) -> str:
        """The entry under the name that its author knows."""
        return self.renamed_from or self.manifest.entry

    def describe_entry(self) -> str:
        return self.uploaded_entry + (f" (stored as {self.manifest.entry})" if self.renamed_from else "")


def write_package(
    files: Mapping[str, bytes], manifest: Manifest, destination: Path, limits: Limits
) -> Package:
    """Write the zip atomically."""
    contents = {**files, MANIFEST: manifest.to_toml()}
    destination.parent.mkdir(parents=True, exist_ok=True)
    temporary = destination.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with zipfile.ZipFile(temporary, "w") as archive:
            archive.comment = FORMAT
            for path in sorted(contents):
                info = zipfile.ZipInfo(path)
                info.create_system = 3
                info.external_attr = (stat.S_IFREG | _get_file_mode(contents[path])) << 16
                archive.writestr(info, contents[path], zipfile.ZIP_DEFLATED)
        # Apply a worker's checks now, so that nothing is stored that a worker would refuse.
        package = open_package(temporary, limits)
        temporary.replace(destination)
    finally:
        temporary.unlink(missing_ok=True)
    return replace(package, path=destination)


def restore_entry_name(package: Package, destination: Path, limits: Limits) -> Package:
    """Give the entry its author's name for it, if packing the result would give `package` again."""
    name, entry = package.renamed_from, package.manifest.entry
    if not name or Path(name).suffix.lower() != Path(entry).suffix or find_ignored_names({name}):
        return package
    with zipfile.ZipFile(package.path) as archive:
        files = {path: archive.read(path) for path in package.files}
    files[name] = files.pop(entry)
    try:
        return write_package(files, replace(package.manifest, entry=name), destination, limits)
    except PackageError:  # A file that was sent alone can have a name that no package may hold.
        return package


def open_package(path: Path, limits: Limits) -> Package:
    """Validate a canonical zip and compute its digest. Raises `PackageError`."""
    size = path.stat().st_size
    check_packed_size(size, limits)
    with path.open("rb") as file, open_zip(file, limits) as archive:
        if archive.comment != FORMAT:
            if archive.comment.startswith(_FORMAT_NAME):
                raise PackageError("This package has a newer format. Upgrade Hotel Arena to read it.")
            raise PackageError(_NOT_CANONICAL)
        members = list_zip(archive)
        paths = [member.path for member in members]
        if paths != archive.namelist() or paths != sorted(paths) or MANIFEST not in paths:
            raise PackageError(_NOT_CANONICAL)
        check_members([member for member in members if member.path != MANIFEST], limits)
        check_paths(paths)
        manifest = read_manifest(members[paths.index(MANIFEST)])
        if not manifest.language or not manifest.entry or not (manifest.build or manifest.entry in paths):
            raise PackageError(_NOT_CANONICAL)
        digest = _compute_digest((member.path, member.read()) for member in members)
    return Package(path, digest, manifest, tuple(paths), size)


def unpack(package: Package, folder: Path) -> None:
    """Write the files into a new or empty folder. They are world-readable, for the sandbox's user."""
    folder.mkdir(parents=True, exist_ok=True)
    folders = {folder}
    with zipfile.ZipFile(package.path) as archive:
        for path in package.files:
            data = archive.read(path)
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            folders.update(folder / parent for parent in Path(path).parents)
            target.write_bytes(data)
            target.chmod(0o755 if path == package.manifest.entry else _get_file_mode(data))
    for created in folders:
        created.chmod(0o755)


def _get_file_mode(data: bytes) -> int:
    """The content decides whether a file is executable, because archives and Windows lose the bit."""
    return 0o755 if data.startswith((b"\x7fELF", b"#!")) else 0o644


def _compute_digest(files: Iterable[tuple[str, bytes]]) -> str:
    digest = hashlib.sha256(FORMAT + b"\n")
    for path, data in files:
        digest.update(path.encode() + b"\0" + hashlib.sha256(data).digest())
    return digest.hexdigest()
