from django.conf import settings

from hotel_platform.hooks import PeriodicJob
from hotel_platform.jobs.broker import resend_lost_messages
from hotel_platform.jobs.services.lifecycle import requeue_expired
from hotel_platform.jobs.services.metrics import merge_deleted_worker_tallies
from hotel_platform.jobs.services.workers import delete_stale_workers

JOBS = [
    PeriodicJob("requeue expired leases", requeue_expired, every_seconds=settings.HOTEL_LEASE_SECONDS / 12),
    PeriodicJob("resend lost messages", resend_lost_messages, every_seconds=settings.HOTEL_RESEND_SECONDS),
    PeriodicJob("delete stale workers", delete_stale_workers, every_seconds=3600),
    PeriodicJob("merge the tallies of deleted workers", merge_deleted_worker_tallies, every_seconds=600),
]
