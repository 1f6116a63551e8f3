"""Finding the ladder, tournament or class that a route names."""

from collections.abc import Callable
from typing import Any, Final, cast

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse

from hotel_platform.classes.models import Classroom
from hotel_platform.classes.selectors.classes import get_own_class
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.selectors.lookups import get_own_tournament

Event = Ladder | Tournament | Classroom

EVENT_MODELS: Final[dict[str, type[Event]]] = {"ladder": Ladder, "tournament": Tournament, "class": Classroom}
_PREFIXES: Final = {
    "ladder": "ladders/<slug:slug>/",
    "tournament": "tournaments/<slug:slug>/",
    "class": "classes/<id:pk>/",
}


def event_paths(route: str, view: Callable[..., HttpResponseBase], name: str) -> list[URLPattern]:
    """A route under each kind of event, named KIND-NAME. The view gets `kind`, and `slug` or `pk`."""
    return [path(stem + route, view, {"kind": kind}, f"{kind}-{name}") for kind, stem in _PREFIXES.items()]


def get_kind(event: Event) -> str:
    return next(kind for kind, model in EVENT_MODELS.items() if isinstance(event, model))


def reverse_event(event: Event, name: str, *args: object, api: bool = False) -> str:
    """The URL of one of `event_paths`."""
    key = event.pk if isinstance(event, Classroom) else event.slug
    return reverse(f"{'api:' if api else ''}{get_kind(event)}-{name}", args=[key, *args])


def get_visible_event(request: HttpRequest, kind: str, **lookup: Any) -> Event:
    return cast(Event, get_object_or_404(EVENT_MODELS[kind].objects.visible_to(request.user), **lookup))


def get_own_event(request: HttpRequest, kind: str, **lookup: Any) -> Event:
    """Refuses all but the event's organisers."""
    if kind == "tournament":
        return get_own_tournament(request, **lookup)
    if kind == "class":
        return get_own_class(request, **lookup)
    ladder = get_ladder(request, **lookup)
    require_organiser(ladder, request.user)
    return ladder
