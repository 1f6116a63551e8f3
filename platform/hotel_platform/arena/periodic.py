from hotel_platform.arena.services.erasure import erase_orphaned_versions
from hotel_platform.hooks import PeriodicJob

JOBS = [PeriodicJob("erase the bots of deleted accounts", erase_orphaned_versions, every_seconds=30)]
