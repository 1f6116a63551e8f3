from django.contrib.sessions.backends.db import SessionStore

from hotel_platform.hooks import PeriodicJob
from hotel_platform.operations.health import TICK_SECONDS, note_tick
from hotel_platform.operations.retention import prune

JOBS = [
    PeriodicJob("note the scheduler's tick", note_tick, every_seconds=TICK_SECONDS),
    PeriodicJob("prune old logs and replays", prune, every_seconds=15),
    PeriodicJob("forget expired sessions", SessionStore.clear_expired, every_seconds=3600),
]
