"""Setting an arena up."""

from hotel_platform.bots.services import enter_house_bots
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services import ensure_main_ladder, update_entries


def bootstrap() -> None:
    """Enter this release's house bots and the ladder `main`. Safe to repeat."""
    enter_house_bots()
    ensure_main_ladder()
    # Now, and not at the scheduler's first tick: a worker would play an old revision's match with new code.
    for season in Season.objects.running():
        update_entries(season)
