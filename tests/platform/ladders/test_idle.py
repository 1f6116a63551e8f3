"""A scheduler skips the ladders on which nothing has happened, and misses nothing by it."""

import time
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.bots.services.versions import bench, release
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.idle import IdleGuard
from hotel_platform.ladders.models import Ladder, Season, Standing, Wakeup
from hotel_platform.ladders.periodic import make_matches, rate_late_entries, refit_ratings
from tests.platform.ladders.deadlines import extend, in_hours, schedule
from tests.platform.ladders.helpers import call_api, create_team, run_ladders, season_step


@pytest.fixture
def rest():
    """Run one scheduler's ticks until it has nothing left to do."""
    tick = partial(make_matches, IdleGuard())
    return lambda: [tick() for _ in range(4)]


@pytest.fixture
def let_pass(monkeypatch):
    """Set the clocks this far ahead."""
    now = timezone.now

    def let_pass(seconds):
        clock = SimpleNamespace(monotonic=lambda: time.monotonic() + seconds, thread_time=lambda: 0)
        monkeypatch.setattr("hotel_platform.ladders.idle.time", clock)
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(seconds=seconds))

    let_pass(0)
    return let_pass


def get_entered(arena):
    return set(Version.objects.filter(entries__season=arena.season, bot__house=""))


def settle(arena):
    run_ladders(4)
    Standing.objects.update(matches=200)


@pytest.mark.parametrize("state", ["settled", "paused", "without workers"])
def test_an_idle_tick_takes_a_few_queries_and_reads_no_table_that_grows_with_the_ladder(arena, rest, state):
    arena.ready()
    if state == "settled":
        settle(arena)
    elif state == "paused":
        season_step(arena, "pause")
    rest()
    refit_ratings()
    rest()
    with CaptureQueriesContext(connection) as queries:
        rest()
        refit_ratings()
        rate_late_entries()
    assert len(queries) == 4 * 5 + 2
    growing = ["bots_", "teams_", "ladders_entry", "ladders_place", "ladders_standing", "matches_entrant"]
    assert [name for name in growing if any(name in query["sql"] for query in queries)] == []


def test_what_authors_and_organisers_do_wakes_a_resting_ladder(arena, rest):
    season_step(arena, "pause")
    waiting = arena.upload()
    rest()
    arena.worker.run(waiting.job_id)
    rest()
    assert get_entered(arena) == {waiting}
    second, rival = arena.ready(mark="2"), arena.ready("bob")
    rest()
    arena.upload()  # The first content again, which needs no build.
    rest()
    assert get_entered(arena) == {waiting, rival}
    bench(second.pk, "For review.")
    arena.upload(mark="2")
    rest()
    assert get_entered(arena) == {rival}
    release(second, by=arena.user("organiser"))
    rest()
    assert get_entered(arena) == {second, rival}
    season_step(arena, "resume")
    rest()
    assert Job.objects.queued().count() == 2


def test_a_team_that_loses_its_last_member_leaves_a_resting_ladder(arena, rest):
    team, version = create_team(arena, "Owls", "ann"), arena.ready()
    version.bot.team_id = team
    version.bot.save()
    rest()
    call_api(arena, "ann", "post", f"teams/{team}/leave")
    rest()
    assert get_entered(arena) == set()


def test_a_claim_or_a_new_worker_refills_the_queue(arena, rest):
    rest()
    arena.worker.claim(Job.objects.queued().first().pk)
    rest()
    assert Job.objects.queued().count() == 2
    arena.worker.hello("python", slots=5)
    rest()
    assert Job.objects.queued().count() == 5


def test_a_settled_ladder_wakes_for_its_next_match(arena, rest, let_pass):
    settle(arena)
    Season.objects.update(matched_at=timezone.now() - timedelta(seconds=3590))
    rest()
    assert not Job.objects.queued().exists()
    let_pass(11)
    rest()
    assert Job.objects.queued().count() == 1


def test_a_schedule_and_an_extension_are_kept_on_time(arena, rest, let_pass):
    arena.ready()
    schedule(arena, deadline=in_hours(10 / 3600), final_starts_at=in_hours(20 / 3600))
    extend(arena, 30 / 3600, user="ann")
    rest()
    for seconds, phase in ((11, "frozen"), (21, "final")):
        let_pass(seconds)
        rest()
        assert arena.season.phase == phase
    assert not arena.season.final_contest.matches.exists()
    let_pass(31)
    rest()
    assert arena.season.final_contest.matches.exists()


def test_a_change_that_leaves_no_sign_is_noticed_within_a_minute(arena, let_pass, rest):
    arena.ready()
    rest()
    Ladder.objects.update(by_invitation=True)
    rest()
    assert get_entered(arena)
    let_pass(61)
    rest()
    assert (get_entered(arena), Wakeup.objects.count()) == (set(), 0)
