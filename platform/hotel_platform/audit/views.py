from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hotel_platform.audit.exports import export_trail
from hotel_platform.audit.permissions import get_own_event
from hotel_platform.audit.selectors import build_records, get_trail
from hotel_platform.core.pagination import paginate


@never_cache
@require_safe
@login_required
def trail(request: HttpRequest, **route: Any) -> HttpResponse:
    event = get_own_event(request, **route)
    page = paginate(get_trail(event), request)
    context = {"event": event, "page": page, "records": build_records(page.rows)}
    return render(request, "audit/trail.html", context)


@never_cache
@require_safe
@login_required
def trail_csv(request: HttpRequest, **route: Any) -> StreamingHttpResponse:
    return export_trail(get_own_event(request, **route))
