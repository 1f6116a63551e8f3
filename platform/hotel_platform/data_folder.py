"""The folder HOTEL_DATA, and the secret key that is generated in it."""

import contextlib
import os
import secrets
import stat
import tempfile
from pathlib import Path

from hotel_engine import HotelError

_SECRET_FILE = "secret-key"


def stored_secret(folder: Path) -> str:
    """The generated key, or an empty string before there is one."""
    try:
        return (folder / _SECRET_FILE).read_text(encoding="utf-8").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise HotelError(
            f"Cannot read {folder}: {error.strerror}. Run as its owner, or set HOTEL_DATA."
        ) from None


def make_data_folder(folder: Path) -> None:
    """Make the folder, private to its owner, and the secret key. Safe to repeat, also at the same time."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if status.st_mode & stat.S_ISVTX and any(folder.iterdir()) and not stored_secret(folder):
            raise HotelError(f"{folder} is shared by all users. Give HOTEL_DATA a folder of its own.")
        if status.st_uid == os.getuid():
            folder.chmod(0o700)
        if not stored_secret(folder):
            _write_secret(folder)
    except OSError as error:
        raise HotelError(f"Cannot make the data folder {folder}: {error.strerror}.") from None


def replace_secret(folder: Path, secret: str) -> None:
    draft = folder / f"{_SECRET_FILE}.new"
    draft.touch(mode=0o600)
    draft.write_text(secret + "\n", encoding="utf-8")
    draft.replace(folder / _SECRET_FILE)


def _write_secret(folder: Path) -> None:
    # Linked into place, so that nobody reads half a key and the first of two writers wins.
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft, contextlib.suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(50) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, folder / _SECRET_FILE)
