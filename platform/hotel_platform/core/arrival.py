"""When a request arrived, which can be long before a thread serves it."""

from datetime import UTC, datetime
from typing import Final

from django.http import HttpRequest

ARRIVED_AT: Final = "hotel.arrived_at"
"""A key in the WSGI environment. No client can set it, because the keys of headers begin with HTTP_."""


def get_arrival_time(request: HttpRequest) -> datetime | None:
    """Return when the web server read the request's last byte, or None under another WSGI server."""
    seconds = request.META.get(ARRIVED_AT)
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
