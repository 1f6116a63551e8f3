"""A per-user cache of folders that are slow to create. Each is named by a hash of its inputs."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from platformdirs import user_cache_path

from hotel_workers.launching import LaunchError


def cache_path(kind: str, inputs: Iterable[bytes]) -> Path:
    """Return the path for the folder made from these inputs, under HOTEL_CACHE or the user's cache folder."""
    root = Path(os.environ.get("HOTEL_CACHE") or user_cache_path("hotel-arena", appauthor=False))
    digest = hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in inputs))
    return root.absolute() / f"{kind}-{digest.hexdigest()[:32]}"


def create_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Create and fill the folder unless it exists. This is atomic, even when processes race."""
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
        try:
            fill(draft)
            # A sandbox reads the folder as another user, whatever the umask is.
            for path in [draft, *draft.rglob("*")]:
                if not path.is_symlink():
                    path.chmod(0o755 if path.is_dir() else 0o644)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        if not folder.is_dir():
            raise LaunchError(
                f"Cannot make {folder}: {error.strerror}. Set HOTEL_CACHE to a folder that can be written."
            ) from None
    return folder
