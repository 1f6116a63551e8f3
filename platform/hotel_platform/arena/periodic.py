from hotel_platform.arena.erasure import erase_leftovers
from hotel_platform.hooks import PeriodicJob

JOBS = [PeriodicJob("erase what deleted accounts left", erase_leftovers, every_seconds=30)]
