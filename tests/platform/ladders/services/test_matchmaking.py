from dataclasses import replace
from datetime import timedelta

import pytest

from hotel_bot.house import HOUSE_BOTS
from hotel_platform.arena.services.setup import bootstrap
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.versions import bench
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.scheduling import Usage
from hotel_platform.ladders.models import Ladder, Season, Standing
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.ladders.selectors.slow_owners import find_resting_owners, find_resting_owners_in_crowd
from hotel_platform.matches.models import Match
from tests.platform.ladders.helpers import (
    call_api,
    create_team,
    fake_result,
    get_standings,
    play_until_closed,
    run_ladders,
    season_step,
)


def get_queued_versions():
    return set(Version.objects.filter(entrants__match__job__state="queued"))


def test_a_new_arena_has_the_ladder_main_with_the_house_bots(db, client):
    bootstrap()
    ladder = client.get("/api/v1/ladders/main/").json()
    assert (ladder["ruleset"], ladder["seats"], ladder["deals"]) == ("classic", 4, 8)
    make_matches()
    assert {version.bot.name for version in get_queued_versions()} <= {f"house:{name}" for name in HOUSE_BOTS}
    assert [match.seats for match in Match.objects.all()] == [4, 4]


def test_the_queue_is_bounded_by_the_live_worker_slots(arena):
    for _ in range(3):
        make_matches()
    assert Job.objects.queued().count() == 2
    arena.worker.hello("python", slots=5)
    make_matches()
    assert Job.objects.queued().count() == 5


def test_an_uploaded_bot_is_played_and_ranked(arena):
    arena.ready()
    arena.play_ladder(2)
    rows = {row["name"]: row for row in get_standings(arena)}
    assert rows["house:random"]["rating"] == 1000
    assert rows["house:random"]["owner"] is None
    assert rows["eager"]["owner"] == "ann"
    assert rows["eager"]["low"] < rows["eager"]["rating"] < rows["eager"]["high"]
    assert sum(row["games"] for row in rows.values()) == 4 * 8 * 4
    assert [row["rank"] for row in rows.values()] == list(range(1, len(rows) + 1))


def test_two_bots_of_one_owner_never_share_a_table(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 20
    Ladder.objects.update(bots_per_owner=3)
    bots = {arena.ready("ann", name) for name in ("one", "two", "three")}
    make_matches()
    assert bots <= get_queued_versions()
    assert all(match.entrants.filter(version__in=bots).count() <= 1 for match in Match.objects.all())


def test_a_new_version_takes_the_old_ones_place_and_its_queued_matches_are_still_played(arena):
    old = arena.ready(mark="old")
    arena.play_ladder()
    arena.match(old, *arena.house("random"), rated=True)
    new = arena.ready(mark="new")
    make_matches()
    assert get_queued_versions() & {old, new} == {old, new}
    arena.play_ladder()
    assert [row["version"] for row in get_standings(arena) if row["name"] == "eager"] == [new.pk]
    assert Standing.objects.get(version=old).games > 0


def test_a_benched_version_leaves_the_queue_and_the_board(arena):
    version = arena.ready()
    arena.play_ladder()
    bench(version.pk, "For review.")
    make_matches()
    refit_ratings()
    assert version not in get_queued_versions()
    assert "eager" not in [row["name"] for row in get_standings(arena)]


def test_a_bot_whose_runtime_has_gone_does_not_block_the_queue(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 4
    version = arena.ready()
    make_matches()
    assert version in get_queued_versions()
    arena.worker.hello("javascript")
    make_matches()
    assert [job.queue for job in Job.objects.queued()] == ["match"] * 4


def test_a_new_revision_of_a_house_bot_is_a_new_version(arena, monkeypatch):
    [old] = arena.house("builder")
    arena.match(rated=True)
    monkeypatch.setitem(HOUSE_BOTS, "builder", replace(HOUSE_BOTS["builder"], revision=old.number + 1))
    bootstrap()
    [new] = arena.house("builder")
    assert (new.bot, new.number) == (old.bot, old.number + 1)
    assert old not in get_queued_versions()


def test_a_settled_ladder_slows_down(arena):
    arena.play_ladder()
    unplayed = arena.season.entries.exclude(version__standings__isnull=False)
    for entry in unplayed:
        bench(entry.version_id, "Not needed here.")
    Standing.objects.update(matches=100)
    make_matches()
    assert not Job.objects.queued().exists()
    Season.objects.update(matched_at="2000-01-01T00:00Z")
    make_matches()
    assert Job.objects.queued().count() == 1


@pytest.mark.parametrize(
    "dodge", ["withdraw and rejoin", "upload", "switch bots", "join the opponent's team"]
)
def test_a_match_that_is_made_is_played_whatever_its_author_does(arena, dodge):
    own, rival, spare = arena.ready(), arena.ready("bob"), arena.ready(name="spare")
    make_matches()
    match, place = arena.match(own, rival, rated=True), "ladders/main/places/{}"
    if dodge == "withdraw and rejoin":
        call_api(arena, "ann", "delete", place.format(own.bot_id))
        call_api(arena, "ann", "put", place.format(own.bot_id))
    elif dodge == "upload":
        arena.ready(mark="2")
    elif dodge == "switch bots":
        call_api(arena, "ann", "put", place.format(spare.bot_id))
    else:
        create_team(arena, "Owls", "ann", "bob")
    make_matches()
    arena.worker.run(match.job_id)
    refit_ratings()
    assert arena.season.standings.get(version=own).matches == 1


@pytest.mark.parametrize(
    ("seconds", "slots", "resting"),
    [
        ([], 1, set()),
        ([900], 1, set()),
        ([0.1, 0.1, 9], 0, set()),
        ([1, 1, 50], 1, set()),
        ([1, 1, 500], 1, {2}),
        ([1, 1, 500], 8, set()),
        ([1, 1, 1, 300, 300], 1, {3, 4}),
        ([10] * 100 + [50], 1, {100}),
    ],
)
def test_an_owner_rests_only_if_slow_and_short_of_spare_slot_time(seconds, slots, resting):
    usage = Usage(dict(enumerate(seconds)), dict.fromkeys(range(len(seconds)), 1), 5)
    assert find_resting_owners(usage, slots) == resting


@pytest.mark.parametrize(
    ("used", "expected", "resting"),
    [
        ({}, {"a": 1, "b": 1, "c": 9}, set()),
        ({}, {"a": 1, "b": 1, "c": 400}, {"c"}),
        ({}, {"a": 45, "b": 45, "c": 60}, set()),
        ({"c": 5}, {"a": 1, "b": 1, "c": 400}, {"c"}),
        (dict.fromkeys("abdefghijk", 9), {"c": 29}, set()),
        (dict.fromkeys("abdefghijk", 8), {"c": 33}, {"c"}),
        (dict.fromkeys("abdefghijklmnop", 9), {"c": 45}, set()),
        (dict.fromkeys("abdefghijklmnop", 9) | {"z": 40}, {"c": 45}, {"c", "z"}),
    ],
)
def test_slow_owners_get_a_quarter_of_the_ladders_time_in_a_crowd(used, expected, resting):
    assert find_resting_owners_in_crowd(Usage(used, dict.fromkeys(used, 1), 5), expected) == resting


def test_a_bot_that_slept_in_its_trial_game_gets_its_first_match_once_the_crowd_has_gone(arena):
    sleeper = arena.upload()
    arena.worker.run(sleeper.job_id, trial_seconds=12)
    quick = {arena.ready("bob"), arena.ready("cy")}
    crowd = [arena.upload(f"student{number}") for number in range(3)]
    make_matches()
    assert quick <= get_queued_versions()
    assert sleeper not in get_queued_versions()
    Job.objects.filter(version__in=crowd).update(state="cancelled")
    run_ladders(3)
    assert sleeper.entrants.exists()


def test_a_sleeper_sits_out_without_blocking_the_queue_but_plays_its_whole_final(arena):
    sleeper, quick = arena.ready(), arena.ready("bob")
    slow = fake_result(arena.match(sleeper, quick, rated=True))
    seconds = [600 if each.version == sleeper else 1 for each in slow.entrants.all()]
    Job.objects.filter(pk=slow.job_id).update(started_at=slow.created_at, seconds=seconds)
    for _ in range(2):
        arena.match(sleeper, quick, rated=True)
    make_matches()
    assert (Job.objects.queued().count(), sleeper.entrants.count()) == (4, 3)
    Job.objects.filter(pk=slow.job_id).update(finished_at=slow.created_at - timedelta(hours=1))
    run_ladders(6)
    assert sleeper.entrants.count() > 3
    Job.objects.filter(pk=slow.job_id).update(finished_at=slow.created_at)
    season_step(arena, "close", final_matches=3, podium_share=0)
    play_until_closed(arena)
    assert arena.season.standings.get(version=sleeper).matches >= 3
