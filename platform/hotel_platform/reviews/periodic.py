from contextlib import suppress
from datetime import timedelta

from django.utils import timezone
from redis import RedisError

from hotel_contracts.jobs import DUE_REVIEW_QUEUE, get_queue_name
from hotel_platform.core.redis_client import get_redis
from hotel_platform.hooks import PeriodicJob
from hotel_platform.jobs.broker import publish_job
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.reviews import conf
from hotel_platform.reviews.models import Review


def promote_oldest_review() -> None:
    """Move the oldest queued review to `DUE_REVIEW_QUEUE`, which workers serve before matches.

    Reviews have the lowest priority, so a busy ladder would otherwise starve them. The cooldown between
    promotions leaves most of the time to matches, even with a single worker slot.
    """
    reviews = Job.objects.filter(kind="review")
    waiting = list(reviews.queued().order_by("pk"))
    if not waiting or any(job.queue == DUE_REVIEW_QUEUE for job in waiting) or reviews.running().exists():
        return
    cooldown_start = timezone.now() - timedelta(seconds=conf.COOLDOWN_SECONDS)
    if reviews.filter(state=JobState.DONE, finished_at__gt=cooldown_start).exists():
        return
    job = waiting[0]
    if reviews.queued().filter(pk=job.pk, queue=job.queue).update(queue=DUE_REVIEW_QUEUE, sent_at=None):
        job.queue = DUE_REVIEW_QUEUE
        publish_job(job)
        _drop_stale_messages()


def _drop_stale_messages() -> None:
    """Promoted jobs leave their messages in the old queue. If a live one is dropped, it is sent again."""
    if client := get_redis():
        with suppress(RedisError, OSError):
            client.ltrim(get_queue_name("review", []), 0, conf.MAX_PENDING - 1)


def delete_pruned_reviews() -> None:
    """Delete the reviews of games whose replay has been pruned, since nothing can show them."""
    Review.objects.filter(game__decisions=b"").only("pk").delete()


JOBS = [
    PeriodicJob("promote a review", promote_oldest_review),
    PeriodicJob("delete reviews of pruned games", delete_pruned_reviews, every_seconds=3600),
]
