from django.contrib.sessions.backends.db import SessionStore

from hotel_platform.hooks import PeriodicJob
from hotel_platform.operations.health import TICK_SECONDS, record_tick
from hotel_platform.operations.services.retention import prune_old_data

JOBS = [
    PeriodicJob("record the scheduler's tick", record_tick, every_seconds=TICK_SECONDS),
    PeriodicJob("prune old logs and replays", prune_old_data, every_seconds=15),
    PeriodicJob("delete expired sessions", SessionStore.clear_expired, every_seconds=3600),
]
