"""The read-only routes: head-to-head records, exports and the choice of a season."""

import csv
import io
import json

import pytest

from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Entrant, Match
from tests.platform.ladders.helpers import (
    call_api,
    fake_result,
    get_standings,
    post_ruling,
    run_ladders,
)
from tests.platform.tournaments.driver import TournamentDriver


def download(arena, name):
    return arena.api().get(f"/api/v1/ladders/main/export/{name}", headers={"Accept": "text/csv"}).getvalue()


def test_head_to_head_records_count_each_opponent_apart(arena):
    random, builder, miser = arena.house("random", "builder", "miser")
    for table, winner in (([builder, random], builder), ([builder, random, miser], miser)):
        fake_result(arena.match(*table, rated=True), lambda version, winner=winner: version == winner)
    post_ruling(arena, match=fake_result(arena.match(builder, miser, rated=True)).pk)
    records = call_api(arena, None, "get", f"ladders/main/head-to-head/{builder.pk}").json()["records"]
    figures = ("won", "drawn", "lost", "games", "points", "opponent_points")
    assert [(each["opponent"]["name"], *(each[name] for name in figures)) for each in records] == [
        ("house:random", 1, 1, 0, 10, 4, 0),
        ("house:miser", 0, 0, 1, 6, 0, 6),
    ]


def test_standings_and_results_export_as_csv_and_json(arena):
    arena.ready("+ann")
    run_ladders(2)
    void = Match.objects.first()
    post_ruling(arena, match=void.pk)
    assert json.loads(download(arena, "standings.json")) == get_standings(arena)
    results = json.loads(download(arena, "results.json"))
    stored = Entrant.objects.order_by("match", "position").values_list("match", "version", "points")
    assert [(row["match"], row["version"], row["points"]) for row in results] == list(stored)
    assert {row["match"] for row in results if not row["counts"]} == {void.pk}
    for name, rows in (("standings", get_standings(arena)), ("results", results)):
        sheet = list(csv.DictReader(io.StringIO(download(arena, f"{name}.csv").decode("utf-8-sig"))))
        assert [list(row) for row in sheet] == [list(row) for row in rows]
        assert [row["name"] for row in sheet] == [row["name"] for row in rows]
        assert {row["owner"] for row in sheet} <= {"", "'+ann"}


@pytest.mark.parametrize(("query", "status"), [("x", 400), ("9" * 30, 400), ("2", 404)])
def test_an_invalid_or_unknown_season_is_refused(arena, query, status):
    for path in (
        "/ladders/main/",
        "/api/v1/ladders/main/standings/",
        "/api/v1/ladders/main/export/results.csv",
    ):
        assert arena.api().get(path, {"season": query}).status_code == status


def test_large_archives_of_seasons_and_tournaments_share_a_limit(
    arena, settings, start_redis, socket_folder, monkeypatch
):
    cup = TournamentDriver(arena, 2)
    cup.start().finish()
    season, tournament = "/api/v1/ladders/main/archive/", f"{cup.route}archive/"
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    start_redis()
    monkeypatch.setattr("hotel_platform.core.downloads._UNLIMITED_MATCHES", 1)
    monkeypatch.setattr("hotel_platform.core.downloads._WINDOW_SECONDS_PER_MATCH", 100)
    assert {arena.api().get(season).status_code for _ in range(3)} == {409}
    callers = None, None, None, "organiser"
    assert [arena.api(who).get(tournament).status_code for who in callers] == [200, 200, 429, 200]
    Season.objects.update(phase="closed", final_contest=cup.tournament.contest)
    assert arena.api().get(season).status_code == 429


def test_large_results_are_limited_for_all_visitors_together_but_not_at_the_cost_of_others(
    arena, settings, start_redis, socket_folder, monkeypatch
):
    def get(who=None, name="results.csv", **more):
        return arena.api(who).get(f"/api/v1/ladders/main/export/{name}", **more)

    run_ladders()
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    start_redis()
    assert {get().status_code for _ in range(3)} == {200}
    monkeypatch.setattr("hotel_platform.core.downloads._UNLIMITED_MATCHES", 1)
    monkeypatch.setattr("hotel_platform.core.downloads._WINDOW_SECONDS_PER_MATCH", 100)
    assert [get(REMOTE_ADDR=f"192.0.2.{host}").status_code for host in range(3)] == [200, 200, 429]
    assert int(get(name="results.json")["Retry-After"]) > 300
    assert [get(who).status_code for who in ("ann", "bob", "cat", "organiser")] == [200, 200, 429, 200]
    assert get(name="standings.csv").status_code == 200
