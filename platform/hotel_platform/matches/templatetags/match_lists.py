"""Lists of matches, for the pages of other apps."""

from django import template

from hotel_platform.matches.filters import MatchFilter
from hotel_platform.matches.models import Match

register = template.Library()


@register.inclusion_tag("matches/recent.html")
def recent_matches(count: int = 8, **filters: object) -> dict[str, object]:
    """`filters` are those of the match list, such as bot=7."""
    chosen = MatchFilter(filters, Match.objects.for_display().not_cancelled())
    return {"matches": chosen.qs.order_by("-id")[:count], "filters": filters}
