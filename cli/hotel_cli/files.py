"""Writing the commands' output files. A failure is a `HotelError` that names the path."""

import json
from itertools import count
from pathlib import Path

from hotel_engine import HotelError, Replay, replay_to_dict


def save_text(text: str, path: Path, newline: str | None = None) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline=newline)
    except OSError as error:
        raise HotelError(f"Cannot write {path}: {error.strerror}.") from None


def save_replay(replay: Replay, folder: Path, stem: str) -> Path:
    """Write `<stem>.json`. If a different game has that name, add a number instead of overwriting it."""
    data = json.dumps(replay_to_dict(replay)).encode() + b"\n"
    paths = (folder / (f"{stem}.json" if n == 1 else f"{stem}-{n}.json") for n in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
        path.write_bytes(data)
    except OSError as error:
        raise HotelError(f"Cannot write replays to {folder}: {error.strerror}.") from None
    return path
