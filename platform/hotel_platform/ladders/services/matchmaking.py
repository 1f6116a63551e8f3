"""Filling a ladder's queue with matches, both during the season and in its final run."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from hotel_contracts.jobs import get_queue_name
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobState, Worker
from hotel_platform.ladders.models import Entry, PodiumTable, Season, SeasonPhase
from hotel_platform.ladders.selectors.ladders import get_queued_jobs, lock_ladder
from hotel_platform.ladders.selectors.podium import get_waiting_tables
from hotel_platform.ladders.selectors.record import get_final_delays
from hotel_platform.ladders.selectors.results import count_final_matches
from hotel_platform.ladders.selectors.slow_owners import get_resting_owners
from hotel_platform.ladders.services.places import cancel_queued_jobs, update_entries
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import create_match
from hotel_scoring.matchmaking import Candidate, choose_tables, get_pause_seconds

# The tables are created in one transaction, so this keeps the lock short even with many workers.
_MAX_TABLES_PER_TICK = 50


def fill_queue(season: Season, rng: Random) -> float:
    """Queue the matches that are due. Return the seconds until the next is due, if nothing else changes."""
    workers, resting = list(Worker.objects.live()), set[str]()
    if season.phase != SeasonPhase.FINAL:
        resting = get_resting_owners(season, sum(worker.slots for worker in workers))
    capacity, wait = _get_queue_capacity(season, workers, resting), math.inf
    if capacity <= 0 or (season.phase == SeasonPhase.FINAL and get_final_delays(season)):
        return wait
    pools = _get_playable_entries(season, workers, resting, rng)
    for entries in pools:
        drawn: list[PodiumTable] = []
        if season.phase != SeasonPhase.FINAL:
            tables, pause = _choose_regular_tables(season, entries, capacity, rng)
            wait = min(wait, pause)
        elif not (tables := _choose_final_tables(season, entries, capacity, rng)):
            drawn = _choose_podium_tables(season, entries, pools, rng)[:capacity]
            tables = [table.versions for table in drawn]
        if tables:
            schedule_matches(season, tables, entries, drawn)
            return 0.0
    return wait


def schedule_matches(
    season: Season,
    tables: Sequence[Sequence[int]],
    entries: Sequence[Entry],
    drawn: Sequence[PodiumTable] = (),
) -> None:
    """Queue a match for each table, unless another scheduler or an organiser changed the season first.

    In a podium run, `drawn` has the row of each table.
    """
    versions = {entry.version_id: entry.version for entry in entries}
    with transaction.atomic():
        current = lock_ladder(season.ladder_id)
        if _get_scheduling_state(current) != _get_scheduling_state(season):
            return
        if current.phase == SeasonPhase.FINAL and get_final_delays(current):
            return
        if current.final_contest and not current.final_contest.matches.exists():
            update_entries(current)  # What the run waited for may have replaced an entry a moment ago.
        seated, game = {each for table in tables for each in table}, current.game
        if current.entries.filter(version__in=seated).count() < len(seated):
            return
        matches = [
            create_match(
                [versions[version_id] for version_id in table],
                ruleset=game.ruleset,
                deals=game.deals,
                contest=current.playing_contest,
                limits=game.limits,
                category=Category.FINAL if current.phase == SeasonPhase.FINAL else Category.LADDER,
            )
            for table in tables
        ]
        for row, match in zip(drawn, matches, strict=False):
            row.match = match
        PodiumTable.objects.bulk_update(drawn, ["match", "versions"])
        season.matched_at = timezone.now()
        season.entries.filter(version__in=seated).update(waiting_since=season.matched_at)
        season.save(update_fields=["matched_at"])


def _get_queue_capacity(season: Season, workers: Sequence[Worker], resting: set[str]) -> int:
    """Return how many matches to add. The queue holds one per worker slot, or at least HOTEL_LADDER_QUEUE."""
    _cancel_unplayable(season, workers)
    limit: int = max(settings.HOTEL_LADDER_QUEUE, sum(worker.slots for worker in workers))
    # A resting owner's matches wait at the back of the queue, and must not keep the others' out of it.
    queued = sum(map(resting.isdisjoint, get_queued_jobs(season).values_list("owners", flat=True)))
    return min(limit - queued, _MAX_TABLES_PER_TICK)


def _get_playable_entries(
    season: Season, workers: Sequence[Worker], resting: set[str], rng: Random
) -> list[list[Entry]]:
    """One worker plays a whole match, so return the entries for each kind of worker, in random order."""
    rows = season.entries.filter(version__benched_at=None).select_related("version__bot__team")
    rows = rows.prefetch_related("version__bot__team__memberships")
    entries = [entry for entry in rows if entry.version.bot.queue_owner not in resting]
    kinds = dict.fromkeys(frozenset(worker.runtimes) for worker in rng.sample(workers, len(workers)))
    return [[entry for entry in entries if kind.issuperset(entry.version.runtimes)] for kind in kinds] or [
        entries
    ]


def _get_scheduling_state(season: Season) -> tuple[object, ...]:
    return (
        season.pk,
        season.matched_at,
        season.phase,
        season.podium_round,
        season.is_paused,
        season.ladder.seats,
    )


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
) -> tuple[Sequence[Sequence[int]], float]:
    """Return the tables, and the seconds until a settled ladder's next match is due."""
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
        if season.matched_at and (wait := pause - (now - season.matched_at).total_seconds()) > 0:
            return [], wait
        count = 1
    return choose_tables(candidates, season.ladder.seats, count, rng), math.inf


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
        table = fill_table(order, people, season.game.seats)
        if table is None or match_counts[order[0]] >= (season.final_matches or 0):
            break
        tables.append(table)
        match_counts.update(table)
    return tables


def _choose_podium_tables(
    season: Season, entries: Sequence[Entry], pools: Sequence[Sequence[Entry]], rng: Random
) -> list[PodiumTable]:
    """Return the round's waiting tables that a worker for these entries can play.

    Where no one worker has all the runtimes of a table, others replace the versions that this one cannot run.
    """
    own, by_pool = (
        {each.version_id for each in entries},
        [{each.version_id for each in pool} for pool in pools],
    )
    people, playable = season.sealed_entries.on_time().people_by_version(), set[int]().union(*by_pool)
    chosen = []
    for table in get_waiting_tables(season):
        if playable.issuperset(table.versions) and not any(
            pool.issuperset(table.versions) for pool in by_pool
        ):
            others = rng.sample(spare := sorted(own.difference(table.versions)), len(spare))
            staying = [version for version in table.versions if version in own]
            table.versions = fill_table(staying + others, people, season.game.seats) or table.versions
        if own.issuperset(table.versions):
            chosen.append(table)
    return chosen


def fill_table(order: Iterable[int], people: Mapping[int, set[int]], seats: int) -> list[int] | None:
    """Seat the first versions that share no author, or return None if there are too few."""
    table, seated = list[int](), set[int]()
    for version in order:
        if seated.isdisjoint(people[version]):
            table.append(version)
            seated |= people[version]
        if len(table) == seats:
            return table
    return None
