"""What one match of four seats and eight deals costs each part."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import psutil
from django.conf import settings
from django.db import connection
from django.utils import timezone

from benchmarks.load.arena import MeteredArena, Usage, cpu_seconds
from benchmarks.load.bots import make_matches
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import Job, JobState, Worker
from hotel_platform.ladders import periodic
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services.places import cancel_queued_jobs
from hotel_platform.ladders.services.ratings import refit_season
from hotel_platform.matches.compression import decompress_seat_log
from hotel_platform.matches.models import Entrant, Match, SeatRecord
from tests.platform.waiting import wait_until

_IDLE_SECONDS = 15
_BOOKINGS = 30
_LOGS = "SELECT pg_total_relation_size('matches_seatrecord')"
_EVERYTHING = "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables"


@dataclass(frozen=True)
class MatchCost:
    web: Usage
    worker_cpu: float
    clock_seconds: float
    """The CPU time that its bots were allowed."""


@dataclass(frozen=True)
class Stored:
    """Bytes on disk, with indexes."""

    logs: float
    rest: float

    def each_since(self, before: "Stored", matches: int) -> "Stored":
        return Stored((self.logs - before.logs) / matches, (self.rest - before.rest) / matches)


@dataclass(frozen=True)
class SchedulerCost:
    idle: Usage
    """For each second."""
    scheduling: Usage
    refit: Usage
    """For each match of the season."""


def measure_match(arena: MeteredArena, versions: Sequence[Version], samples: int) -> MatchCost:
    """A real worker plays them, in sandboxes. The first few warm the processes up."""
    with arena.running("worker") as worker:
        _play_matches(arena, make_matches(versions[:4], 2))
        worker.suspend()
        try:
            matches = make_matches(versions[:4], samples)
            web, own = arena.use(arena.web), cpu_seconds(worker)
        finally:
            worker.resume()
        _play_matches(arena, matches)
        web, own = (arena.use(arena.web) - web) / samples, (cpu_seconds(worker) - own) / samples
    assert not Entrant.objects.filter(faults__gt=0).exists()
    print(f"One match, as the mean of {samples}\n  worker     {own:.1f} s of CPU\n  web        {web}")
    records = SeatRecord.objects.filter(game__match__in=matches)
    decisions = [len(decompress_seat_log(record.data).log.thoughts) for record in records]
    limits = settings.HOTEL_LIMITS
    clock = sum(limits.game_seconds + count * limits.decision_seconds for count in decisions) / samples
    print(f"  its bots were allowed {clock:.0f} s of CPU")
    return MatchCost(web, own, clock)


def _play_matches(arena: MeteredArena, matches: Sequence[Match]) -> None:
    for match in matches:
        state = f"SELECT state FROM jobs_job WHERE id = {match.job_id}"
        wait_until(lambda state=state: arena.value(state) == JobState.DONE, 600)


def stored(arena: MeteredArena) -> Stored:
    logs = arena.value(_LOGS)
    return Stored(logs, arena.value(_EVERYTHING) - logs)


def measure_scheduler(arena: MeteredArena, versions: Sequence[Version], season_size: int) -> SchedulerCost:
    started = timezone.now()
    with arena.running("scheduler") as scheduler:
        time.sleep(8)
        before = arena.use(scheduler)
        time.sleep(_IDLE_SECONDS)
        idle = (arena.use(scheduler) - before) / _IDLE_SECONDS

    def schedule_one() -> None:
        # As if unsettled, and with one place free: a busy ladder schedules a match at a time.
        Season.objects.update(matched_at=None)
        periodic.make_matches()
        cancel_queued_jobs(
            Job.objects.filter(pk=Job.objects.filter(queued_at__gt=started).queued().latest("pk").pk)
        )

    Worker.objects.all().delete()
    Season.objects.update(is_paused=False)
    scheduling = _measure_usage(arena, schedule_one, _BOOKINGS) / _BOOKINGS
    _lengthen_season(versions, season_size)
    fit = _measure_usage(arena, lambda: refit_season(Season.objects.get()), 2) / 2
    print(f"\nThe scheduler\n  each second, idle   {idle}\n  scheduling a match     {scheduling}")
    print(f"  refitting {Match.objects.done().count():,} matches   {fit}")
    return SchedulerCost(idle, scheduling, fit / Match.objects.done().count())


def _measure_usage(arena: MeteredArena, work: Callable[[], None], times: int) -> Usage:
    work()
    before = arena.use(psutil.Process())
    for _ in range(times):
        work()
    return arena.use(psutil.Process()) - before


def _lengthen_season(versions: Sequence[Version], size: int) -> None:
    """With copies of the results so far, at other tables. A refit reads no game, so they have none."""
    played, rng = list(Match.objects.done().prefetch_related("entrants")), Random(0)
    models = rng.choices(played, k=max(0, size - len(played)))
    jobs = Job.objects.bulk_create(Job(kind="match", state=JobState.DONE) for _ in models)
    copies = Match.objects.bulk_create(
        Match(job=job, contest_id=model.contest_id, ruleset_id=model.ruleset_id, seats=4, secret_seeds=[])
        for job, model in zip(jobs, models, strict=True)
    )
    scored = ("position", "rank", "points", "games", "mean_place", "deal_points")
    entrants = [
        Entrant(match=copy, version=version, **{name: getattr(entrant, name) for name in scored})
        for copy, model in zip(copies, models, strict=True)
        for version, entrant in zip(rng.sample(versions, 4), model.entrants.all(), strict=True)
    ]
    Entrant.objects.bulk_create(entrants, batch_size=2000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
