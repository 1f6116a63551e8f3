"""The names of a package's files: one spelling, and safe to unpack on any system."""

import re
import unicodedata
from collections.abc import Iterable

from hotel_contracts.packages.errors import PackageError, shown

_MAX_PART_BYTES = 255
_MAX_PATH_BYTES = 700
_MAX_DEPTH = 32
_DRIVE = re.compile(r"[A-Za-z]:")


def tidy_path(name: str) -> str:
    """The name with forward slashes and composed accents. Refuses one that leaves the package's folder."""
    if len(name) > _MAX_PATH_BYTES:
        raise _too_long(name)
    spelt = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = [part for part in spelt.split("/") if part not in ("", ".")]
    if spelt.startswith("/") or any(part == ".." or _DRIVE.match(part) for part in parts):
        raise PackageError(
            f"The path {shown(name)} leaves the bot's folder. Put every file in one folder, and pack that."
        )
    if len(parts) > _MAX_DEPTH:
        raise _too_long(name)
    return "/".join(parts)


def check_paths(paths: Iterable[str]) -> None:
    """Refuse tidy paths that cannot all be written, also where upper and lower case are the same."""
    files: dict[str, str] = {}
    folders: set[str] = set()
    for path in paths:
        _check_letters(path)
        key = path.casefold()
        if key in files:
            both = shown(path) if files[key] == path else f"{shown(files[key])} and {shown(path)}"
            raise PackageError(f"Two files have the same name: {both}. Remove or rename one.")
        files[key] = path
        folders.update(folders_of(key))
    if clashes := folders & files.keys():
        raise PackageError(
            f"A file and a folder have the same name: {shown(files[min(clashes)])}. Rename one."
        )


def folders_of(path: str) -> list[str]:
    """Each folder that the path lies in, outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _check_letters(path: str) -> None:
    if not path or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in path):
        raise PackageError(f'The file name "{shown(path)}" is not readable text. Rename the file.')
    encoded = path.encode()
    if len(encoded) > _MAX_PATH_BYTES or any(len(part) > _MAX_PART_BYTES for part in encoded.split(b"/")):
        raise _too_long(path)


def _too_long(name: str) -> PackageError:
    return PackageError(f"The path {shown(name)} is too long or too deep. Shorten it.")
