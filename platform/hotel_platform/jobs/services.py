"""The life of a job: queued, running, and then done, abandoned or cancelled.

Every change is one conditional update, so that of two rivals exactly one succeeds, on any database.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Final, Literal

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from hotel_contracts.jobs import GiveUp, JobSpec, Report, queue_for
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.scheduler import idle_timeout_as_outage, set_idle_timeout
from hotel_platform.core.text import sanitize_text
from hotel_platform.jobs import tallies
from hotel_platform.jobs.broker import announce
from hotel_platform.jobs.handlers import handler_for
from hotel_platform.jobs.models import UNFINISHED, Job, JobQuerySet, JobState, WorkerToken

log = logging.getLogger(__name__)

MAX_FAILURES: Final = 5

Outcome = Literal["failed", "expired", "excused", "handed_back"]
"""Of an attempt without a result. The first two count towards giving up."""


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

    @contextmanager
    def using_storage(self) -> Iterator[None]:
        """An outage of any length must not use up a job's attempts, fail a build or bench a bot."""
        try:
            yield
        except OSError as error:
            # A file that is lost for good would have the job tried for ever.
            if not isinstance(error, FileNotFoundError):
                self._own().running().update(excused=True)
            raise


@contextmanager
def _brief_transaction() -> Iterator[None]:
    with idle_timeout_as_outage(), transaction.atomic():
        set_idle_timeout(this_transaction_only=True)
        yield


def enqueue(kind: Literal["build", "match", "review"], runtimes: Iterable[str]) -> Job:
    """Call it in the transaction that makes the job's subject. Workers hear of it after the commit."""
    job = Job.objects.create(kind=kind, queue=queue_for(kind, runtimes))
    transaction.on_commit(partial(announce, job))
    return job


def claim(job_id: int, token: WorkerToken, worker: str) -> JobSpec:
    with _brief_transaction():
        won = (
            Job.objects.queued()
            .filter(pk=job_id)
            .update(
                state=JobState.RUNNING,
                attempt=F("attempt") + 1,
                token=token,
                worker=sanitize_text(worker, 200),
                excused=False,
                started_at=timezone.now(),
                lease_ends_at=_lease_end(),
            )
        )
        if not won:
            raise ConflictError("This job is not waiting for a worker.")
        job = Job.objects.get(pk=job_id)
        tallies.count_claim(job)
    _note(logging.INFO, job, f"claimed by {job.worker!r}.")
    return handler_for(job).spec()


def heartbeat(attempt: Attempt, games_done: int) -> None:
    attempt.update(lease_ends_at=_lease_end(), games_done=min(max(games_done, 0), 1_000_000))


def accept_program(attempt: Attempt, path: Path) -> None:
    with attempt.using_storage():
        store = handler_for(attempt.job()).check_program(path)
    with _brief_transaction():
        attempt.update(lease_ends_at=_lease_end())
        store()


def accept_report(attempt: Attempt, read: Callable[[JobSpec], Report]) -> None:
    """Store the job's one result, which is read only if the attempt holds the lease.

    A repeat changes nothing and succeeds.
    """
    try:
        job = attempt.job()
        work = handler_for(job)
        report = read(work.spec())
        store = work.check(report)
        with _brief_transaction():
            attempt.update(state=JobState.DONE, finished_at=timezone.now(), lease_ends_at=None)
            store()
            tallies.count_result(job, report)
        _note(logging.INFO, job, "done.")
    except LeaseLostError:
        if not attempt.has_reported():
            raise


def give_up(attempt: Attempt, message: GiveUp) -> None:
    outcome: Outcome = "handed_back" if message.stopping else "failed"
    if not _end_attempt(Job.objects.leased(), attempt.job(), outcome, message.reason):
        raise LeaseLostError


def requeue_expired() -> None:
    for job in list(Job.objects.expired()):
        _end_attempt(Job.objects.expired(), job, "expired", f"The worker {job.worker} fell silent.")


def release_leases(token: WorkerToken) -> None:
    """Queue again what a token holds. That is nobody's failure."""
    for job in list(Job.objects.running().filter(token=token)):
        take_back(job)


def take_back(job: Job) -> bool:
    """Queue a running job again. Its worker hears of it at its next call."""
    return _end_attempt(Job.objects.running(), job, "handed_back", "")


def cancel(jobs: JobQuerySet) -> int:
    """Stop those that are unfinished, and say how many. A worker hears of it at its next call."""
    unfinished = jobs.filter(state__in=UNFINISHED)
    return unfinished.update(state=JobState.CANCELLED, finished_at=timezone.now(), lease_ends_at=None)


def dismiss(jobs: JobQuerySet) -> int:
    """Cancel those that are abandoned, and say how many."""
    return jobs.filter(state=JobState.ABANDONED).update(state=JobState.CANCELLED)


def retry(job: Job) -> bool:
    """Give an abandoned job, or a cancelled build, a fresh set of attempts."""
    # The same upload is the same version: if its build stayed cancelled, it could never play.
    ended = Q(state=JobState.ABANDONED) | Q(state=JobState.CANCELLED, kind="build")
    return _requeue(Job.objects.filter(ended, pk=job.pk), job, failures=0, finished_at=None)


@_brief_transaction()
def _end_attempt(among: JobQuerySet, job: Job, outcome: Outcome, reason: str) -> bool:
    """False if the attempt has meanwhile left `among`."""
    same = among.filter(pk=job.pk, attempt=job.attempt)
    reason = sanitize_text(reason, 4000)
    if outcome == "handed_back":
        ended = _requeue(same, job)
    elif job.excused:
        outcome, ended = "excused", _requeue(same, job, last_error=reason)
    elif job.failures + 1 < MAX_FAILURES:
        ended = _requeue(same, job, failures=job.failures + 1, last_error=reason)
    else:
        ended = _abandon(same, job, reason)
    if ended:
        tallies.count_ending(job, outcome)
        _note(logging.INFO, job, f"{outcome.replace('_', ' ')}. {reason!r}" if reason else "handed back.")
    return ended


def _abandon(row: JobQuerySet, job: Job, reason: str) -> bool:
    failure = {"failures": job.failures + 1, "last_error": reason}
    if not row.update(state=JobState.ABANDONED, finished_at=timezone.now(), lease_ends_at=None, **failure):
        return False
    _note(logging.WARNING, job, f"abandoned after {MAX_FAILURES} failures. The last: {reason!r}")
    handler_for(job).abandon()
    return True


def _note(level: int, job: Job, what: str) -> None:
    if log.isEnabledFor(level):
        log.log(level, "Job %d (%s), attempt %d: %s", job.pk, job.kind, job.attempt, what, extra=job.log_keys)


def _requeue(row: JobQuerySet, job: Job, **changes: object) -> bool:
    waiting = {"queued_at": timezone.now(), "sent_at": None, "lease_ends_at": None, "games_done": 0}
    if not row.update(state=JobState.QUEUED, **waiting, **changes):
        return False
    transaction.on_commit(partial(announce, job))
    return True


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.HOTEL_LEASE_SECONDS)
