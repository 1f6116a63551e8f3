"""Normalises and checks a package's file names, so that it is safe to unpack on any system."""

import re
import unicodedata
from collections.abc import Iterable

from hotel_contracts.packages.errors import PackageError, escape

_MAX_PART_BYTES = 255
_MAX_PATH_BYTES = 700
_MAX_DEPTH = 32
_DRIVE = re.compile(r"[A-Za-z]:")


def normalize_path(name: str) -> str:
    """Return the name in NFC with forward slashes. Refuse a name that leaves the package's folder."""
    if len(name) > _MAX_PATH_BYTES:
        raise _make_too_long_error(name)
    normalized = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = [part for part in normalized.split("/") if part not in ("", ".")]
    if normalized.startswith("/") or any(part == ".." or _DRIVE.match(part) for part in parts):
        raise PackageError(
            f"The path {escape(name)} leaves the bot's folder. Put every file in one folder, and pack that."
        )
    if len(parts) > _MAX_DEPTH:
        raise _make_too_long_error(name)
    return "/".join(parts)


def check_paths(paths: Iterable[str]) -> None:
    """Refuse normalised paths that cannot all be written, even to a case-insensitive file system."""
    files: dict[str, str] = {}
    folders: set[str] = set()
    for path in paths:
        _check_name(path)
        key = path.casefold()
        if key in files:
            both = escape(path) if files[key] == path else f"{escape(files[key])} and {escape(path)}"
            raise PackageError(f"Two files have the same name: {both}. Remove or rename one.")
        files[key] = path
        parts = key.split("/")
        folders.update("/".join(parts[:depth]) for depth in range(1, len(parts)))
    if clashes := folders & files.keys():
        raise PackageError(
            f"A file and a folder have the same name: {escape(files[min(clashes)])}. Rename one."
        )


def _check_name(path: str) -> None:
    if not path or any(unicodedata.category(char) in ("Cc", "Cs") for char in path):
        raise PackageError(f'The file name "{escape(path)}" is not readable text. Rename the file.')
    encoded = path.encode()
    if len(encoded) > _MAX_PATH_BYTES or any(len(part) > _MAX_PART_BYTES for part in encoded.split(b"/")):
        raise _make_too_long_error(path)


def _make_too_long_error(name: str) -> PackageError:
    return PackageError(f"The path {escape(name)} is too long or too deep. Shorten it.")
