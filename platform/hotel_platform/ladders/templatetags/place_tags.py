"""Tags that tell authors which ladders to join, and which bots are displaced from one or would be."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.ladders.models import Absence, Ladder, Place
from hotel_platform.ladders.selectors.participation import get_ladders_to_join
from hotel_platform.ladders.selectors.places import find_displaced_by_bot, find_displaced_by_joining

register = template.Library()
register.simple_tag(get_ladders_to_join, name="ladders_to_join")
register.simple_tag(find_displaced_by_bot, name="displaced_by_bot")
register.simple_tag(find_displaced_by_joining, name="displaced_by_joining")


@register.simple_tag
def confirm_displacing(ladder: Ladder, bots: Iterable[Bot]) -> str:
    """Return the attribute that asks first, if a button would displace any bots."""
    names = " and ".join(f"{bot} by {bot.byline}" for bot in bots)
    question = f"This takes {names} off {ladder}, because a team's bot uses every member's place. Go on?"
    return format_html(' data-confirm="{}"', question) if names else ""


@register.simple_tag
def displaced_places(user: Visitor) -> Iterable[Place]:
    own = Place.objects.filter(bot__in=Bot.objects.owned_by(user), ladder__is_archived=False)
    return own.filter(absence=Absence.DISPLACED).select_related("ladder", "bot").order_by("ladder", "pk")
