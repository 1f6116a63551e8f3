"""Which queued job runs next. docs/queue.md describes the rules for users.

Categories share the slots by start-time fair queuing: each has a virtual time, which advances by the slot
time that it uses divided by its share, and the one that is furthest behind goes next. Within a category, the
owner who has used the least slot time lately, less an allowance for waiting, goes next.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import fmean
from typing import Final, NamedTuple

from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone

from hotel_contracts.jobs import ClaimNext, can_run
from hotel_platform import hooks
from hotel_platform.jobs import conf
from hotel_platform.jobs.models import Category, CategoryClock, Job, JobQuerySet

SHARES: Final[Mapping[str, int]] = {
    Category.BUILD: 8,
    Category.FINAL: 6,
    Category.LADDER: 4,
    Category.CHALLENGE: 4,
    Category.COMPARISON: 2,
    Category.SUPERSEDED_BUILD: 1,
    Category.REVIEW: 1,
    Category.BOSS: 2,
}
_AHEAD_OF_BOSSES: Final = {Category.BUILD, Category.SUPERSEDED_BUILD, Category.FINAL, Category.CHALLENGE}
"""Duels with bosses get no share while these wait. They do share with ladders, whose work never ends."""
USAGE_WINDOW: Final = timedelta(hours=1)
DEFAULT_JOB_SECONDS: Final = 5.0
"""What a job is assumed to take until more is known."""
MAX_JOB_SECONDS: Final = 60.0
"""A category pays no more than this for one job, or one slow bot would use up everybody's share."""
_MAX_RECENT_JOBS: Final = 1000
_AGING: Final = 0.1
"""Each second of waiting cancels this many seconds of usage. Otherwise an owner who had used only a
little more than the others would wait for all of their jobs, however late those arrived."""


class QueuedJob(NamedTuple):
    pk: int
    queue: str
    owners: list[str]
    queued_at: datetime


@dataclass(frozen=True)
class Usage:
    """The slot time of a category's running jobs, and of those that ended within `USAGE_WINDOW`."""

    seconds: Mapping[str, float]
    """By owner."""
    jobs: Mapping[str, int]
    """By owner."""
    typical_job_seconds: float
    last_starts: Mapping[str, datetime] = field(default_factory=dict)
    """By owner."""

    def get_highest(self, owners: Collection[str]) -> float:
        return max((self.seconds.get(owner, 0.0) for owner in owners), default=0.0)


def get_usage(category: str) -> Usage:
    jobs = Job.objects.filter(category=category)
    ended = jobs.filter(finished_at__gt=timezone.now() - USAGE_WINDOW, started_at__isnull=False)
    running = list(_get_slot_times(jobs.running()))
    recent = list(_get_slot_times(ended.order_by("-finished_at")[:_MAX_RECENT_JOBS]))
    seconds, counts = defaultdict[str, float](float), Counter[str]()
    last_starts: dict[str, datetime] = {}
    for owners, parts, started_at in running + recent:
        counts.update(set(filter(None, owners)))
        for owner, part in zip(owners, parts, strict=False):
            if owner:
                seconds[owner] += part
                last_starts[owner] = max(started_at, last_starts.get(owner, started_at))
    lengths = [min(sum(parts), MAX_JOB_SECONDS) for _, parts, _ in recent[:50] if any(parts)]
    return Usage(dict(seconds), dict(counts), fmean(lengths or [DEFAULT_JOB_SECONDS]), last_starts)


def _get_slot_times(jobs: JobQuerySet) -> Iterator[tuple[list[str], list[float], datetime]]:
    """Yield each job's owners, the seconds that each has used, and its start."""
    now = timezone.now()
    rows = jobs.values_list("owners", "seconds", "started_at", "finished_at")
    for owners, reported, started_at, finished_at in rows:
        count = len(owners) or 1
        parts = reported or [((finished_at or now) - (started_at or now)).total_seconds() / count] * count
        # A job that has only just started must count, or one owner could take every idle slot.
        missing = 0.0 if finished_at else max(0.0, DEFAULT_JOB_SECONDS - sum(parts))
        yield owners, [part + missing / len(parts) for part in parts], started_at or now


def order_jobs(category: str, usage: Usage) -> list[QueuedJob]:
    """Return the category's queued jobs, in the order in which they would start if no others arrived."""
    is_build = category in (Category.BUILD, Category.SUPERSEDED_BUILD)
    jobs = _load_queued(category, *(("-queued_at", "-pk") if is_build else ("pk",)))
    now, expected = timezone.now(), defaultdict(float, usage.seconds)
    waiting_since = _get_waiting_since(category, jobs, usage)
    keys: dict[int, tuple[float, datetime]] = {}
    for job in jobs:
        owners = list(filter(None, job.owners))
        used = max((expected[owner] for owner in owners), default=0.0)
        since = min((waiting_since.get(owner, job.queued_at) for owner in owners), default=job.queued_at)
        keys[job.pk] = used - _AGING * (now - since).total_seconds(), since
        for owner in owners:
            expected[owner] += usage.typical_job_seconds / len(job.owners)
            if owner in waiting_since:
                waiting_since[owner] = now
    return sorted(jobs, key=lambda job: keys[job.pk])


def _get_waiting_since(category: str, jobs: list[QueuedJob], usage: Usage) -> dict[str, datetime]:
    """Return since when each owner has waited for a turn, so that a long backlog earns no more than one job.

    A match between several owners waits on its own account.
    """
    if category in (Category.LADDER, Category.FINAL):
        return {}
    times = defaultdict[str, list[datetime]](list)
    for job in jobs:
        for owner in job.owners:
            times[owner].append(max(job.queued_at, usage.last_starts.get(owner, job.queued_at)))
    # Uploading again must not cost an owner their place.
    for job in _load_queued(Category.SUPERSEDED_BUILD) if category == Category.BUILD else ():
        for owner in job.owners:
            if job.queued_at >= usage.last_starts.get(owner, job.queued_at):
                times[owner].append(job.queued_at)
    return {owner: min(each) for owner, each in times.items()}


def _load_queued(category: str, *order: str) -> list[QueuedJob]:
    rows = Job.objects.queued().filter(category=category).order_by(*order)
    return [QueuedJob(*row) for row in rows.values_list(*QueuedJob._fields)]


def find_candidates(request: ClaimNext) -> Iterator[tuple[int, float]]:
    """Yield the id of each job that this slot may run, best first, with the virtual time of its start."""
    waiting = Job.objects.queued().values_list("category", "queue").distinct()
    categories = {category for category, queue in waiting if can_run(request.runtimes, queue)}
    if request.builds_only:
        categories &= {Category.BUILD}
    if Category.BOSS in categories and _must_bosses_wait(request, categories):
        categories.remove(Category.BOSS)
    if not categories:
        return
    paused = Job.objects.filter(pk=request.paused).first() if request.paused else None
    ordered, virtual_time = _order_categories(categories)
    for category in ordered:
        usage = get_usage(category)
        jobs = [job for job in order_jobs(category, usage) if can_run(request.runtimes, job.queue)]
        if paused and paused.category == category:
            # Nothing is gained by pausing one slow match for another.
            limit = usage.get_highest(paused.owners) / 2
            jobs = [job for job in jobs if usage.get_highest(job.owners) <= limit]
        yield from ((job.pk, virtual_time) for job in jobs)


def _must_bosses_wait(request: ClaimNext, waiting: set[str]) -> bool:
    if request.paused or not waiting.isdisjoint(_AHEAD_OF_BOSSES):
        return True
    return Category.LADDER in waiting and any(hooks.is_first_rank_awaited.call())


def _order_categories(categories: Collection[str]) -> tuple[list[str], float]:
    """Also return the queue's virtual time, which is that of the category that is furthest behind."""
    clocks = {clock.category: clock for clock in CategoryClock.objects.all()}
    # A category that had no work catches up with the others, so that it cannot save up its share.
    present = max((clock.last_start for clock in clocks.values()), default=0.0)
    starts = {each: max(present, clocks[each].virtual_time if each in clocks else 0.0) for each in categories}
    running = defaultdict[str, float](float)
    if len(categories) > 1:
        for category in categories:
            for _, parts, _ in _get_slot_times(Job.objects.running().filter(category=category)):
                running[category] += min(sum(parts), MAX_JOB_SECONDS)

    def get_key(category: str) -> tuple[bool, float, float, int]:
        is_resting = category == Category.REVIEW and _has_recent_review()
        served_at = clocks[category].served_at.timestamp() if category in clocks else 0.0
        share = SHARES[category]
        return is_resting, starts[category] + running[category] / share, served_at, -share

    return sorted(categories, key=get_key), min(starts.values())


def _has_recent_review() -> bool:
    since = timezone.now() - timedelta(seconds=conf.REVIEW_REST_SECONDS)
    return Job.objects.filter(category=Category.REVIEW, finished_at__gt=since).exists()


def record_start(job: Job, virtual_time: float) -> None:
    now, clock = timezone.now(), CategoryClock.objects.filter(pk=job.category)
    changes = {name: Greatest(name, virtual_time) for name in ("virtual_time", "last_start")}
    if not clock.update(served_at=now, **changes):
        first = CategoryClock(job.category, virtual_time, virtual_time, now)
        CategoryClock.objects.bulk_create([first], ignore_conflicts=True)


def charge_category(job: Job) -> None:
    """Call this when the job has its result."""
    for _, parts, _ in _get_slot_times(Job.objects.filter(pk=job.pk)):
        cost = min(sum(parts), MAX_JOB_SECONDS) / SHARES[job.category]
        CategoryClock.objects.filter(pk=job.category).update(virtual_time=F("virtual_time") + cost)
