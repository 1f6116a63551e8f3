"""Keeping a ladder's queue short and full."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from random import Random

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from hotel_platform.jobs.models import UNFINISHED, Job, JobQuerySet, Worker
from hotel_platform.jobs.services import cancel
from hotel_platform.ladders.models import Entry, Season
from hotel_platform.ladders.services import lock_season
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import create_match
from hotel_scoring.matchmaking import Candidate, choose_tables, pace
from hotel_workers.jobs import queue_for

# Tables made in one transaction, so that a large fleet's queue is filled without a long lock.
_BATCH = 50


def fill_queue(season: Season, rng: Random) -> None:
    """Queue matches until every worker slot has one waiting, or HOTEL_LADDER_QUEUE do."""
    workers = list(Worker.objects.live())
    _cancel_unplayable(season, workers)
    bound = max(settings.HOTEL_LADDER_QUEUE, sum(worker.slots for worker in workers))
    room = min(bound - _queued(season).count(), _BATCH)
    if room <= 0:
        return
    entries = season.entries.filter(version__benched_at=None).select_related("version__bot")
    if workers:
        # One worker plays the whole table, so it must have every runtime there.
        entries = entries.filter(version__language__in=["", *rng.choice(workers).runtimes])
    versions = {entry.version_id: entry.version for entry in entries}
    now = timezone.now()
    candidates = _candidates(season, list(entries), now)
    if pause := pace(candidates):
        due = season.matched_at is None or (now - season.matched_at).total_seconds() >= pause
        room = 1 if due else 0
    tables = choose_tables(candidates, season.ladder.seats, room, rng)
    if not tables:
        return
    with transaction.atomic():
        if lock_season(season).matched_at != season.matched_at:
            return  # Another scheduler was quicker.
        ladder = season.ladder
        for table in tables:
            players = [versions[version_id] for version_id in table]
            create_match(
                players,
                ruleset=ladder.ruleset,
                deals=ladder.deals,
                contest=season.contest,
                limits=ladder.limits,
            )
        season.entries.filter(version__in={each for table in tables for each in table}).update(
            waiting_since=now
        )
        season.matched_at = now
        season.save(update_fields=["matched_at"])


def _queued(season: Season) -> JobQuerySet:
    return Job.objects.queued().filter(match__contest=season.contest_id)


def _cancel_unplayable(season: Season, workers: Sequence[Worker]) -> None:
    """Matches that need a runtime which has left with its worker would otherwise fill the queue for good."""
    if not workers:
        return
    offered = [set(queue_for("match", worker.runtimes).split(".")) for worker in workers]
    stuck = [
        job.pk for job in _queued(season) if not any(set(job.queue.split(".")) <= has for has in offered)
    ]
    if stuck:
        cancel(Job.objects.queued().filter(pk__in=stuck))


def _candidates(season: Season, entries: Sequence[Entry], now: datetime) -> list[Candidate]:
    standings = {standing.version_id: standing for standing in season.standings.filter(rank__isnull=False)}
    booked = Entrant.objects.filter(match__contest=season.contest_id, match__job__state__in=UNFINISHED)
    pending = Counter(booked.values_list("version", flat=True))
    candidates = []
    for entry in entries:
        candidate = Candidate(
            id=entry.version_id,
            owner=entry.version.bot.owner_id,
            pending=pending[entry.version_id],
            waited=(now - entry.waiting_since).total_seconds(),
        )
        if known := standings.get(entry.version_id):
            candidate = replace(candidate, rating=known.rating, margin=known.margin, matches=known.matches)
        candidates.append(candidate)
    return candidates
