"""Who may read which audit trail."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.audit.selectors import Event
from hotel_platform.classes.selectors.classes import get_own_class
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.tournaments.selectors.lookups import get_own_tournament


def get_own_event(request: HttpRequest, kind: str, **lookup: Any) -> Event | None:
    """Return the event that a route names, or None for the whole arena. Refuses all but its organisers."""
    match kind:
        case "ladder":
            ladder = get_object_or_404(Ladder, **lookup)
            require_organiser(ladder, request.user)
            return ladder
        case "tournament":
            return get_own_tournament(request, **lookup)
        case "class":
            return get_own_class(request, **lookup)
    if not request.user.is_superuser:
        raise ForbiddenError(
            "Only the arena's operator can read the whole audit trail. "
            "An event's own trail is linked from the page on which you manage it."
        )
    return None
