"""An event's dates as an iCalendar file, and the links at which calendar programs subscribe to it."""

from datetime import timedelta
from urllib.parse import urlsplit

import icalendar
from django.conf import settings
from django.http import Http404, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.audit import get_event_key
from hotel_platform.events.dates import get_dates
from hotel_platform.events.lookups import Event, get_kind, reverse_event


def export_calendar(event: Event, user: Visitor) -> HttpResponse:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Hotel Arena//EN")
    calendar.add("version", "2.0")
    for name in ("name", "x-wr-calname"):
        calendar.add(name, icalendar.vText(str(event)))
    calendar.add("refresh-interval", icalendar.vDuration(timedelta(hours=6)), {"VALUE": "DURATION"})
    host = urlsplit(settings.HOTEL_URL).hostname
    for date in get_dates(event, user):
        item = icalendar.Event()
        item.add("uid", f"{get_kind(date.event)}-{date.event.pk}-{date.key}@{host}")
        item.add("dtstamp", timezone.now())
        item.add("dtstart", date.at)
        item.add("summary", f"{date.event}: {date.title}")
        item.add("url", settings.HOTEL_URL + date.get_absolute_url())
        calendar.add_component(item)
    return HttpResponse(calendar.to_ical(), "text/calendar; charset=utf-8")


def get_calendar_url(event: Event, user: Visitor) -> str:
    """A calendar program cannot log in, so a user's link has a key, which opens only this event's dates."""
    if isinstance(user, User):
        return f"{settings.HOTEL_URL}{reverse_event(event, 'own-calendar', user.pk, _get_key(event, user))}"
    return f"{settings.HOTEL_URL}{reverse_event(event, 'calendar')}"


def get_subscriber(event: Event, user_id: int, key: str) -> User:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or not constant_time_compare(key, _get_key(event, user)):
        raise Http404
    if not type(event).objects.visible_to(user).filter(pk=event.pk).exists():
        raise Http404
    return user


def _get_key(event: Event, user: User) -> str:
    """A new password ends it, as it ends the user's sessions."""
    subject = f"{get_kind(event)} {get_event_key(event)} {user.pk} {user.password}"
    return salted_hmac("hotel.calendar", subject, algorithm="sha256").hexdigest()[:32]
