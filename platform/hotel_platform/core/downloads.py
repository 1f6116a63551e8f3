"""Exports and other downloads. The web server gives them a few threads of their own, which yield to pages."""

from typing import Any, Final, TypeVar

from django.http import HttpRequest
from django.urls import ResolverMatch
from rest_framework.request import Request
from rest_framework.views import APIView

View = TypeVar("View")

DOWNLOADS_WAITING: Final = "hotel.downloads_waiting"
"""The key in the WSGI environment behind `are_downloads_waiting`."""


class DownloadView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Ignore the Accept header, because the URL determines the format."""
        return super().perform_content_negotiation(request, force=True)


def download(view: View) -> View:
    """Mark a view that is costly or reads the storage. A `DownloadView`, a .csv and a .zip need no mark."""
    vars(view)["is_download"] = True
    return view


def is_download(route: ResolverMatch) -> bool:
    return (
        hasattr(route.func, "is_download")
        or issubclass(getattr(route.func, "view_class", object), DownloadView)
        or route.route.endswith((".csv", ".zip"))
    )


def are_downloads_waiting(request: HttpRequest) -> bool:
    """Whether another download waits for a thread. One that can be resumed should then end soon."""
    return DOWNLOADS_WAITING in request.META and bool(request.META[DOWNLOADS_WAITING]())
