"""Reviews come last, and a busy ladder never lets its queue run dry. So one at a time is let ahead of it."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone
from redis import RedisError

from hotel_contracts.jobs import DUE_REVIEWS, queue_for
from hotel_platform.core.redis_client import broker_client
from hotel_platform.jobs.broker import announce
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.reviews import conf


def give_a_review_its_turn() -> None:
    """Move the oldest to `DUE_REVIEWS`. The rest after each leaves most of even one slot to the matches."""
    reviews = Job.objects.filter(kind="review")
    waiting = list(reviews.queued().order_by("pk"))
    if not waiting or any(job.queue == DUE_REVIEWS for job in waiting) or reviews.running().exists():
        return
    lately = timezone.now() - timedelta(seconds=conf.REST_SECONDS)
    if reviews.filter(state=JobState.DONE, finished_at__gt=lately).exists():
        return
    job = waiting[0]
    if reviews.queued().filter(pk=job.pk, queue=job.queue).update(queue=DUE_REVIEWS, sent_at=None):
        job.queue = DUE_REVIEWS
        announce(job)
        _drop_stale_messages()


def _drop_stale_messages() -> None:
    """A moved job's first message stays where no worker looks. One dropped too many is sent again."""
    if client := broker_client():
        with suppress(RedisError, OSError):
            client.ltrim(queue_for("review", []), 0, conf.MOST_WAITING - 1)
