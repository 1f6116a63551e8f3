"""The health probes, the metrics endpoint and the API reference."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest

from hotel_platform.operations.health import check_components
from hotel_platform.operations.metrics import ArenaCollector
from hotel_platform.tournaments.models import Tournament


@never_cache
@require_safe
def liveness(request: HttpRequest) -> JsonResponse:
    """Check nothing else, because restarting the web server would not fix the database or the broker."""
    return JsonResponse({"status": "ok"})


@never_cache
@require_safe
def readiness(request: HttpRequest) -> JsonResponse:
    parts = check_components()
    ok = all(parts.values())
    return JsonResponse({"status": "ok" if ok else "failing", "parts": parts}, status=200 if ok else 503)


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.HOTEL_METRICS_TOKEN
    if token and not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        message = "Send the value of HOTEL_METRICS_TOKEN in the header Authorization: Bearer TOKEN."
        return JsonResponse({"detail": message}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if not token and Tournament.objects.holding_back().exists():
        message = "Counts would tell of results that are held back. Set HOTEL_METRICS_TOKEN to read them."
        return JsonResponse({"detail": message}, status=403)
    return HttpResponse(
        generate_latest(ArenaCollector()), content_type="text/plain; version=0.0.4; charset=utf-8"
    )


@require_safe
def api_reference(request: HttpRequest) -> HttpResponse:
    return render(request, "operations/api_reference.html")
