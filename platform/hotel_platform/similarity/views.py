from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.downloads import download
from hotel_platform.core.pagination import paginate
from hotel_platform.events.lookups import get_own_event, reverse_event
from hotel_platform.similarity.comparison.scores import MIN_SCORE
from hotel_platform.similarity.services import open_pair, request_report


@require_GET
@login_required
def report(request: HttpRequest, kind: str, **lookup: Any) -> HttpResponse:
    event = get_own_event(request, kind, **lookup)
    reading = request_report(event, by=require_user(request))
    page = paginate(reading.pairs, request, "rank")
    api_url = reverse_event(event, "similarity", api=True)
    context = {"event": event, "report": reading, "page": page, "min_score": MIN_SCORE, "api_url": api_url}
    return render(request, "similarity/report.html", context)


@download
@require_GET
@login_required
def pair(request: HttpRequest, kind: str, first: int, second: int, **lookup: Any) -> HttpResponse:
    event = get_own_event(request, kind, **lookup)
    found, sides = open_pair(event, first, second, by=require_user(request))
    context = {
        "event": event,
        "pair": found,
        "sides": sides,
        "report_url": reverse_event(event, "similarity"),
    }
    return render(request, "similarity/pair.html", context)
