"""Running totals for the metrics. They are updated in the same transaction as the job, so they are exact."""

import math
from collections import Counter
from datetime import datetime
from typing import Final, NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from hotel_contracts.jobs import MatchReport, Report
from hotel_platform.jobs.models import Job, Measure, Tally, Worker

BUCKETS: Final = (0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 40.0, 80.0, 160.0, 320.0, 640.0, 1280.0, 3600.0, math.inf)
"""Upper bounds in seconds. Stored rows refer to them, so a bound may be added but never removed."""

# The ORM's upsert can only replace a value, not add to it.
_INCREMENT_SQL: Final = (
    "INSERT INTO jobs_tally (measure, kind, worker, label, count, seconds) VALUES (%s, %s, %s, %s, %s, %s) "
    "ON CONFLICT (measure, kind, worker, label) DO UPDATE "
    "SET count = jobs_tally.count + excluded.count, seconds = jobs_tally.seconds + excluded.seconds"
)


class _Increment(NamedTuple):
    measure: str
    kind: str
    worker: str
    label: str
    times: int = 1
    seconds: float = 0.0


def count_claim(job: Job) -> None:
    _apply([_build_timing(job.queued_at, Measure.WAIT, job)])


def count_unfinished_attempt(job: Job, outcome: str) -> None:
    _apply([_Increment(Measure.ATTEMPTS.value, job.kind, job.worker, outcome)])


def count_result(job: Job, report: Report) -> None:
    games = report.games if isinstance(report, MatchReport) else []
    faults = Counter(fault.kind.value for game in games for fault in game.faults)
    _apply(
        [
            _Increment(Measure.ATTEMPTS.value, job.kind, job.worker, "done"),
            _build_timing(job.started_at or timezone.now(), Measure.TIME, job),
            *(_Increment(Measure.FAULTS.value, job.kind, job.worker, *each) for each in faults.items()),
        ]
    )


@transaction.atomic
def merge_deleted_worker_tallies() -> None:
    """Move their totals to the worker with an empty name, because an autoscaler keeps inventing names."""
    orphaned = Tally.objects.exclude(worker="").exclude(worker__in=Worker.objects.values("name"))
    rows = list(orphaned.select_for_update().order_by("pk")[:500])
    Tally.objects.filter(pk__in=[row.pk for row in rows]).delete()
    _apply([_Increment(row.measure, row.kind, "", row.label, row.count, row.seconds) for row in rows])


def _build_timing(start: datetime, measure: Measure, job: Job) -> _Increment:
    seconds = max(0.0, (timezone.now() - start).total_seconds())
    bucket = next(bound for bound in BUCKETS if seconds <= bound)
    return _Increment(measure.value, job.kind, job.worker, str(bucket), seconds=seconds)


def _apply(increments: list[_Increment]) -> None:
    with connection.cursor() as cursor:
        # Sorted, so that two transactions cannot deadlock.
        cursor.executemany(_INCREMENT_SQL, sorted(increments))
