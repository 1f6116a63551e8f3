"""The state machine of a job: queued, running, and then done, abandoned or cancelled.

Every transition is one conditional update, so exactly one of two racing callers succeeds on any database.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Final, Literal, cast

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from hotel_contracts.jobs import (
    ClaimedJob,
    ClaimNext,
    GiveUp,
    Heartbeat,
    JobSpec,
    MatchReport,
    Report,
    get_queue_name,
)
from hotel_platform import hooks
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.scheduler import idle_timeout_as_outage, set_idle_timeout
from hotel_platform.core.text import sanitize_text
from hotel_platform.jobs import scheduling
from hotel_platform.jobs.broker import publish_job
from hotel_platform.jobs.handlers import get_handler
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobQuerySet, JobState, WorkerToken
from hotel_platform.jobs.services import metrics

log = logging.getLogger(__name__)

MAX_FAILURES: Final = 5

JobKind = Literal["build", "match", "review"]
Outcome = Literal["failed", "expired", "excused", "handed_back"]
"""How an attempt ended without a result. Only "failed" and "expired" count towards `MAX_FAILURES`."""


class LeaseLostError(ConflictError):
    def __init__(self) -> None:
        super().__init__("This attempt does not hold the job's lease.")


@dataclass(frozen=True)
class Attempt:
    """The attempt that a worker's request names. It may no longer hold the lease."""

    job_id: int
    number: int
    token: WorkerToken

    def _rows(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job_id, attempt=self.number, token=self.token)

    def job(self) -> Job:
        job = self._rows().leased().first()
        if job is None:
            raise LeaseLostError
        return job

    def update(self, **changes: object) -> None:
        if not self._rows().leased().update(**changes):
            raise LeaseLostError

    def has_reported(self) -> bool:
        return self._rows().filter(state=JobState.DONE).exists()

    @contextmanager
    def using_storage(self) -> Iterator[None]:
        """Excuse the attempt if storage fails, so that an outage never fails a build or benches a bot."""
        try:
            yield
        except OSError as error:
            # A missing file is not excused, or the job would be retried forever.
            if not isinstance(error, FileNotFoundError):
                self._rows().running().update(excused=True)
            raise


@contextmanager
def _short_transaction() -> Iterator[None]:
    with idle_timeout_as_outage(), transaction.atomic():
        set_idle_timeout(this_transaction_only=True)
        yield


def enqueue(
    kind: JobKind,
    runtimes: Iterable[str],
    *,
    category: Category | None = None,
    owners: Sequence[str] = (),
) -> Job:
    """Call this in the transaction that creates the job's subject. Workers are notified after the commit.

    `owners` says who is charged for each entrant's slot time: any text that identifies them, or "" for
    nobody. A match needs a `category`.
    """
    job = Job.objects.create(
        kind=kind, queue=get_queue_name(kind, runtimes), category=category or Category(kind), owners=[*owners]
    )
    transaction.on_commit(partial(publish_job, job))
    return job


def claim_next(token: WorkerToken, request: ClaimNext) -> ClaimedJob | None:
    """Claim the job whose turn it is, among those that this slot can run."""
    for job_id, virtual_time in scheduling.find_candidates(request):
        with suppress(ConflictError):  # Another slot was quicker.
            return ClaimedJob(job_id, claim(job_id, token, request.worker, virtual_time))
    return None


def claim(job_id: int, token: WorkerToken, worker: str, virtual_time: float = 0.0) -> JobSpec:
    with _short_transaction():
        claimed = (
            Job.objects.queued()
            .filter(pk=job_id)
            .update(
                state=JobState.RUNNING,
                attempt=F("attempt") + 1,
                token=token,
                worker=sanitize_text(worker, 200),
                excused=False,
                seconds=[],
                started_at=timezone.now(),
                lease_ends_at=_new_lease_end(),
            )
        )
        if not claimed:
            raise ConflictError("This job is not waiting for a worker.")
        job = Job.objects.get(pk=job_id)
        scheduling.record_start(job, virtual_time)
        metrics.count_claim(job)
    _log(logging.INFO, job, f"claimed by {job.worker!r}.")
    return get_handler(job).spec()


def heartbeat(attempt: Attempt, message: Heartbeat) -> None:
    games_done = min(max(message.games_done, 0), 1_000_000)
    attempt.update(lease_ends_at=_new_lease_end(), games_done=games_done, seconds=message.seconds)


def accept_program(attempt: Attempt, path: Path) -> None:
    with attempt.using_storage():
        store = get_handler(attempt.job()).check_program(path)
    with _short_transaction():
        attempt.update(lease_ends_at=_new_lease_end())
        store()


def accept_report(attempt: Attempt, read: Callable[[JobSpec], Report]) -> None:
    """Store the job's result. The report is read only if the attempt holds the lease.

    Sending it again succeeds and changes nothing.
    """
    try:
        job = attempt.job()
        handler = get_handler(job)
        report = read(handler.spec())
        store = handler.check(report)
        seconds = report.seconds if isinstance(report, MatchReport) else []
        with _short_transaction():
            attempt.update(
                state=JobState.DONE, finished_at=timezone.now(), lease_ends_at=None, seconds=seconds
            )
            store()
            scheduling.charge_category(job)
            metrics.count_result(job, report)
        _log(logging.INFO, job, "done.")
    except LeaseLostError:
        if not attempt.has_reported():
            raise


def give_up(attempt: Attempt, message: GiveUp) -> None:
    outcome: Outcome = "handed_back" if message.stopping else "failed"
    if not _end_attempt(Job.objects.leased(), attempt.job(), outcome, message.reason):
        raise LeaseLostError


def requeue_expired() -> None:
    for job in list(Job.objects.expired()):
        _end_attempt(
            Job.objects.expired(), job, "expired", f"The worker {job.worker} stopped sending heartbeats."
        )


def requeue_running(job: Job) -> bool:
    """This does not count as a failure. The worker finds out at its next request."""
    return _end_attempt(Job.objects.running(), job, "handed_back", "")


def cancel(jobs: JobQuerySet) -> int:
    """Cancel the unfinished jobs and return their number. A worker finds out at its next request."""
    unfinished = jobs.filter(state__in=UNFINISHED)
    return unfinished.update(state=JobState.CANCELLED, finished_at=timezone.now(), lease_ends_at=None)


def cancel_abandoned(jobs: JobQuerySet) -> int:
    """Cancel the abandoned jobs and return their number."""
    return jobs.filter(state=JobState.ABANDONED).update(state=JobState.CANCELLED)


def retry(job: Job) -> bool:
    """Requeue an abandoned job with no failures, or a cancelled one if its handler allows that."""
    rows = Job.objects.filter(pk=job.pk, state__in=[JobState.ABANDONED, JobState.CANCELLED])
    if not hooks.job_handlers[job.kind].can_retry_cancelled:
        rows = rows.filter(state=JobState.ABANDONED)
    return _requeue(rows, job, failures=0, finished_at=None)


def run_again(job: Job, runtimes: Iterable[str]) -> bool:
    """Requeue a finished job, even one that has a result, for workers that have these runtimes."""
    rows = Job.objects.filter(pk=job.pk).exclude(state__in=UNFINISHED)
    job.queue = _rename_queue(job, runtimes)
    return _requeue(rows, job, queue=job.queue, failures=0, finished_at=None)


def reroute(job: Job, runtimes: Iterable[str]) -> bool:
    """Change the runtimes that a queued job waits for. It keeps its place."""
    return bool(Job.objects.queued().filter(pk=job.pk).update(queue=_rename_queue(job, runtimes)))


def _rename_queue(job: Job, runtimes: Iterable[str]) -> str:
    return get_queue_name(cast(JobKind, job.kind), runtimes)


@_short_transaction()
def _end_attempt(jobs: JobQuerySet, job: Job, outcome: Outcome, reason: str) -> bool:
    """Return False if the attempt is no longer among `jobs`."""
    row = jobs.filter(pk=job.pk, attempt=job.attempt)
    reason = sanitize_text(reason, 4000)
    if outcome == "handed_back":
        ended = _requeue(row, job)
    elif job.excused:
        outcome, ended = "excused", _requeue(row, job, last_error=reason)
    elif job.failures + 1 < MAX_FAILURES:
        ended = _requeue(row, job, failures=job.failures + 1, last_error=reason)
    else:
        ended = _abandon(row, job, reason)
    if ended:
        metrics.count_unfinished_attempt(job, outcome)
        _log(logging.INFO, job, f"{outcome.replace('_', ' ')}. {reason!r}" if reason else "handed back.")
    return ended


def _abandon(row: JobQuerySet, job: Job, reason: str) -> bool:
    failure = {"failures": job.failures + 1, "last_error": reason, "seconds": [0.0]}
    if not row.update(state=JobState.ABANDONED, finished_at=timezone.now(), lease_ends_at=None, **failure):
        return False
    _log(logging.WARNING, job, f"abandoned after {MAX_FAILURES} failures. The last: {reason!r}")
    get_handler(job).abandon()
    return True


def _log(level: int, job: Job, event: str) -> None:
    if log.isEnabledFor(level):
        match_id = hooks.job_handlers[job.kind].get_match_id(job)
        extra = {"job": job.pk, "attempt": job.attempt, "match": match_id}
        log.log(level, "Job %d (%s), attempt %d: %s", job.pk, job.kind, job.attempt, event, extra=extra)


def _requeue(row: JobQuerySet, job: Job, **changes: object) -> bool:
    # Nobody is charged for an attempt that gave no result.
    waiting = {"queued_at": timezone.now(), "lease_ends_at": None, "games_done": 0, "seconds": [0.0]}
    if not row.update(state=JobState.QUEUED, **waiting, **changes):
        return False
    transaction.on_commit(partial(publish_job, job))
    return True


def _new_lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.HOTEL_LEASE_SECONDS)
