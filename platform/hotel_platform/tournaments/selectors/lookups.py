"""Looks up the tournament, scoreboard or table that a request names, or raises `Http404`."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.permissions import require_organiser
from hotel_platform.tournaments.selectors.scoreboard import Scoreboard, TableResult


def get_tournament(request: HttpRequest, slug: str) -> Tournament:
    visible = Tournament.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("organiser", "ruleset", "ladder"), slug=slug)


def get_own_tournament(request: HttpRequest, slug: str) -> Tournament:
    """Raises `ForbiddenError` if the user may see the tournament but does not run it."""
    tournament = get_tournament(request, slug)
    require_organiser(tournament, request.user)
    return tournament


def build_scoreboard(request: HttpRequest, tournament: Tournament) -> Scoreboard:
    """The organiser also gets the public results unless they ask, since their screen may be projected."""
    if not tournament.has_started:
        raise ConflictError("The tournament has not started, so it has no results.")
    return Scoreboard(
        tournament, peek=request.GET.get("peek") == "true" and tournament.is_run_by(request.user)
    )


def get_scoreboard(request: HttpRequest, slug: str) -> Scoreboard:
    return build_scoreboard(request, get_tournament(request, slug))


def get_tables(board: Scoreboard, number: int) -> list[TableResult]:
    if number not in board.round_numbers:
        raise Http404
    return board.tables(number)
