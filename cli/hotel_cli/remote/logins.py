"""The tokens that `hotel login` stores: one for each arena, in a file that only the user can read."""

import tempfile
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from hotel_engine import HotelError
from hotel_engine.text import decode_text


class Logins(msgspec.Struct):
    current: str = ""
    """The URL of the latest login."""
    tokens: dict[str, str] = {}
    """Each arena's token, by its URL."""


def get_logins_path() -> Path:
    return user_config_path("hotel-arena", appauthor=False) / "logins.json"


def load_logins() -> Logins:
    path = get_logins_path()
    try:
        return msgspec.json.decode(decode_text(path.read_bytes()), type=Logins)
    except (FileNotFoundError, NotADirectoryError):
        return Logins()
    except OSError as error:
        raise HotelError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, msgspec.MsgspecError):
        raise HotelError(f"{path} is damaged. Delete it, and run hotel login again.") from None


def save_logins(logins: Logins) -> None:
    path = get_logins_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A temporary file is private from the start, and the rename never leaves a half-written file.
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".logins-", delete=False) as draft:
            draft.write(msgspec.json.format(msgspec.json.encode(logins)) + b"\n")
        Path(draft.name).replace(path)
    except OSError as error:
        raise HotelError(
            f"Cannot write {path}: {error.strerror}. Set HOTEL_URL and HOTEL_TOKEN instead."
        ) from None
