"""Template tags and filters that are available without `{% load %}`."""

from datetime import UTC, datetime

from django import template
from django.conf import settings
from django.template import Context
from django.template.defaulttags import CsrfTokenNode
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.timesince import timesince, timeuntil

from hotel_platform.core.branding import get_page_branding
from hotel_platform.core.models import Branding
from hotel_platform.core.repeated_forms import FORM_ID
from hotel_platform.core.tokens import generate_token
from hotel_platform.hooks import Slot, slot_templates

register = template.Library()


@register.filter
def ago(moment: datetime) -> str:
    recent = (timezone.now() - moment).total_seconds() < 60
    label = "just now" if recent else f"{timesince(moment, depth=1)} ago"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC", label
    )


@register.filter
def when(moment: datetime) -> str:
    """Format a date and time in UTC. site.js converts it to the user's time zone."""
    utc = moment.astimezone(UTC)
    return format_html(
        '<time datetime="{}" data-local>{}</time>', utc.isoformat(), f"{utc.day} {utc:%b %Y, %H:%M} UTC"
    )


@register.filter
def countdown(moment: datetime) -> str:
    """Format a date and time, followed by how long is left if it is in the future."""
    seconds = (moment - timezone.now()).total_seconds()
    if seconds <= 0:
        return when(moment)
    return format_html(
        '{} <span data-countdown="{}">(in {})</span>', when(moment), int(seconds), timeuntil(moment)
    )


@register.filter
def percent(share: float) -> str:
    """A share above zero is never shown as 0%."""
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


@register.simple_tag(takes_context=True)
def csrf_token(context: Context) -> str:
    """Replaces Django's tag, which every form needs, to add the id by which a repeat is recognised."""
    token = CsrfTokenNode().render(context)
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, FORM_ID, generate_token())


@register.simple_tag(takes_context=True)
def branding(context: Context) -> Branding:
    return get_page_branding(context.get("request"))


@register.simple_tag
def arena_url() -> str:
    return str(settings.HOTEL_URL)


@register.simple_tag(takes_context=True)
def slot(context: Context, name: str) -> str:
    """Include the templates that apps have registered for this `hooks.Slot`."""
    assert context.template is not None
    parts = []
    for part in map(context.template.engine.get_template, slot_templates[Slot(name)]):
        with context.push():
            parts.append(part.render(context))
    return mark_safe("".join(parts))
