"""Retrying and cancelling stuck jobs."""

from django.db import transaction
from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.versions import record_version_act
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.jobs.services import lifecycle as jobs
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import Fixture, Tournament


@transaction.atomic
def retry_job(job: Job, *, by: User) -> None:
    """Give an abandoned job new attempts, or take a running job from its worker."""
    if job.state == JobState.ABANDONED and _is_already_decided(job):
        raise ConflictError("Its season or table is already decided, so this job can only be cancelled.")
    if not (jobs.retry(job) or jobs.requeue_running(job)):
        raise ConflictError(f"Job {job.pk} is {job.state}. Only an abandoned or running job can be retried.")
    Version.objects.filter(job=job).update(failure="")
    _record(by, "job.retry", f"Retried job {job.pk}", job)


@transaction.atomic
def cancel_job(job: Job, *, by: User) -> None:
    row = Job.objects.filter(pk=job.pk)
    if not (jobs.cancel(row) or jobs.cancel_abandoned(row)):
        raise ConflictError(f"Job {job.pk} has already ended.")
    _record(by, "job.cancel", f"Cancelled job {job.pk}", job)


def _record(by: User, action: str, summary: str, job: Job) -> None:
    if version := Version.objects.filter(job=job).first():
        record_version_act(by, action, f"{summary}, the build of {version}.", version)
    elif match := Match.objects.filter(job=job).first():
        audit.record(by, action, f"{summary}, which is match {match.pk}.", event=_get_event(match))
    else:
        audit.record(by, action, f"{summary}, a {job.kind}.")


def _get_event(match: Match) -> Ladder | Tournament | None:
    if (contest := match.contest_id) is None:
        return None
    ladders = Ladder.objects.filter(Q(seasons__contest=contest) | Q(seasons__final_contest=contest))
    return ladders.first() or Tournament.objects.filter(contest=contest).first()


def _is_already_decided(job: Job) -> bool:
    closed = Season.objects.exclude(closed_at=None)
    return (
        closed.filter(Q(contest__matches__job=job) | Q(final_contest__matches__job=job)).exists()
        or Fixture.objects.filter(match__job=job, is_open=False).exists()
    )
