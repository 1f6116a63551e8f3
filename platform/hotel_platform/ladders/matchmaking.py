"""Keeping a ladder's queue short and full."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from random import Random

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from hotel_contracts.jobs import queue_for
from hotel_platform.jobs.models import UNFINISHED, Job, Worker
from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.models import Entry, Season
from hotel_platform.ladders.services import call_off, queued_jobs
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import create_match
from hotel_scoring.matchmaking import Candidate, choose_tables, pace

# Tables made in one transaction, so that a large fleet's queue is filled without a long lock.
_BATCH = 50


def fill_queue(season: Season, rng: Random) -> None:
    room = free_places(season)
    if room <= 0:
        return
    entries, now = playable_entries(season, rng), timezone.now()
    candidates = _candidates(season, entries, now)
    if pause := pace(candidates):
        due = season.matched_at is None or (now - season.matched_at).total_seconds() >= pause
        room = 1 if due else 0
    schedule_matches(season, choose_tables(candidates, season.ladder.seats, room, rng), entries)


def free_places(season: Season) -> int:
    """How many more matches to queue: until every worker slot has one waiting, or HOTEL_LADDER_QUEUE do."""
    workers = list(Worker.objects.live())
    _cancel_unplayable(season, workers)
    bound: int = max(settings.HOTEL_LADDER_QUEUE, sum(worker.slots for worker in workers))
    return min(bound - queued_jobs(season).count(), _BATCH)


def playable_entries(season: Season, rng: Random) -> list[Entry]:
    entries = season.entries.filter(version__benched_at=None)
    if workers := list(Worker.objects.live()):
        # One worker plays the whole table, so it must have every runtime there.
        entries = entries.filter(version__language__in=["", *rng.choice(workers).runtimes])
    with_team = entries.select_related("version__bot__team")
    return list(with_team.prefetch_related("version__bot__team__memberships"))


def schedule_matches(season: Season, tables: Sequence[Sequence[int]], entries: Sequence[Entry]) -> None:
    """Queue a match for each table, unless another scheduler or an organiser has been quicker."""
    if not tables:
        return
    versions = {entry.version_id: entry.version for entry in entries}
    with transaction.atomic():
        fresh = lock_ladder(season.ladder_id)
        if _premises(fresh) != _premises(season):
            return
        ladder = fresh.ladder
        for table in tables:
            create_match(
                [versions[version_id] for version_id in table],
                ruleset=ladder.ruleset,
                deals=ladder.deals,
                contest=fresh.playing_contest,
                limits=ladder.match_limits,
            )
        season.matched_at = timezone.now()
        seated = {each for table in tables for each in table}
        season.entries.filter(version__in=seated).update(waiting_since=season.matched_at)
        season.save(update_fields=["matched_at"])


def _premises(season: Season) -> tuple[object, ...]:
    return season.pk, season.matched_at, season.phase, season.is_paused, season.ladder.seats


def _cancel_unplayable(season: Season, workers: Sequence[Worker]) -> None:
    """Matches that need a runtime which has left with its worker would otherwise fill the queue for good."""
    if not workers:
        return
    offered = [set(queue_for("match", worker.runtimes).split(".")) for worker in workers]
    stuck = [
        job.pk for job in queued_jobs(season) if not any(set(job.queue.split(".")) <= has for has in offered)
    ]
    call_off(Job.objects.filter(pk__in=stuck))


def _candidates(season: Season, entries: Sequence[Entry], now: datetime) -> list[Candidate]:
    # Unranked ones too: a version that comes back is not new, and gets no newcomer's priority.
    entered = season.standings.filter(version__in=season.entries.values("version"))
    standings = {standing.version_id: standing for standing in entered}
    booked = Entrant.objects.filter(match__contest=season.contest_id, match__job__state__in=UNFINISHED)
    pending = Counter(booked.values_list("version", flat=True))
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
            candidate = replace(candidate, rating=known.rating, margin=known.margin, matches=known.matches)
        candidates.append(candidate)
    return candidates
