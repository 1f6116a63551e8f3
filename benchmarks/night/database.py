"""What the benchmark does behind the site's back: making accounts, and reading the jobs. It needs Django."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db.models import Sum
from django.utils import timezone

from benchmarks.night import evidence
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version, get_queue_owner
from hotel_platform.jobs.models import Category, Job, JobState, WorkerToken
from hotel_platform.jobs.services.workers import issue_worker_token
from hotel_platform.ladders.models import SealedEntry, Season
from hotel_platform.matches.models import Game, Match


def create_accounts(names: Sequence[str], password: str) -> None:
    hashed = make_password(password)
    User.objects.bulk_create(User(username=name, password=hashed) for name in names)


def create_lease() -> tuple[str, int]:
    """Return a worker token, and a job that it holds. No review is queued, so this takes nobody's share."""
    secret, now = issue_worker_token("heartbeats"), timezone.now()
    job = Job.objects.create(
        kind="review",
        queue="review",
        category=Category.REVIEW,
        state=JobState.RUNNING,
        attempt=1,
        token=WorkerToken.objects.get(name="heartbeats"),
        started_at=now,
        lease_ends_at=now + timedelta(seconds=settings.HOTEL_LEASE_SECONDS),
    )
    return secret, job.pk


def count_ladder_games() -> int:
    stored = Game.objects.filter(match__job__category=Category.LADDER).count()
    running = Job.objects.running().filter(category=Category.LADDER)
    return stored + int(running.aggregate(games=Sum("games_done", default=0))["games"])


def count_finished_builds() -> int:
    return Job.objects.filter(kind="build", state=JobState.DONE).count()


def is_decided() -> bool:
    """Whether the entries are sealed and built, and there is a comparison's match to judge."""
    return (
        Season.objects.get().is_sealed
        and not SealedEntry.objects.filter(is_pending=True).exists()
        and Job.objects.filter(category=Category.COMPARISON, state=JobState.DONE).exists()
    )


def read_jobs(students: Collection[str], sleepers: Collection[str]) -> Iterator[evidence.Job]:
    users = User.objects.filter(username__in=students)
    names = {get_queue_owner(user.pk): user.username for user in users}
    versions = dict(Version.objects.exclude(job=None).values_list("job", "pk"))
    shapes = {match.job_id: (match.deals, match.seats) for match in Match.objects.all()}
    now = timezone.now()
    for job in Job.objects.order_by("pk"):
        owners, is_done = [names.get(owner, "") for owner in job.owners], job.state == JobState.DONE
        seconds, sitting_seconds = 0.0, 0.0
        if job.pk in shapes:
            (deals, seats), seconds = shapes[job.pk], sum(job.seconds)
            sitting_seconds = seconds * deals / (deals * seats if is_done else job.games_done or deals)
        elif job.pk in versions and job.started_at:
            seconds = ((job.finished_at or now) - job.started_at).total_seconds()
        is_held = (
            is_done or job.state == JobState.CANCELLED or bool(job.lease_ends_at and job.lease_ends_at > now)
        )
        yield evidence.Job(
            id=job.pk,
            category=job.category,
            owner="" if job.category == Category.LADDER else next(iter(owners), ""),
            version=versions.get(job.pk),
            has_sleeper=any(owner in sleepers for owner in owners),
            is_done=is_done,
            lost_attempts=max(0, job.attempt - is_held),
            queued_at=job.queued_at.timestamp(),
            started_at=_get_timestamp(job.started_at),
            finished_at=_get_timestamp(job.finished_at),
            seconds=seconds,
            sitting_seconds=sitting_seconds,
        )


def _get_timestamp(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
