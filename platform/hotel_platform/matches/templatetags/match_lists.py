"""Lists of matches, for the pages of other apps."""

from django import template
from django.contrib.auth.models import AnonymousUser

from hotel_platform.matches.filters import MatchFilter
from hotel_platform.matches.models import Match

register = template.Library()


@register.inclusion_tag("matches/recent.html", takes_context=True)
def recent_matches(context: template.Context, count: int = 8, **filters: object) -> dict[str, object]:
    """`filters` are those of the match list, such as bot=7."""
    visible = Match.objects.visible_to(context.get("user") or AnonymousUser())
    filtered = MatchFilter(filters, visible.for_display().not_cancelled())
    return {"matches": filtered.qs.order_by("-id")[:count], "filters": filters}
