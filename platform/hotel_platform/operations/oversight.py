"""What organisers see of jobs and workers, and what they may do about a job that is stuck."""

from datetime import timedelta
from typing import Final

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError, ForbiddenError
from hotel_platform.jobs import services as jobs
from hotel_platform.jobs.models import UNFINISHED, Job, JobQuerySet, JobState, Worker, WorkerQuerySet
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.tournaments.models import Fixture, Tournament

_LONG_WAIT: Final = timedelta(minutes=5)
_LONG_RUN: Final = timedelta(minutes=30)


def require_organiser(user: Visitor) -> User:
    if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
        raise ForbiddenError("This is for organisers. The arena's operator can make you one.")
    return user


def require_operator(user: Visitor) -> None:
    if not user.is_superuser:
        raise ForbiddenError("Worker tokens are for the arena's operator alone.")


def jobs_run_by(user: Visitor) -> JobQuerySet:
    """The matches of the user's ladders and tournaments, and the builds of versions entered there."""
    organiser = require_organiser(user)
    every = Job.objects.select_related("match__contest", "version__bot")
    if organiser.is_superuser:
        return every
    seasons = Season.objects.filter(ladder__in=Ladder.objects.run_by(organiser))
    return every.filter(
        Q(match__contest__in=seasons.values("contest"))
        | Q(match__contest__in=seasons.values("final_contest"))
        | Q(match__contest__in=Tournament.objects.run_by(organiser).values("contest"))
        | Q(Exists(Version.objects.managed_by(organiser).filter(job=OuterRef("pk"))))
    )


def stuck(among: JobQuerySet) -> JobQuerySet:
    now = timezone.now()
    return among.filter(state__in=[*UNFINISHED, JobState.ABANDONED]).filter(
        Q(state=JobState.ABANDONED)
        | Q(failures__gt=0)
        | Q(state=JobState.QUEUED, queued_at__lt=now - _LONG_WAIT)
        | Q(state=JobState.RUNNING) & (Q(lease_ends_at__lt=now) | Q(started_at__lt=now - _LONG_RUN))
    )


def workers_seen_by(user: Visitor) -> WorkerQuerySet:
    """All of them, since every event shares them. `running` counts only the user's own jobs."""
    held = jobs_run_by(user).running().filter(worker=OuterRef("name"), token=OuterRef("token"))
    count = held.values("worker").annotate(count=Count("pk")).values("count")
    is_live = Exists(Worker.objects.live().filter(pk=OuterRef("pk")))
    return Worker.objects.annotate(running=Coalesce(Subquery(count), 0), is_live=is_live)


@transaction.atomic
def retry(job: Job) -> None:
    """An abandoned job gets fresh attempts, and a running one is taken from its worker."""
    if job.state == JobState.ABANDONED and _is_moot(job):
        raise ConflictError("Its season or table has been decided without it, so it can only be cancelled.")
    if not (jobs.retry(job) or jobs.take_back(job)):
        raise ConflictError(f"Job {job.pk} is {job.state}. Only an abandoned or running job can be retried.")
    Version.objects.filter(job=job).update(failure="")


def cancel(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk)
    if not (jobs.cancel(row) or jobs.dismiss(row)):
        raise ConflictError(f"Job {job.pk} has ended already.")


def _is_moot(job: Job) -> bool:
    closed = Season.objects.exclude(closed_at=None)
    return (
        closed.filter(Q(contest__matches__job=job) | Q(final_contest__matches__job=job)).exists()
        or Fixture.objects.filter(match__job=job, is_open=False).exists()
    )
