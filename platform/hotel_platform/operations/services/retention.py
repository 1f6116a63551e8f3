"""Deleting old logs and replays. Results are kept, and so is all of a tournament's data."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import takewhile
from typing import Final

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from hotel_contracts.limits import MIB
from hotel_platform.matches.models import Game, SeatRecord
from hotel_platform.operations.models import Prunable

_BATCH_SIZE: Final = 10
"""Matches per transaction. It is small because on SQLite every other writer waits for the transaction."""
_RUN_SECONDS: Final = 5.0


def prune_old_data() -> None:
    """Delete for a few seconds at most. The next run continues where this one stopped."""
    deadline = time.monotonic() + _RUN_SECONDS
    for delete, matches in _iter_batches():
        delete(matches)
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)


def _iter_batches() -> Iterator[tuple[Callable[[list[int]], None], list[int]]]:
    with_logs = Prunable.objects.filter(log_bytes__gt=0)
    while old := _find_older_than(settings.HOTEL_KEEP_LOGS_DAYS, with_logs):
        yield _delete_logs, old
    while surplus := _find_over_budget(settings.HOTEL_KEEP_LOGS_MIB * MIB, with_logs):
        yield _delete_logs, surplus
    # A season's archive needs the replays of its final run and of its late entries.
    unarchived = Prunable.objects.filter(match__contest__final_of=None, match__contest__late_entry=None)
    # Luck is measured from the replays.
    measured = unarchived.filter(match__is_awaiting_luck=False)
    while old := _find_older_than(settings.HOTEL_KEEP_REPLAYS_DAYS, measured):
        yield _delete_replays, old


def _find_older_than(days: float, rows: QuerySet[Prunable]) -> list[int]:
    if not days:
        return []
    cutoff = timezone.now() - timedelta(days=days)
    oldest = rows.order_by("pk").values_list("match", "match__job__finished_at")[:_BATCH_SIZE]
    return [match for match, _ in takewhile(lambda row: row[1] and row[1] < cutoff, oldest)]


def _find_over_budget(budget: int, rows: QuerySet[Prunable]) -> list[int]:
    excess = rows.aggregate(total=Sum("log_bytes", default=0))["total"] - budget if budget else 0
    surplus = []
    for match, size in rows.order_by("pk").values_list("match", "log_bytes")[:_BATCH_SIZE]:
        if excess > 0:
            surplus.append(match)
        excess -= size
    return surplus


@transaction.atomic
def _delete_logs(matches: list[int]) -> None:
    Prunable.objects.filter(match__in=matches).update(log_bytes=0)
    SeatRecord.objects.filter(game__match__in=matches).delete()


@transaction.atomic
def _delete_replays(matches: list[int]) -> None:
    _delete_logs(matches)
    Game.objects.filter(match__in=matches).update(decisions=b"")
    Prunable.objects.filter(match__in=matches).delete()
