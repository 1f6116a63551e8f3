from datetime import timedelta
from typing import Final

from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import UNFINISHED, Job, JobQuerySet, JobState, Worker, WorkerQuerySet
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.operations.permissions import require_organiser
from hotel_platform.tournaments.models import Tournament

_MAX_WAIT: Final = timedelta(minutes=5)
_MAX_RUN: Final = timedelta(minutes=30)


def get_managed_jobs(user: Visitor) -> JobQuerySet:
    """Return the matches of the user's ladders and tournaments, and the builds of versions entered there."""
    organiser = require_organiser(user)
    all_jobs = Job.objects.select_related("match__contest", "version__bot__owner", "version__bot__team")
    if organiser.is_superuser:
        return all_jobs
    seasons = Season.objects.filter(ladder__in=Ladder.objects.run_by(organiser))
    return all_jobs.filter(
        Q(match__contest__in=seasons.values("contest"))
        | Q(match__contest__in=seasons.values("final_contest"))
        | Q(match__contest__in=Tournament.objects.run_by(organiser).values("contest"))
        | Q(Exists(Version.objects.managed_by(organiser).filter(job=OuterRef("pk"))))
    )


def filter_stuck(queryset: JobQuerySet) -> JobQuerySet:
    now = timezone.now()
    return queryset.filter(state__in=[*UNFINISHED, JobState.ABANDONED]).filter(
        Q(state=JobState.ABANDONED)
        | Q(failures__gt=0)
        | Q(state=JobState.QUEUED, queued_at__lt=now - _MAX_WAIT)
        | Q(state=JobState.RUNNING) & (Q(lease_ends_at__lt=now) | Q(started_at__lt=now - _MAX_RUN))
    )


def get_workers(user: Visitor) -> WorkerQuerySet:
    """Return every worker, since all events share them. `running` counts only the jobs the user manages."""
    held = get_managed_jobs(user).running().filter(worker=OuterRef("name"), token=OuterRef("token"))
    count = held.values("worker").annotate(count=Count("pk")).values("count")
    is_live = Exists(Worker.objects.live().filter(pk=OuterRef("pk")))
    return Worker.objects.annotate(running=Coalesce(Subquery(count), 0), is_live=is_live)
