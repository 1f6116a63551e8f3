"""Folders that are slow to make, kept for the user under a name that says what they were made from."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from platformdirs import user_cache_path

from hotel_workers.launching import LaunchError


def cache_path(kind: str, inputs: Iterable[bytes]) -> Path:
    """Where the folder made from these inputs belongs, under HOTEL_CACHE or the user's cache folder."""
    root = Path(os.environ.get("HOTEL_CACHE") or user_cache_path("hotel-arena", appauthor=False))
    digest = hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in inputs))
    return root.absolute() / f"{kind}-{digest.hexdigest()[:32]}"


def make_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """The folder, filled if it is not there. It appears whole or not at all, also when processes race."""
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
        try:
            fill(draft)
            _open_to_all(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        if not folder.is_dir():
            raise LaunchError(
                f"Cannot make {folder}: {error.strerror}. Set HOTEL_CACHE to a folder that can be written."
            ) from None
    return folder


def _open_to_all(folder: Path) -> None:
    """A sandbox reads it as another user, whatever the umask."""
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)
