"""What the standings follow, and what is made from them."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import connection, transaction
from django.utils import timezone

from hotel_platform.ladders import history
from hotel_platform.ladders.models import Season, Snapshot
from hotel_platform.ladders.periodic import refit_ratings
from hotel_platform.ladders.services import update_entries
from hotel_platform.ladders.standings import refit
from hotel_platform.matches.models import Entrant, Match
from hotel_scoring.ratings import MatchResult, fit_ratings
from tests.platform.ladders.running import active, board, call, decide, listed, message, run_ladders
from tests.platform.playing import match_report


def rule(arena, **given):
    answer = call(arena, "organiser", "post", "ladders/main/rulings", **{"reason": "<b>Unfair</b>"} | given)
    refit_ratings()
    return answer


def download(arena, name):
    return arena.api().get(f"/api/v1/ladders/main/export/{name}", headers={"Accept": "text/csv"}).getvalue()


def reports_to_send(arena):
    version = arena.ready()
    update_entries(arena.season)
    pairs = [("random", "builder"), ("builder", "miser"), ("miser", "tycoon"), ("tycoon", "random")]
    jobs = [arena.match(version, *arena.house(*pair), deals=1, rated=True).job_id for pair in pairs]
    orders = [arena.worker.claim(job) for job in jobs]
    return [(job, order, match_report(order)) for job, order in zip(jobs, orders, strict=True)]


def board_after(arena, reports):
    """It leaves the database as it found it."""
    with transaction.atomic():
        for report in reports:
            assert arena.worker.report(*report).status_code == 204
            refit_ratings()
        rows = board(arena)
        transaction.set_rollback(True)
    return rows


def test_results_in_any_order_twice_or_at_once_give_the_same_standings(committed_arena):
    arena = committed_arena
    a, b, c, d = reports = reports_to_send(arena)
    expected = board_after(arena, reports)
    assert sum(row["matches"] for row in expected) == 12
    assert board_after(arena, [d, c, b, a]) == expected
    assert board_after(arena, [c, a, c, d, a, b, d]) == expected

    def send(report):
        try:
            status = arena.worker.report(*report).status_code
            refit_ratings()
            return status
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(send, reports * 2)) == {204}
    refit_ratings()
    assert board(arena) == expected


def test_a_void_match_counts_for_nothing_until_the_ruling_is_lifted(arena):
    run_ladders(2)
    without = board(arena)
    match = decide(arena.match(rated=True))
    refit_ratings()
    counted = board(arena)
    assert counted != without

    ruling = rule(arena, match=match.pk).json()
    assert board(arena) == without
    assert rule(arena, match=match.pk).status_code == 409
    assert [each["reason"] for each in listed(arena, "ladders/main/rulings")] == ["<b>Unfair</b>"]
    for path in ("/ladders/main/rulings/", match.get_absolute_url()):
        assert "&lt;b&gt;Unfair" in arena.browser().get(path).text

    lift = f"ladders/main/rulings/{ruling['id']}/lift"
    assert call(arena, "ann", "post", lift).status_code == 403
    assert arena.browser("ann").post(f"/{lift}/").status_code == 403
    assert call(arena, "organiser", "post", lift).json()["lifted_at"]
    refit_ratings()
    assert board(arena) == counted


def test_a_disqualified_version_leaves_with_its_matches_and_cannot_be_uploaded_back(arena):
    run_ladders(2)
    without, version = board(arena), arena.ready()
    decide(arena.match(version, *arena.house("random"), rated=True))
    assert rule(arena, version=version.pk).status_code == 201
    assert board(arena) == without
    assert "A bot of ann." in arena.browser().get("/ladders/main/rulings/").text
    assert arena.upload() == version
    assert active(arena) == set()
    assert "it is disqualified. <b>Unfair</b>" in message(arena, version)
    assert call(arena, "ann", "put", f"ladders/main/places/{version.bot_id}").status_code == 409


def test_a_ruling_needs_a_reason_and_one_subject_of_this_ladder(arena):
    played, waiting = decide(arena.match(rated=True)), arena.match(rated=True)
    unrated = arena.match()
    arena.worker.run(unrated.job_id)
    for given in (
        {},
        {"match": played.pk, "reason": " "},
        {"match": played.pk, "reason": "x" * 501},
        {"match": played.pk, "version": 1},
        {"match": waiting.pk},
        {"match": unrated.pk},
        {"match": 10**30},
        {"version": arena.house("random")[0].pk},
    ):
        assert rule(arena, **given).status_code == 400, given


def test_a_costly_refit_is_followed_by_a_rest_in_proportion(arena):
    run_ladders()
    decide(arena.match(rated=True))
    for rested, is_stale in ((39, True), (41, False)):
        Season.objects.update(fit_seconds=10, fitted_at=timezone.now() - timedelta(seconds=rested))
        refit_ratings()
        assert Season.objects.stale().exists() == is_stale


def test_history_stays_bounded_and_keeps_both_ends(arena, monkeypatch):
    monkeypatch.setattr(history, "MAX_SNAPSHOTS", 6)
    [builder] = arena.house("builder")
    for _ in range(16):
        decide(arena.match(rated=True))
        refit(arena.season)
    points = call(arena, None, "get", f"ladders/main/history/{builder.bot_id}").json()["points"]
    moments = [point["matches"] for point in points]
    assert (Snapshot.objects.count(), moments[0], moments[-1]) == (6, 1, 16)
    assert max(later - earlier for earlier, later in pairwise(moments)) <= 6
    results = [
        MatchResult(
            [each.version_id for each in table], list(zip(*(e.deal_points for e in table), strict=True))
        )
        for table in (list(match.entrants.all()) for match in Match.objects.all())
    ]
    truth = fit_ratings(results, arena.house("random")[0].pk)[builder.pk]
    assert (points[-1]["rating"], points[-1]["low"]) == pytest.approx((truth.rating, truth.low), abs=0.11)
    for path in ("/ladders/main/", builder.bot.get_absolute_url()):
        assert "<polyline" in arena.browser().get(path).text


def test_head_to_head_records_count_each_opponent_apart(arena):
    random, builder, miser = arena.house("random", "builder", "miser")
    for table, winner in (([builder, random], builder), ([builder, random, miser], miser)):
        decide(arena.match(*table, rated=True), lambda version, winner=winner: version == winner)
    rule(arena, match=decide(arena.match(builder, miser, rated=True)).pk)
    records = call(arena, None, "get", f"ladders/main/head-to-head/{builder.pk}").json()["records"]
    figures = ("won", "drawn", "lost", "games", "points", "opponent_points")
    assert [(each["opponent"]["name"], *(each[name] for name in figures)) for each in records] == [
        ("house:random", 1, 1, 0, 10, 4, 0),
        ("house:miser", 0, 0, 1, 6, 0, 6),
    ]


def test_standings_and_results_export_as_csv_and_json(arena):
    arena.ready("+ann")
    run_ladders(2)
    void = Match.objects.first()
    rule(arena, match=void.pk)
    assert json.loads(download(arena, "standings.json")) == board(arena)
    results = json.loads(download(arena, "results.json"))
    stored = Entrant.objects.order_by("match", "position").values_list("match", "version", "points")
    assert [(row["match"], row["version"], row["points"]) for row in results] == list(stored)
    assert {row["match"] for row in results if not row["counts"]} == {void.pk}
    for name, rows in (("standings", board(arena)), ("results", results)):
        sheet = list(csv.DictReader(io.StringIO(download(arena, f"{name}.csv").decode("utf-8-sig"))))
        assert [list(row) for row in sheet] == [list(row) for row in rows]
        assert [row["name"] for row in sheet] == [row["name"] for row in rows]
        assert {row["owner"] for row in sheet} <= {"", "'+ann"}


@pytest.mark.parametrize(("query", "status"), [("x", 400), ("9" * 30, 400), ("2", 404)])
def test_a_season_that_there_is_not_is_refused(arena, query, status):
    for path in (
        "/ladders/main/",
        "/api/v1/ladders/main/standings/",
        "/api/v1/ladders/main/export/results.csv",
    ):
        assert arena.api().get(path, {"season": query}).status_code == status
