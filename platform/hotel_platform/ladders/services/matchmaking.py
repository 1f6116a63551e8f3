"""Filling a ladder's queue with matches, both during the season and in its final run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from hotel_contracts.jobs import get_queue_name
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobState, Worker
from hotel_platform.ladders.models import Entry, Season, SeasonPhase
from hotel_platform.ladders.selectors.ladders import get_queued_jobs, lock_ladder
from hotel_platform.ladders.selectors.record import get_final_delays
from hotel_platform.ladders.selectors.results import count_final_matches
from hotel_platform.ladders.services.places import cancel_queued_jobs
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import create_match
from hotel_scoring.matchmaking import Candidate, choose_tables, get_pause_seconds

# The tables are created in one transaction, so this keeps the lock short even with many workers.
_MAX_TABLES_PER_TICK = 50


def fill_queue(season: Season, rng: Random) -> None:
    capacity = _get_queue_capacity(season)
    if capacity <= 0 or (season.phase == SeasonPhase.FINAL and get_final_delays(season)):
        return
    entries = _get_playable_entries(season, rng)
    choose = _choose_final_tables if season.phase == SeasonPhase.FINAL else _choose_regular_tables
    schedule_matches(season, choose(season, entries, capacity, rng), entries)


def schedule_matches(season: Season, tables: Sequence[Sequence[int]], entries: Sequence[Entry]) -> None:
    """Queue a match for each table, unless another scheduler or an organiser changed the season first."""
    if not tables:
        return
    versions = {entry.version_id: entry.version for entry in entries}
    with transaction.atomic():
        current = lock_ladder(season.ladder_id)
        if _get_scheduling_state(current) != _get_scheduling_state(season):
            return
        if current.phase == SeasonPhase.FINAL and get_final_delays(current):
            return
        seated, game = {each for table in tables for each in table}, current.game
        if current.entries.filter(version__in=seated).count() < len(seated):
            return
        for table in tables:
            create_match(
                [versions[version_id] for version_id in table],
                ruleset=game.ruleset,
                deals=game.deals,
                contest=current.playing_contest,
                limits=game.limits,
                category=Category.FINAL if current.phase == SeasonPhase.FINAL else Category.LADDER,
            )
        season.matched_at = timezone.now()
        season.entries.filter(version__in=seated).update(waiting_since=season.matched_at)
        season.save(update_fields=["matched_at"])


def _get_queue_capacity(season: Season) -> int:
    """Return how many matches to add. The queue holds one per worker slot, or at least HOTEL_LADDER_QUEUE."""
    workers = list(Worker.objects.live())
    _cancel_unplayable(season, workers)
    limit: int = max(settings.HOTEL_LADDER_QUEUE, sum(worker.slots for worker in workers))
    return min(limit - get_queued_jobs(season).count(), _MAX_TABLES_PER_TICK)


def _get_playable_entries(season: Season, rng: Random) -> list[Entry]:
    entries = season.entries.filter(version__benched_at=None)
    if workers := list(Worker.objects.live()):
        # One worker plays the whole match, so it must have every entrant's runtime.
        entries = entries.filter(version__language__in=["", *rng.choice(workers).runtimes])
    with_team = entries.select_related("version__bot__team")
    return list(with_team.prefetch_related("version__bot__team__memberships"))


def _get_scheduling_state(season: Season) -> tuple[object, ...]:
    return season.pk, season.matched_at, season.phase, season.is_paused, season.ladder.seats


def _cancel_unplayable(season: Season, workers: Sequence[Worker]) -> None:
    """Cancel matches that need a runtime which no live worker has. They would fill the queue forever."""
    if not workers:
        return
    offered = [set(get_queue_name("match", worker.runtimes).split(".")) for worker in workers]
    jobs = get_queued_jobs(season)
    stuck = [job.pk for job in jobs if not any(set(job.queue.split(".")) <= parts for parts in offered)]
    cancel_queued_jobs(Job.objects.filter(pk__in=stuck))


def _choose_regular_tables(
    season: Season, entries: Sequence[Entry], count: int, rng: Random
) -> Sequence[Sequence[int]]:
    now = timezone.now()
    # Include unranked standings, so that a returning version does not get a newcomer's priority.
    entered = season.standings.filter(version__in=season.entries.values("version"))
    standings = {standing.version_id: standing for standing in entered}
    unfinished = Entrant.objects.filter(match__contest=season.contest_id, match__job__state__in=UNFINISHED)
    pending = Counter(unfinished.values_list("version", flat=True))
    candidates = []
    for entry in entries:
        bot = entry.version.bot
        candidate = Candidate(
            id=entry.version_id,
            owner=("team", bot.team_id) if bot.team_id else bot.owner_id,
            people=bot.people,
            pending=pending[entry.version_id],
            waited=(now - entry.waiting_since).total_seconds(),
        )
        if known := standings.get(entry.version_id):
            candidate = replace(
                candidate, rating=known.rating, margin=known.margin, matches=known.matches, rank=known.rank
            )
        candidates.append(candidate)
    if pause := get_pause_seconds(candidates):
        due = season.matched_at is None or (now - season.matched_at).total_seconds() >= pause
        count = 1 if due else 0
    return choose_tables(candidates, season.ladder.seats, count, rng)


def _choose_final_tables(
    season: Season, entries: Sequence[Entry], count: int, rng: Random
) -> Sequence[Sequence[int]]:
    """Seat the versions with the fewest matches first, breaking ties at random, until all have enough.

    A match that is void, cancelled or abandoned does not count, so it is replaced.
    """
    sealed = season.sealed_entries.on_time().people_by_version()
    people = {entry.version_id: sealed[entry.version_id] for entry in entries}
    match_counts, tables = count_final_matches(season, JobState.DONE, *UNFINISHED), list[list[int]]()
    while len(tables) < count:
        order = sorted(people, key=lambda version: (match_counts[version], rng.random()))
        table, seated = list[int](), set[int]()
        for version in order:
            if len(table) < season.ladder.seats and seated.isdisjoint(people[version]):
                table.append(version)
                seated |= people[version]
        if len(table) < season.ladder.seats or match_counts[order[0]] >= (season.final_matches or 0):
            break
        tables.append(table)
        match_counts.update(table)
    return tables
