from typing import Any

from django import template
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.classes.models import Classroom
from hotel_platform.events.dates import get_dates
from hotel_platform.events.lookups import Event, reverse_event
from hotel_platform.events.markdown import render_first_paragraph, render_markdown

register = template.Library()
register.filter("markdown", render_markdown)


@register.inclusion_tag("events/introduction.html")
def introduction(event: Event, user: Visitor) -> dict[str, Any]:
    dates = get_dates(event, user)
    # The pages of ladders and tournaments count down to their own deadlines.
    coming = [date for date in dates if date.at > timezone.now()] if isinstance(event, Classroom) else []
    return {
        "event": event,
        "paragraph": render_first_paragraph(event.description),
        "has_dates": bool(dates),
        "next": coming[0] if coming else None,
        "url": reverse_event(event, "about"),
    }
