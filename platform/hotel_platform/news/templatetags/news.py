from typing import Any

from django import template

from hotel_platform.accounts.models import User
from hotel_platform.events.lookups import Event, reverse_event
from hotel_platform.events.markdown import render_first_paragraph

register = template.Library()


@register.simple_tag
def count_unread(user: User) -> int:
    """Every page asks, so it reads only an index, and does not check who may still see an announcement."""
    return user.notifications.filter(is_read=False).count()


@register.inclusion_tag("news/latest.html")
def latest_announcements(event: Event) -> dict[str, Any]:
    latest = list(event.announcements.order_by("-pk")[:3])
    paragraph = render_first_paragraph(latest[0].body) if latest else ""
    return {"latest": latest, "paragraph": paragraph, "url": reverse_event(event, "announcements")}
