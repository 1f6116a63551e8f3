from collections import Counter

from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.ladders.services.matchmaking import schedule_matches
from hotel_platform.ladders.services.ratings import fit_final, refit_season
from hotel_platform.matches.models import Entrant, Match
from hotel_platform.matches.services import create_match, mark_standings_stale
from tests.platform.ladders.helpers import (
    call_api,
    fake_result,
    get_active_versions,
    get_list,
    get_message,
    get_standings,
    play_until_closed,
    run_ladders,
    season_step,
)


def test_a_paused_season_starts_no_match(arena):
    make_matches()
    before = arena.season
    assert before.ladder.seats == 4
    assert season_step(arena, "pause").json()["paused"]
    make_matches()
    entries = list(before.entries.all())
    # This scheduler loaded the season before it was paused.
    schedule_matches(before, [[entry.version_id for entry in entries[:4]]], entries)
    assert not Job.objects.queued().exists()
    assert "It can: resume" in season_step(arena, "pause").json()["detail"]
    season_step(arena, "resume")
    make_matches()
    assert Job.objects.queued().exists()


def test_frozen_versions_play_on_and_new_uploads_wait(arena):
    frozen = arena.ready()
    season_step(arena, "freeze")
    late, newcomer = arena.ready(mark="late"), arena.ready("bob")
    assert get_active_versions(arena) == {frozen}
    assert "frozen" in get_message(arena, late)
    assert (
        call_api(arena, "ann", "put", f"ladders/main/places/{late.bot_id}", version=late.pk).status_code
        == 409
    )
    season_step(arena, "unfreeze")
    assert get_active_versions(arena) == {late, newcomer}


def test_the_final_run_alone_gives_standings_that_no_later_result_changes(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 6
    ann, bob = arena.ready("ann"), arena.ready("bob")
    run_ladders(3, lambda version: 30 if version == ann else 1)
    assert get_standings(arena)[0]["version"] == ann.pk
    straggler = arena.match(ann, bob, rated=True)
    spec = arena.worker.claim(straggler.job_id)
    assert season_step(arena, "close", final_matches=2).status_code == 400
    assert season_step(arena, "close", final_matches=4, podium_share=0).json()["phase"] == "final"
    late = arena.ready("ann", mark="late")
    Job.objects.filter(pk=straggler.job_id).update(state="abandoned")
    assert "final run is under way" in arena.browser().get("/ladders/main/").text
    play_until_closed(arena, lambda version: 30 if version == bob else 1)

    final, season = get_standings(arena), arena.season
    played = Counter(Entrant.objects.filter(match__contest=season.final_contest).values_list("version"))
    assert {(row["version"],): row["matches"] for row in final} == played
    assert set(played.values()) <= {4, 5}
    assert (final[0]["version"], (late.pk,) in played) == (bob.pk, False)
    seeds = [seed for match in Match.objects.all() for seed in match.secret_seeds]
    assert len(set(seeds)) == len(seeds) > len(spec.seeds)

    fake_result(straggler)
    ruling = call_api(
        arena, "organiser", "post", "ladders/main/rulings", match=straggler.pk, reason="Too late."
    )
    assert ruling.status_code == 409
    call_api(arena, "bob", "delete", f"ladders/main/places/{bob.bot_id}")
    mark_standings_stale(season.contest_id)
    refit_season(season)
    run_ladders()
    assert get_standings(arena) == final

    assert season_step(arena, "open").json()["number"] == 2
    assert (get_standings(arena), get_active_versions(arena)) == ([], {late})
    run_ladders()
    assert get_standings(arena, season=1) == final
    assert [each["phase"] for each in get_list(arena, "ladders/main/seasons")] == ["open", "closed"]


def test_the_final_standings_go_by_rating_though_a_rival_has_a_narrower_interval(arena):
    Ladder.objects.update(seats=2)
    champion, rival, [random] = arena.ready("ann"), arena.ready("bob"), arena.house("random")
    season_step(arena, "close", final_matches=3)
    season = arena.season
    sweep = [2] * 8
    for version, wins in [*[(champion, sweep)] * 3, *[(rival, sweep)] * 2, (rival, [2] * 7 + [1])]:
        match = create_match(
            [version, random], ruleset=season.ladder.ruleset, deals=8, contest=season.final_contest
        )
        for each, points in [(version, wins), (random, [2 - won for won in wins])]:
            match.entrants.filter(version=each).update(
                deal_points=points, points=sum(points), games=16, mean_place=1, rank=1
            )
    Job.objects.update(state="done")
    rows = {row.version_id: row for row in fit_final(season, season.final_contest).standings}
    assert rows[champion.pk].low < rows[rival.pk].low
    assert (rows[champion.pk].rank, rows[rival.pk].rank) == (1, 2)


def test_a_final_match_that_is_void_or_abandoned_is_played_again(arena):
    Ladder.objects.update(seats=2)
    season_step(arena, "close", final_matches=3, podium_share=0)
    make_matches()
    void, lost = Match.objects.unfinished()
    call_api(
        arena,
        "organiser",
        "post",
        "ladders/main/rulings",
        match=fake_result(void).pk,
        reason="A slow worker.",
    )
    arena.worker.fail(lost.job_id, 5)
    refit_ratings()
    assert not arena.season.is_closed
    play_until_closed(arena)
    assert min(row["matches"] for row in get_standings(arena)) == 3
    assert sum(row["matches"] for row in get_standings(arena)) == 2 * (Match.objects.done().count() - 1)


def test_an_owners_bots_do_not_meet_in_the_final_run(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 20
    Ladder.objects.update(bots_per_owner=3)
    own = [arena.ready(name=name) for name in "abc"]
    season_step(arena, "close", final_matches=3)
    make_matches()
    tables = Counter(Entrant.objects.filter(version__in=own).values_list("match"))
    assert (len(tables), set(tables.values())) == (9, {1})
