from django.urls import path

from hotel_platform.audit import api, views

_PREFIXES = {
    "arena": "",
    "ladder": "ladders/<slug:slug>/",
    "tournament": "tournaments/<slug:slug>/",
    "class": "classes/<id:pk>/",
}

urlpatterns = []
api_urlpatterns = []
for kind, prefix in _PREFIXES.items():
    kwargs = {"kind": kind}
    urlpatterns += [
        path(f"{prefix}audit/", views.trail, kwargs, f"{kind}-audit"),
        path(f"{prefix}audit.csv", views.trail_csv, kwargs, f"{kind}-audit-csv"),
    ]
    api_urlpatterns += [
        path(f"{prefix}audit/", api.AuditList.as_view(), kwargs, f"{kind}-audit"),
        path(f"{prefix}audit.csv", api.AuditDownload.as_view(), kwargs, f"{kind}-audit-csv"),
    ]
