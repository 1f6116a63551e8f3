from hotel_platform.core.scheduling import Duty
from hotel_platform.jobs.broker import resend_lost
from hotel_platform.jobs.services import requeue_expired
from hotel_platform.jobs.tallies import merge_forgotten_workers
from hotel_platform.jobs.workers import forget_gone_workers

DUTIES = [
    Duty("requeue expired leases", requeue_expired),
    Duty("resend lost messages", resend_lost),
    Duty("forget gone workers", forget_gone_workers, every_seconds=3600),
    Duty("merge the tallies of forgotten workers", merge_forgotten_workers, every_seconds=600),
]
