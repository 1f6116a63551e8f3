"""Exports and other downloads. The web server gives them a few threads of their own, which yield to pages."""

import math
from typing import Any, Final, TypeVar

from django.http import HttpRequest
from django.urls import ResolverMatch
from rest_framework.request import Request
from rest_framework.views import APIView

from hotel_platform.core.throttling import RateLimit

View = TypeVar("View")

DOWNLOADS_WAITING: Final = "hotel.downloads_waiting"
"""The key in the WSGI environment behind `are_downloads_waiting`."""

# Results of up to this many matches cost no more than a page.
_UNLIMITED_MATCHES: Final = 255
# Two exports in such a window use at most about a twentieth of a core.
_WINDOW_SECONDS_PER_MATCH: Final = 0.008
# A game in an archive counts as the results of this many matches, because its replay is rebuilt.
_MATCHES_PER_GAME: Final = 16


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


def throttle_results(request: HttpRequest, matches: int, *, is_organiser: bool) -> None:
    """Raise `RateLimitError` unless the site can afford another export of this many matches' results."""
    _throttle("exports of large results on this site", request, matches, is_organiser)


def throttle_archive(request: HttpRequest, games: int, *, is_organiser: bool) -> None:
    """Raise `RateLimitError` unless the site can afford another archive of this many games."""
    _throttle("downloads of large archives on this site", request, games * _MATCHES_PER_GAME, is_organiser)


def _throttle(action: str, request: HttpRequest, matches: int, is_organiser: bool) -> None:
    """The cost is the site's whoever asks, so all visitors share one allowance, and all users another.

    Each of the event's organisers has their own. Sizes are counted apart, so a large export holds up no small
    one.
    """
    if matches > _UNLIMITED_MATCHES:
        user, size = request.user, 1 << matches.bit_length()
        group = f"user {user.pk}" if is_organiser else f"logged in: {user.is_authenticated}"
        RateLimit(action, 2, math.ceil(size * _WINDOW_SECONDS_PER_MATCH)).hit(f"{group}, {size}")
