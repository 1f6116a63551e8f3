"""Who may read which audit trail."""

from typing import Any

from django.http import HttpRequest

from hotel_platform.core.errors import ForbiddenError
from hotel_platform.events import lookups


def get_own_event(request: HttpRequest, kind: str, **lookup: Any) -> lookups.Event | None:
    """Return the event that a route names, or None for the whole arena. Refuses all but its organisers."""
    if kind != "arena":
        return lookups.get_own_event(request, kind, **lookup)
    if not request.user.is_superuser:
        raise ForbiddenError(
            "Only the arena's operator can read the whole audit trail. "
            "An event's own trail is linked from the page on which you manage it."
        )
    return None
