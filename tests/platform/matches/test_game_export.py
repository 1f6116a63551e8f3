import json

import pytest

from hotel_platform.core.downloads import DOWNLOADS_WAITING
from hotel_platform.matches import game_export
from hotel_platform.matches.models import Contest, Game


@pytest.fixture
def games(arena, monkeypatch):
    """The ids of two matches' games, newest first. Only the newer match is on the ladder."""
    monkeypatch.setattr(game_export, "_IDS_PER_QUERY", 3)
    monkeypatch.setattr(game_export, "_GAMES_PER_QUERY", 2)
    arena.worker.run(arena.match(arena.ready(), *arena.house("random")).job_id)
    arena.worker.run(arena.match(rated=True).job_id)
    return list(Game.objects.order_by("-pk").values_list("pk", flat=True))


def export(client, query="", **environ):
    response = client.get(f"/api/v1/games/export/?{query}", **environ)
    return [json.loads(line) for line in response.getvalue().splitlines()]


def test_each_line_is_what_the_routes_of_one_game_give(client, games):
    def fetch(route):
        return client.get(f"/api/v1/games/{route}/").json()

    assert export(client) == [{"game": fetch(pk), **fetch(f"{pk}/replay")} for pk in games]


def test_the_filters_choose_the_same_games_for_ids_and_for_replays(arena, client, games):
    expected = {
        "ladder=main": games[:4],
        "ladder=other": [],
        f"bot={arena.user('ann').bots.get().pk}&limit=3": games[4:7],
        f"newest={games[1]}&oldest={games[5]}": games[1:6],
    }
    for query, ids in expected.items():
        assert export(client, f"{query}&ids_only=true") == ids
        assert [line["game"]["id"] for line in export(client, query)] == ids
    assert client.get("/api/v1/games/export/?limit=0").status_code == 400


def test_private_and_pruned_games_are_left_out(client, games):
    Contest.objects.update(is_private=True)
    Game.objects.filter(pk=games[-1]).update(decisions=b"")
    assert export(client, "ids_only=true") == [line["game"]["id"] for line in export(client)] == games[4:-1]


def test_a_long_export_makes_way_for_others_and_says_where_to_go_on(client, games, monkeypatch):
    busy = {DOWNLOADS_WAITING: lambda: True}
    assert len(export(client, **busy)) == len(games)
    monkeypatch.setattr(game_export, "MIN_SECONDS", 0)
    assert len(export(client)) == len(games)
    assert export(client, **busy)[2:] == [{"newest": games[2]}]
