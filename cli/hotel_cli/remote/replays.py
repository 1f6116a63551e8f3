"""Fetching a replay from a URL."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import httpx

from hotel_cli.remote.client import ArenaClient, format_status
from hotel_engine import Replay, ReplayError, load_replay
from hotel_engine.replay_format import MAX_REPLAY_BYTES

_GAME_URL: Final = re.compile(r"(?P<site>[^?#]+?)(/api/v1)?/games/(?P<game>\d+)(/replay)?/?([?#].*)?")
"""Matches a game's page as a browser shows it, and the game's routes in the API."""


def fetch_replay(url: str) -> Replay:
    headers, login_hint = {}, ""
    if game := _GAME_URL.fullmatch(url):
        with ArenaClient.for_url(game["site"]) as client:
            url = f"{client.url}/api/v1/games/{game['game']}/replay/"
            # The games of a comparison or a private tournament are not public.
            headers = {"Authorization": f"Token {client.token}"} if client.token else {}
            login_hint = f" A private game needs a valid token: hotel login {client.url}"
    with TemporaryDirectory() as folder:
        path = Path(folder, "replay.json")
        try:
            stream = httpx.stream("GET", url, headers=headers, follow_redirects=not headers)
            with stream as response, path.open("wb") as file:
                if not response.is_success:
                    hint = login_hint if response.status_code in (401, 403, 404) else ""
                    raise ReplayError(f"The server answered {format_status(response)}.{hint}")
                for chunk in response.iter_bytes():
                    if file.tell() > MAX_REPLAY_BYTES:
                        break
                    file.write(chunk)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ReplayError(f"It cannot be fetched: {error}") from None
        if path.read_bytes().lstrip().startswith(b"<"):
            raise ReplayError("That is a web page. Give the address of one game, such as /games/12/.")
        return load_replay(path)
