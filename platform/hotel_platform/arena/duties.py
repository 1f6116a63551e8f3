from hotel_platform.arena.erasure import erase_leftovers
from hotel_platform.core.scheduling import Duty

DUTIES = [Duty("erase what deleted accounts left", erase_leftovers, every_seconds=30)]
