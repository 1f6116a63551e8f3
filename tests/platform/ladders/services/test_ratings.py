from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest
from django.db import connection, transaction
from django.utils import timezone

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import Job
from hotel_platform.ladders import tally
from hotel_platform.ladders.models import Ruling, Season, Snapshot, Standing
from hotel_platform.ladders.periodic import refit_ratings
from hotel_platform.ladders.selectors.results import read_tables, to_match_result
from hotel_platform.ladders.services import standings
from hotel_platform.ladders.services.moderation import create_ruling, lift_ruling
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.ratings import refit_season
from hotel_platform.matches.models import Entrant, Match
from hotel_platform.matches.services import mark_standings_stale
from hotel_scoring.ratings import MatchResult, fit_ratings
from tests.platform.arena import make_bot_file
from tests.platform.fake_worker import make_match_report
from tests.platform.ladders.helpers import call_api, create_team, fake_result, get_standings, run_ladders


def prepare_reports(arena):
    version = arena.ready()
    update_entries(arena.season)
    pairs = [("random", "builder"), ("builder", "miser"), ("miser", "tycoon"), ("tycoon", "random")]
    jobs = [arena.match(version, *arena.house(*pair), deals=1, rated=True).job_id for pair in pairs]
    specs = [arena.worker.claim(job) for job in jobs]
    return [(job, spec, make_match_report(spec)) for job, spec in zip(jobs, specs, strict=True)]


def get_standings_after(arena, reports):
    """Roll back afterwards, so the database is left unchanged."""
    with transaction.atomic():
        for report in reports:
            assert arena.worker.report(*report).status_code == 204
            refit_ratings()
        rows = get_standings(arena)
        transaction.set_rollback(True)
    return rows


def test_results_in_any_order_twice_or_at_once_give_the_same_standings(committed_arena):
    arena = committed_arena
    a, b, c, d = reports = prepare_reports(arena)
    expected = get_standings_after(arena, reports)
    assert sum(row["matches"] for row in expected) == 12
    assert get_standings_after(arena, [d, c, b, a]) == expected
    assert get_standings_after(arena, [c, a, c, d, a, b, d]) == expected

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
    assert get_standings(arena) == expected


@pytest.mark.parametrize(("cost", "cooldown"), [(1, 4), (5, 10), (10, 5)])
def test_a_costly_refit_is_followed_by_a_proportional_but_short_cooldown(arena, cost, cooldown):
    run_ladders()
    fake_result(arena.match(rated=True))
    for elapsed, is_stale in ((cooldown - 2, True), (cooldown, False)):
        Season.objects.update(fit_seconds=cost, fitted_at=timezone.now() - timedelta(seconds=elapsed))
        refit_ratings()
        assert Season.objects.stale().exists() == is_stale


def test_history_stays_bounded_and_keeps_both_ends(arena, monkeypatch):
    monkeypatch.setattr("hotel_platform.ladders.services.standings.MAX_SNAPSHOTS", 6)
    [builder] = arena.house("builder")
    for _ in range(16):
        fake_result(arena.match(rated=True))
        refit_season(arena.season)
    points = call_api(arena, None, "get", f"ladders/main/history/{builder.bot_id}").json()["points"]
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


def test_standings_are_the_fit_of_the_seasons_results_and_read_no_game(
    arena, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr("hotel_platform.ladders.tally.MATCHES_PER_QUERY", 2)
    random, builder = arena.house("random", "builder")
    rated = [arena.match(rated=True) for _ in range(3)]
    for match in [*rated, arena.match(rated=False)]:
        arena.worker.run(
            match.job_id, faults=lambda sitting, deal: [FaultReport(0, 0, FaultKind.CRASH, "")] * deal
        )
    arena.match(rated=True)
    with django_assert_max_num_queries(30) as queries:
        refit_ratings()
    assert not any("matches_game" in query["sql"] for query in queries.captured_queries)

    tables = [list(Entrant.objects.filter(match=match)) for match in rated]
    results = [
        MatchResult(
            [each.version_id for each in table], list(zip(*(each.deal_points for each in table), strict=True))
        )
        for table in tables
    ]
    standing = Standing.objects.get(version=builder)
    assert standing.rating == pytest.approx(fit_ratings(results, random.pk)[builder.pk].rating)
    assert (standing.matches, standing.games, standing.fault_rate) == (3, 12, 0.25)
    assert standing.mean_place == pytest.approx(2 - standing.win_rate, abs=0.1)
    assert not Season.objects.stale().exists()


def test_an_older_fit_never_replaces_a_newer_one(arena):
    arena.play_ladder()
    Season.objects.update(fitted_revision=1000)
    Standing.objects.update(rating=7)
    refit_season(arena.season)
    assert {row["rating"] for row in get_standings(arena)} == {7}


@pytest.mark.parametrize("in_teams", [False, True])
@pytest.mark.sqlite_only
def test_the_luckiest_of_one_authors_copies_is_placed_below_a_rival_with_a_lower_rating(arena, in_teams):
    [builder] = arena.house("builder")

    def play(version, wins):
        for _ in range(16):
            match = fake_result(arena.match(version, builder, deals=8, rated=True))
            points = [2, 2, 1, 1, 1, 1, 0, wins - 8]
            match.entrants.filter(version=version).update(deal_points=points, points=wins)
            match.entrants.filter(version=builder).update(
                deal_points=[2 - each for each in points], points=16 - wins
            )

    rival = arena.ready("bob")
    play(rival, 8.5)
    for number, wins in enumerate([8] * 7 + [9]):
        team = create_team(arena, f"Team {number}", "ann") if in_teams else None
        file, name = make_bot_file(number), f"Team {number}" if in_teams else ""
        copy = submit_version("copy", file, team=name, by=arena.user("ann")).version
        arena.worker.run(copy.job_id)
        copy.refresh_from_db()
        call_api(arena, "ann", "put", f"ladders/main/places/{copy.bot_id}")
        play(copy, wins)
        if in_teams and wins < 9:
            call_api(arena, "ann", "post", f"teams/{team}/leave")
    refit_ratings()
    rows = {row["version"]: row for row in get_standings(arena)}
    assert rows[copy.pk]["rating"] > rows[rival.pk]["rating"]
    assert rows[copy.pk]["rank"] > rows[rival.pk]["rank"]
    assert (rows[copy.pk]["discounted"], rows[rival.pk]["discounted"]) == (True, False)


def add_luck(match, rng):
    """Give the match a made-up result, which waits for its luck. Return a function that measures that."""
    Match.objects.filter(pk=fake_result(match).pk).update(is_awaiting_luck=True)

    def measure():
        luck = [rng.uniform(-0.5, 0.5) for _ in range(match.deals)]
        match.entrants.filter(position=0).update(deal_luck=luck)
        match.entrants.filter(position=1).update(deal_luck=[-each for each in luck])
        Match.objects.filter(pk=match.pk).update(is_awaiting_luck=False)
        mark_standings_stale(match.contest_id)

    return measure


def test_schedulers_that_follow_the_results_agree_with_a_fit_from_scratch(arena, monkeypatch):
    """Results come out of order, with and without luck, while rulings change and schedulers restart."""
    monkeypatch.setattr("hotel_platform.ladders.tally.MATCHES_PER_QUERY", 3)
    rng, versions = Random(1), arena.house("random", "builder", "miser", "tycoon")
    update_entries(arena.season)
    schedulers, unfinished, unmeasured, organiser = [{}, {}], [], [], arena.user("organiser")
    for step in range(40):
        unfinished += [arena.match(*rng.sample(versions, 2), rated=True) for _ in range(rng.randrange(3))]
        if unfinished:
            match = unfinished.pop(rng.randrange(len(unfinished)))
            if rng.random() < 0.2:
                Job.objects.filter(pk=match.job_id).update(state="abandoned")
                unfinished.append(match)
            elif rng.random() < 0.3:
                fake_result(match)
            else:
                unmeasured.append(add_luck(match, rng))
        if unmeasured and rng.random() < 0.5:
            unmeasured.pop(rng.randrange(len(unmeasured)))()
        if step in (12, 30):
            ruling = create_ruling(
                arena.season.ladder, match=Match.objects.scored().last().pk, reason="No.", by=organiser
            )
        elif step == 20:
            lift_ruling(ruling, by=organiser)
        elif step == 25:
            schedulers[0].clear()
        refit_ratings(rng.choice(schedulers))

        counted = Match.objects.scored().exclude(pk__in=Ruling.objects.filter(lifted_at=None).values("match"))
        tables = read_tables(list(counted.values_list("pk", flat=True)))
        truth = fit_ratings(map(to_match_result, tables), versions[0].pk)
        stored = {row.version_id: (row.rating, row.low, row.matches) for row in Standing.objects.all()}
        assert stored == {pk: (row.rating, row.low, row.matches) for pk, row in truth.items() if row.matches}


def test_ratings_follow_skill_and_the_board_shows_and_explains_it_only_where_luck_is_taken_out(arena):
    random, builder = arena.house("random", "builder")
    update_entries(arena.season)
    match = fake_result(arena.match(random, builder, rated=True))
    match.entrants.filter(version=random).update(deal_points=[1, 1], points=2)
    match.entrants.filter(version=builder).update(deal_points=[1, 1], points=2)
    refit_ratings()
    assert {row["skill_score"] for row in get_standings(arena)} == {None}
    assert "Skill" not in arena.browser().get("/ladders/main/").text
    match.entrants.filter(version=random).update(deal_luck=[0.5, 0.5])
    match.entrants.filter(version=builder).update(deal_luck=[-0.5, -0.5])
    mark_standings_stale(match.contest_id)
    refit_ratings()
    row = get_standings(arena)[0]
    assert (row["version"], row["win_rate"], row["skill_score"]) == (builder.pk, 0.5, 0.75)
    assert row["rating"] > 1100
    page = arena.browser().get("/ladders/main/").text
    assert "less the luck of its dice" in page
    assert ">75%<" in page
    results = arena.api().get("/api/v1/ladders/main/export/results.csv").getvalue().decode()
    assert ",-1.0,3.0\r\n" in results


def test_a_refit_reads_only_new_results_and_rewrites_only_past_versions_that_changed(arena, monkeypatch):
    past, tallies, read, saved = arena.house("search")[0], {}, [], []
    update_entries(arena.season)
    fake_result(arena.match(past, *arena.house("random"), rated=True))
    refit_ratings(tallies)
    save = standings._save
    monkeypatch.setattr(tally, "read_tables", lambda ids: read.extend(ids) or read_tables(ids))
    monkeypatch.setattr(standings, "_save", lambda rows: saved.extend(rows) or save(rows))
    mark_standings_stale(arena.season.contest_id)
    refit_ratings(tallies)
    assert (read, [row.version.bot.house for row in saved]) == ([], ["random"])
    new = fake_result(arena.match(past, *arena.house("random"), rated=True))
    refit_ratings(tallies)
    assert (read, Standing.objects.get(version=past).matches) == ([new.pk], 2)
