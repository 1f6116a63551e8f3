"""From a request to the tournament, board or table that its sender may see."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.boards import Board, TableView
from hotel_platform.tournaments.models import Tournament


def find_tournament(request: HttpRequest, slug: str) -> Tournament:
    visible = Tournament.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("organiser", "ruleset", "ladder"), slug=slug)


def board_of(request: HttpRequest, tournament: Tournament) -> Board:
    """Even the organiser gets the public's view unless they ask, since their screen may be the projector."""
    if not tournament.has_started:
        raise ConflictError("The tournament has not started, so it has no results.")
    return Board(tournament, peek=request.GET.get("peek") == "true" and tournament.is_run_by(request.user))


def find_board(request: HttpRequest, slug: str) -> Board:
    return board_of(request, find_tournament(request, slug))


def find_tables(board: Board, number: int) -> list[TableView]:
    if number not in board.round_numbers:
        raise Http404
    return board.tables(number)


def find_table(board: Board, number: int, table: int) -> TableView:
    tables = find_tables(board, number)
    if not 1 <= table <= len(tables):
        raise Http404
    return tables[table - 1]
