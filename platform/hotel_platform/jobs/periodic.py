from hotel_platform.hooks import PeriodicJob
from hotel_platform.jobs.broker import resend_lost
from hotel_platform.jobs.services import requeue_expired
from hotel_platform.jobs.tallies import merge_forgotten_workers
from hotel_platform.jobs.workers import forget_gone_workers

JOBS = [
    PeriodicJob("requeue expired leases", requeue_expired),
    PeriodicJob("resend lost messages", resend_lost),
    PeriodicJob("forget gone workers", forget_gone_workers, every_seconds=3600),
    PeriodicJob("merge the tallies of forgotten workers", merge_forgotten_workers, every_seconds=600),
]
