"""Setting an arena up."""

from hotel_platform.bots.services.versions import sync_house_bots
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services.ladders import ensure_main_ladder
from hotel_platform.ladders.services.places import update_entries


def bootstrap() -> None:
    """Create this release's house bots and the ladder `main`. Safe to repeat."""
    sync_house_bots()
    ensure_main_ladder()
    # This cannot wait for the scheduler: a worker would play an old house bot's match with the new code.
    for season in Season.objects.running():
        update_entries(season)
