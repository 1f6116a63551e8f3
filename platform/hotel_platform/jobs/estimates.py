"""A queued job's place, and about how long it will take."""

from math import ceil
from typing import Final

from django.core.cache import cache
from django.db.models import Count

from hotel_contracts.jobs import QueuePlace, can_run
from hotel_platform.jobs.models import Category, Job, JobState, Worker
from hotel_platform.jobs.scheduling import DEFAULT_JOB_SECONDS, SHARES, get_usage, order_jobs

_REFILLED: Final = (Category.LADDER, Category.FINAL, Category.COMPARISON)
"""Their matches are queued a few at a time, so the length of the queue does not show how many will come."""
_LONG_QUEUE: Final = 20
_CACHE_SECONDS: Final = 3

Places = dict[int, tuple[int, int | None]]
"""The position and the seconds left, by job id."""


def get_queue_place(job: Job | None, known: Places | None = None) -> QueuePlace | None:
    """Return None unless the job is queued. For a list of jobs, pass the same `known` with each."""
    if job is None or job.state != JobState.QUEUED:
        return None
    known = {} if known is None else known
    if job.pk not in known:
        known |= _get_places(job)
    return QueuePlace(*known[job.pk]) if job.pk in known else None


def _get_places(job: Job) -> Places:
    key = f"queue-places:{job.category}"
    places: Places = cache.get(key, {})
    if job.pk not in places:
        places = _estimate_places(job.category)
        # Everyone in a long queue keeps asking, and one calculation answers them all.
        if len(places) >= _LONG_QUEUE:
            cache.set(key, places, _CACHE_SECONDS)
    return places


def _estimate_places(category: str) -> Places:
    usage = get_usage(category)
    jobs, length = order_jobs(category, usage), usage.typical_job_seconds
    workers = list(Worker.objects.live().values_list("runtimes", "slots"))
    slots_by_queue = {
        queue: sum(slots for runtimes, slots in workers if can_run(runtimes, queue))
        for queue in {job.queue for job in jobs}
    }
    rivals = Job.objects.queued().exclude(category__in=[category, Category.BOSS])
    others = rivals.values_list("category").annotate(Count("pk"))
    backlogs = {
        other: float("inf") if other in _REFILLED else count * DEFAULT_JOB_SECONDS for other, count in others
    }
    busy = Job.objects.running().count()
    places: Places = {}
    for ahead, job in enumerate(jobs):
        seconds = None
        if slots := slots_by_queue[job.queue]:
            work = ahead * length
            work += sum(min(left, work * SHARES[each] / SHARES[category]) for each, left in backlogs.items())
            seconds = ceil((work + (DEFAULT_JOB_SECONDS if busy >= slots else 0)) / slots + length)
        places[job.pk] = ahead + 1, seconds
    return places
