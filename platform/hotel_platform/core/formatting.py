"""Template tags and filters that every page has."""

from datetime import datetime

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

register = template.Library()


@register.filter
def ago(moment: datetime) -> str:
    recent = (timezone.now() - moment).total_seconds() < 60
    words = "just now" if recent else f"{timesince(moment, depth=1)} ago"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC", words
    )


@register.filter
def percent(share: float) -> str:
    """A share that is not nothing never shows as 0%."""
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


@register.simple_tag
def arena_url() -> str:
    return str(settings.HOTEL_URL)
