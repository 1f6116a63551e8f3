from hotel_platform.arena.services.erasure import get_orphaned_bots as orphaned_bots  # noqa  # FORWARD
from hotel_platform.arena.services.erasure import erase_versions as erase  # noqa  # FORWARD
from hotel_platform.arena.services.erasure import erase_orphaned_versions as erase_leftovers  # noqa  # FORWARD
