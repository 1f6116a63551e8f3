"""Retrying and cancelling stuck jobs."""

from django.db import transaction
from django.db.models import Q

from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.jobs.services import lifecycle as jobs
from hotel_platform.ladders.models import Season
from hotel_platform.tournaments.models import Fixture


@transaction.atomic
def retry_job(job: Job) -> None:
    """Give an abandoned job new attempts, or take a running job from its worker."""
    if job.state == JobState.ABANDONED and _is_already_decided(job):
        raise ConflictError("Its season or table is already decided, so this job can only be cancelled.")
    if not (jobs.retry(job) or jobs.requeue_running(job)):
        raise ConflictError(f"Job {job.pk} is {job.state}. Only an abandoned or running job can be retried.")
    Version.objects.filter(job=job).update(failure="")


def cancel_job(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk)
    if not (jobs.cancel(row) or jobs.cancel_abandoned(row)):
        raise ConflictError(f"Job {job.pk} has already ended.")


def _is_already_decided(job: Job) -> bool:
    closed = Season.objects.exclude(closed_at=None)
    return (
        closed.filter(Q(contest__matches__job=job) | Q(final_contest__matches__job=job)).exists()
        or Fixture.objects.filter(match__job=job, is_open=False).exists()
    )
