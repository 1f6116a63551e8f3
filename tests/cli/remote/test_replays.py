"""A REPLAY given as an address."""

from pathlib import Path

import pytest

from tests.cli.runner import run_hotel

GAME = 200, (Path(__file__).parents[2] / "engine/data/example-replay.json").read_bytes()


@pytest.mark.parametrize(
    "path", ["/games/12/", "/games/12/#step=40", "/games/12", "/api/v1/games/12/replay/"]
)
def test_a_games_page_or_route_is_fetched_with_the_arenas_token(arena, capfd, path):
    arena.answers.append(GAME)
    assert run_hotel(capfd, "verify", arena.url + path).status == 0
    [(line, headers, _)] = arena.requests
    assert (line, headers["Authorization"]) == ("GET /api/v1/games/12/replay/", "Token abc")


def test_the_token_goes_to_no_other_arena(arena, other_arena, capfd):
    other_arena.answers.append((404, b""))
    result = run_hotel(capfd, "verify", f"{other_arena.url}/games/12/")
    assert f"A private game needs a valid token: hotel login {other_arena.url}" in result.out
    [(_, headers, _)] = other_arena.requests
    assert "Authorization" not in headers


def test_the_token_follows_no_redirect(arena, capfd):
    arena.answers += [(302, b""), GAME]
    assert run_hotel(capfd, "verify", f"{arena.url}/games/12/").status == 1
    assert len(arena.requests) == 1


def test_any_other_page_is_distinguished_from_a_replay(arena, capfd):
    arena.answers.append((200, b"\n<!doctype html>"))
    assert "That is a web page" in run_hotel(capfd, "verify", f"{arena.url}/matches/3/").out
