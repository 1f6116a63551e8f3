"""An event's own page, and its calendar."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hotel_platform.classes.models import Classroom
from hotel_platform.events.calendars import export_calendar, get_calendar_url, get_subscriber
from hotel_platform.events.dates import get_dates
from hotel_platform.events.lookups import EVENT_MODELS, get_visible_event, reverse_event


@require_safe
def about(request: HttpRequest, **route: Any) -> HttpResponse:
    event = get_visible_event(request, **route)
    member = event.members.filter(user=request.user.pk).first() if isinstance(event, Classroom) else None
    context = {
        "event": event,
        "member": member,
        "dates": get_dates(event, request.user),
        "download_url": reverse_event(event, "calendar"),
        "calendar_url": get_calendar_url(event, request.user),
    }
    return render(request, "events/about.html", context)


@never_cache
@require_safe
def calendar(request: HttpRequest, **route: Any) -> HttpResponse:
    return export_calendar(get_visible_event(request, **route), request.user)


@login_not_required
@never_cache
@require_safe
def own_calendar(request: HttpRequest, kind: str, user: int, key: str, **lookup: Any) -> HttpResponse:
    event: Any = get_object_or_404(EVENT_MODELS[kind], **lookup)
    return export_calendar(event, get_subscriber(event, user, key))
