"""The life of a job: queued, running, and then done, abandoned or cancelled.

Every change is one conditional update, so that of two rivals exactly one succeeds, on any database.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Final, Literal

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from hotel_platform.core.errors import ConflictError
from hotel_platform.core.text import storable
from hotel_platform.jobs.broker import announce
from hotel_platform.jobs.models import UNFINISHED, Job, JobQuerySet, JobState, WorkerToken
from hotel_platform.jobs.work import work_of
from hotel_workers.jobs import GiveUp, Order, Report, queue_for

log = logging.getLogger(__name__)

MAX_FAILURES: Final = 5


class LeaseLostError(ConflictError):
    def __init__(self) -> None:
        super().__init__("This attempt does not hold the job's lease.")


@dataclass(frozen=True)
class Attempt:
    """What a worker says that it holds."""

    job_id: int
    number: int
    token: WorkerToken

    def _own(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job_id, attempt=self.number, token=self.token)

    def job(self) -> Job:
        job = self._own().leased().first()
        if job is None:
            raise LeaseLostError
        return job

    def update(self, **changes: object) -> None:
        if not self._own().leased().update(**changes):
            raise LeaseLostError

    def has_reported(self) -> bool:
        return self._own().filter(state=JobState.DONE).exists()


def enqueue(kind: Literal["build", "match", "review"], runtimes: Iterable[str]) -> Job:
    """Call it in the transaction that makes the job's subject. Workers hear of it after the commit."""
    job = Job.objects.create(kind=kind, queue=queue_for(kind, runtimes))
    transaction.on_commit(partial(announce, job))
    return job


def claim(job_id: int, token: WorkerToken, worker: str) -> Order:
    with transaction.atomic():
        won = (
            Job.objects.queued()
            .filter(pk=job_id)
            .update(
                state=JobState.RUNNING,
                attempt=F("attempt") + 1,
                token=token,
                worker=storable(worker, 200),
                started_at=timezone.now(),
                lease_ends_at=_lease_end(),
            )
        )
        if not won:
            raise ConflictError("This job is not waiting for a worker.")
        job = Job.objects.get(pk=job_id)
    return work_of(job).order()


def heartbeat(attempt: Attempt, games_done: int) -> None:
    attempt.update(lease_ends_at=_lease_end(), games_done=min(max(games_done, 0), 1_000_000))


def accept_program(attempt: Attempt, path: Path) -> None:
    store = work_of(attempt.job()).check_program(path)
    with transaction.atomic():
        attempt.update(lease_ends_at=_lease_end())
        store()


def accept_report(attempt: Attempt, report: Report) -> None:
    """Store the job's one result. A repeat changes nothing and succeeds."""
    try:
        store = work_of(attempt.job()).check(report)
        with transaction.atomic():
            attempt.update(state=JobState.DONE, finished_at=timezone.now(), lease_ends_at=None)
            store()
    except LeaseLostError:
        if not attempt.has_reported():
            raise


def give_up(attempt: Attempt, message: GiveUp) -> None:
    if not _end_attempt(Job.objects.leased(), attempt.job(), message.reason, failed=not message.stopping):
        raise LeaseLostError


def requeue_expired() -> None:
    for job in list(Job.objects.expired()):
        _end_attempt(Job.objects.expired(), job, f"The worker {job.worker} fell silent.", failed=True)


def release_leases(token: WorkerToken) -> None:
    """Queue again what a token holds. That is nobody's failure."""
    for job in list(Job.objects.running().filter(token=token)):
        _end_attempt(Job.objects.running(), job, "", failed=False)


def cancel(jobs: JobQuerySet) -> int:
    """Stop those that are unfinished, and say how many. A worker hears of it at its next call."""
    unfinished = jobs.filter(state__in=UNFINISHED)
    return unfinished.update(state=JobState.CANCELLED, finished_at=timezone.now(), lease_ends_at=None)


def retry(job: Job) -> bool:
    """Give an abandoned job a fresh set of attempts."""
    return _requeue(
        Job.objects.filter(pk=job.pk, state=JobState.ABANDONED), job, failures=0, finished_at=None
    )


@transaction.atomic
def _end_attempt(among: JobQuerySet, job: Job, reason: str, *, failed: bool) -> bool:
    """False if the attempt has meanwhile left `among`."""
    same = among.filter(pk=job.pk, attempt=job.attempt)
    if not failed:
        return _requeue(same, job)
    failure = {"failures": job.failures + 1, "last_error": storable(reason, 4000)}
    if job.failures + 1 < MAX_FAILURES:
        return _requeue(same, job, **failure)
    if not same.update(state=JobState.ABANDONED, finished_at=timezone.now(), lease_ends_at=None, **failure):
        return False
    log.warning("Gave up %s after %d attempts. The last: %r", job, MAX_FAILURES, failure["last_error"])
    work_of(job).abandon()
    return True


def _requeue(row: JobQuerySet, job: Job, **changes: object) -> bool:
    waiting = {"queued_at": timezone.now(), "sent_at": None, "lease_ends_at": None, "games_done": 0}
    if not row.update(state=JobState.QUEUED, **waiting, **changes):
        return False
    transaction.on_commit(partial(announce, job))
    return True


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.HOTEL_LEASE_SECONDS)
