"""The folder HOTEL_DATA, and the secret key that is generated in it."""

import contextlib
import os
import secrets
import stat
import tempfile
from pathlib import Path

from hotel_engine import HotelError

_SECRET_FILE = "secret-key"


def read_secret_key(folder: Path) -> str:
    """Return the generated key, or an empty string if there is none yet."""
    try:
        return (folder / _SECRET_FILE).read_text(encoding="utf-8").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise HotelError(
            f"Cannot read {folder}: {error.strerror}. Run as its owner, or set HOTEL_DATA."
        ) from None


def make_data_folder(folder: Path) -> None:
    """Create the folder, private to its owner, and the secret key. Safe to repeat, even concurrently."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if status.st_mode & stat.S_ISVTX and any(folder.iterdir()) and not read_secret_key(folder):
            raise HotelError(f"{folder} is shared by all users. Give HOTEL_DATA a folder of its own.")
        if status.st_uid == os.getuid():
            folder.chmod(0o700)
        if not read_secret_key(folder):
            _create_secret_key(folder)
    except OSError as error:
        raise HotelError(f"Cannot make the data folder {folder}: {error.strerror}.") from None


def replace_secret_key(folder: Path, secret: str) -> None:
    temporary = folder / f"{_SECRET_FILE}.new"
    temporary.touch(mode=0o600)
    temporary.write_text(secret + "\n", encoding="utf-8")
    temporary.replace(folder / _SECRET_FILE)


def _create_secret_key(folder: Path) -> None:
    # Hard-linked into place, so that nobody reads half a key and the first of two writers wins.
    with tempfile.NamedTemporaryFile("w", dir=folder) as temporary, contextlib.suppress(FileExistsError):
        temporary.write(secrets.token_urlsafe(50) + "\n")
        temporary.flush()
        os.fsync(temporary.fileno())
        os.link(temporary.name, folder / _SECRET_FILE)
