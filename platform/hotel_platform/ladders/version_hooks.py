"""What ladders do when a version is ready, and what they tell its author."""

from hotel_platform.bots.models import Version
from hotel_platform.ladders.lineup import place_newcomers
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.participation import why_not_active


def offer_places(version: Version) -> None:
    """At once, so that whoever waits for the build also learns whether the bot plays."""
    for ladder in (
        Ladder.objects.filter(enters_authors=True).exclude(places__bot=version.bot_id).order_by("pk")
    ):
        place_newcomers(ladder)


WHEN_READY = [offer_places]
NOTICES = [why_not_active]
