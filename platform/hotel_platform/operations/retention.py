"""Pruning old logs and replays. Results stay, and so does everything of a tournament."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import takewhile
from typing import Final

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from django.utils import timezone

from hotel_contracts.limits import MIB
from hotel_platform.matches.models import Game, Match, SeatRecord
from hotel_platform.operations.models import Prunable

_BATCH: Final = 10
"""Matches to a transaction: on SQLite, every other writer waits for it."""
_RUN_SECONDS: Final = 5.0


def note_prunable(match: Match) -> None:
    """Call it once the match's games are stored."""
    if match.contest is None or match.contest.kind != "tournament":
        logs = SeatRecord.objects.filter(game__match=match)
        Prunable.objects.create(match=match, **logs.aggregate(log_bytes=Sum(Length("data"), default=0)))


def prune() -> None:
    """Work for a few seconds at most. The next run goes on from there."""
    deadline = time.monotonic() + _RUN_SECONDS
    for drop, matches in _batches():
        drop(matches)
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)


def _batches() -> Iterator[tuple[Callable[[list[int]], None], list[int]]]:
    with_logs = Prunable.objects.filter(log_bytes__gt=0)
    while old := _older_than(settings.HOTEL_KEEP_LOGS_DAYS, with_logs):
        yield _drop_logs, old
    while surplus := _over_budget(settings.HOTEL_KEEP_LOGS_MIB * MIB, with_logs):
        yield _drop_logs, surplus
    while old := _older_than(settings.HOTEL_KEEP_REPLAYS_DAYS, Prunable.objects.all()):
        yield _drop_replays, old


def _older_than(days: float, rows: QuerySet[Prunable]) -> list[int]:
    if not days:
        return []
    cutoff = timezone.now() - timedelta(days=days)
    oldest = rows.order_by("pk").values_list("match", "match__job__finished_at")[:_BATCH]
    return [match for match, _ in takewhile(lambda row: row[1] and row[1] < cutoff, oldest)]


def _over_budget(budget: int, rows: QuerySet[Prunable]) -> list[int]:
    excess = rows.aggregate(total=Sum("log_bytes", default=0))["total"] - budget if budget else 0
    surplus = []
    for match, size in rows.order_by("pk").values_list("match", "log_bytes")[:_BATCH]:
        if excess > 0:
            surplus.append(match)
        excess -= size
    return surplus


@transaction.atomic
def _drop_logs(matches: list[int]) -> None:
    Prunable.objects.filter(match__in=matches).update(log_bytes=0)
    SeatRecord.objects.filter(game__match__in=matches).delete()


@transaction.atomic
def _drop_replays(matches: list[int]) -> None:
    _drop_logs(matches)
    Game.objects.filter(match__in=matches).update(decisions=b"")
    Prunable.objects.filter(match__in=matches).delete()
