"""Replay files on the command line."""

import json
import re
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from hotel_engine import HotelError, Replay, ReplayError, load_replay, replay_to_dict
from hotel_engine.replay_format import MAX_REPLAY_BYTES

_GAME_ADDRESS: Final = re.compile(r"(?P<site>[^?#]+?)(/api/v1)?/games/(?P<game>\d+)(/replay)?/?([?#].*)?")
"""A game's page, as a browser shows it, or its route in the API."""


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

    from hotel_cli.arena import Arena

    headers = {}
    if game := _GAME_ADDRESS.fullmatch(url):
        with Arena.at(game["site"]) as arena:
            url = f"{arena.url}/api/v1/games/{game['game']}/replay/"
            # The games of a comparison or a private tournament are not public.
            headers = {"Authorization": f"Token {arena.token}"} if arena.token else {}
    with TemporaryDirectory() as folder:
        path = Path(folder, "replay.json")
        try:
            fetching = httpx.stream("GET", url, headers=headers, follow_redirects=not headers)
            with fetching as answer, path.open("wb") as file:
                if not answer.is_success:
                    refused = game and answer.status_code in (401, 403, 404)
                    cure = f" A private game needs a valid token: hotel login {arena.url}" if refused else ""
                    raise ReplayError(
                        f"The server answered {answer.status_code} {answer.reason_phrase}.{cure}"
                    )
                for chunk in answer.iter_bytes():
                    if file.tell() > MAX_REPLAY_BYTES:
                        break
                    file.write(chunk)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReplayError(f"It cannot be fetched: {error}") from None
        if path.read_bytes().lstrip().startswith(b"<"):
            raise ReplayError("That is a web page. Give the address of one game, such as /games/12/.")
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
