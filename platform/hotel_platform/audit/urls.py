from collections.abc import Callable

from django.http.response import HttpResponseBase
from django.urls import URLPattern, path

from hotel_platform.audit import api, views
from hotel_platform.events.lookups import event_paths


def _paths(route: str, view: Callable[..., HttpResponseBase], name: str) -> list[URLPattern]:
    return [path(route, view, {"kind": "arena"}, f"arena-{name}"), *event_paths(route, view, name)]


urlpatterns = [*_paths("audit/", views.trail, "audit"), *_paths("audit.csv", views.trail_csv, "audit-csv")]
api_urlpatterns = [
    *_paths("audit/", api.AuditList.as_view(), "audit"),
    *_paths("audit.csv", api.AuditDownload.as_view(), "audit-csv"),
]
