"""Replay files on the command line."""

import json
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hotel_engine import HotelError, Replay, ReplayError, load_replay, replay_to_dict
from hotel_engine.replay_format import MAX_REPLAY_BYTES


def open_replay(source: str) -> Replay:
    """From a file or an address, and checked against its seed."""
    try:
        replay = _download(source) if source.startswith(("http://", "https://")) else load_replay(source)
        replay.verify()
    except HotelError as error:
        raise ReplayError(f"{source}: {error}") from None
    return replay


def _download(url: str) -> Replay:
    import httpx

    with TemporaryDirectory() as folder:
        path = Path(folder, "replay.json")
        try:
            with httpx.stream("GET", url, follow_redirects=True) as answer, path.open("wb") as file:
                if not answer.is_success:
                    raise ReplayError(f"The server answered {answer.status_code} {answer.reason_phrase}.")
                for chunk in answer.iter_bytes():
                    if file.tell() > MAX_REPLAY_BYTES:
                        break
                    file.write(chunk)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReplayError(f"It cannot be fetched: {error}") from None
        return load_replay(path)


def keep_replay(replay: Replay, folder: Path, stem: str) -> Path:
    """Write it into the folder, beside any other game that has the name."""
    data = json.dumps(replay_to_dict(replay)).encode() + b"\n"
    paths = (folder / (f"{stem}.json" if n == 1 else f"{stem}-{n}.json") for n in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
        path.write_bytes(data)
    except OSError as error:
        raise HotelError(f"Cannot write replays to {folder}: {error.strerror}.") from None
    return path
