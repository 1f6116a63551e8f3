"""The pages that everyone reads."""

from typing import Any, Final

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.core.paging import page_of
from hotel_platform.matches.models import Match
from hotel_platform.tournaments import cross_tables, exports
from hotel_platform.tournaments.boards import Board
from hotel_platform.tournaments.bracket import drawing_of
from hotel_platform.tournaments.estimates import estimate
from hotel_platform.tournaments.finding import board_of, find_board, find_table, find_tables, find_tournament
from hotel_platform.tournaments.forms import number_of
from hotel_platform.tournaments.life_cycle import can_reveal
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, Tournament
from hotel_platform.tournaments.registration import why_not_admitted
from hotel_platform.tournaments.trouble import stuck_at, stuck_matches
from hotel_scoring.tournaments import Format

ROWS_A_PAGE: Final = 100
_GRID_SIDE: Final = 32


def tournaments(request: HttpRequest) -> HttpResponse:
    page = page_of(Tournament.objects.visible_to(request.user).for_lists(), request, size=24)
    return render(request, "tournaments/list.html", {"page": page})


def show(
    request: HttpRequest, tournament: Tournament, tab: str, board: Board | None, **context: Any
) -> HttpResponse:
    """A page within the tournament's frame."""
    state = board.state if board else tournament.shown_state
    context |= {"tournament": tournament, "board": board, "tab": tab, "state": state}
    context["is_live"] = tab != "manage" and state in (*BEFORE_START, *UNDER_WAY)
    if tournament.is_run_by(request.user):
        stuck = stuck_matches(Tournament.objects.filter(pk=tournament.pk))
        context |= {"runs_it": True, "stuck": stuck, "can_reveal": can_reveal(tournament)}
    return render(request, f"tournaments/{tab}.html", context)


def tournament(request: HttpRequest, slug: str) -> HttpResponse:
    """Opens on what matters most at the moment."""
    tournament = find_tournament(request, slug)
    if not tournament.has_started:
        return _entrants(request, tournament)
    board = board_of(request, tournament)
    return (_bracket if board.results.bracket else _standings)(request, board)


def entrants(request: HttpRequest, slug: str) -> HttpResponse:
    return _entrants(request, find_tournament(request, slug))


def _entrants(request: HttpRequest, tournament: Tournament) -> HttpResponse:
    board = board_of(request, tournament) if tournament.has_started else None
    entries = tournament.entries.for_display().in_order()
    context: dict[str, Any] = {"page": Paginator(entries, ROWS_A_PAGE).get_page(request.GET.get("page"))}
    if tournament.state in BEFORE_START:
        context["estimate"] = estimate(tournament)
    if isinstance(request.user, User):
        bots = Bot.objects.owned_by(request.user)
        gone = [player.entry.pk for player in board.leavers] if board else []
        context["own_entries"] = entries.filter(bot__in=bots).exclude(pk__in=gone)
        context["own_bots"] = bots.exclude(tournament_entries__tournament=tournament).order_by("name")
        context["why_not"] = why_not_admitted(tournament, request.user)
    return show(request, tournament, "entrants", board, **context)


def bracket(request: HttpRequest, slug: str) -> HttpResponse:
    return _bracket(request, find_board(request, slug))


def _bracket(request: HttpRequest, board: Board) -> HttpResponse:
    if not board.history.plan.has_bracket:
        raise Http404
    first = number_of(request.GET.get("from") or "1", "from", 1000) - 1
    drawing = drawing_of(board, first) if board.results.bracket else None
    return show(request, board.tournament, "bracket", board, drawing=drawing, first=first)


def standings(request: HttpRequest, slug: str) -> HttpResponse:
    return _standings(request, find_board(request, slug))


def _standings(request: HttpRequest, board: Board) -> HttpResponse:
    number = request.GET.get("page")
    if board.has_groups and (request.GET.get("groups") or not board.results.bracket):
        page = Paginator(board.groups, max(1, ROWS_A_PAGE // len(board.results.groups[0]))).get_page(number)
        return show(request, board.tournament, "standings", board, page=page, by_group=True)
    page_of_rows = Paginator(board.standings, ROWS_A_PAGE).get_page(number)
    return show(request, board.tournament, "standings", board, page=page_of_rows)


def cross_table(request: HttpRequest, slug: str) -> HttpResponse:
    board, number = find_board(request, slug), request.GET.get("page")
    groups = board.groups
    if not groups:
        raise Http404
    context: dict[str, Any]
    if board.history.plan.format is Format.SWISS:
        rows = Paginator(groups[0], ROWS_A_PAGE // 2).get_page(number)
        context = {"page": rows, "grids": [cross_tables.by_round(board, list(rows))]}
    else:
        # A large group is cut into blocks, of which a page shows as many as make one full one.
        cuts = [[group[at : at + _GRID_SIDE] for at in range(0, len(group), _GRID_SIDE)] for group in groups]
        blocks = [(rows, columns) for cut in cuts for rows in cut for columns in cut]
        page = Paginator(blocks, min(24, (_GRID_SIDE // len(cuts[0][0])) ** 2)).get_page(number)
        context = {"page": page, "grids": cross_tables.by_opponent(board, list(page))}
        context["side_by_side"] = len(groups) > 1 and max(map(len, groups)) <= 4
    return show(request, board.tournament, "cross_table", board, **context)


def rounds(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    board = find_board(request, slug)
    if number is None and not board.round_numbers:
        return show(request, board.tournament, "round", board)
    number = board.round_numbers[-1] if number is None else number
    page = Paginator(find_tables(board, number), ROWS_A_PAGE).get_page(request.GET.get("page"))
    near = [
        each
        for each in board.round_numbers
        if abs(each - number) < 12 or each in (1, board.round_numbers[-1])
    ]
    return show(
        request,
        board.tournament,
        "round",
        board,
        number=number,
        page=page,
        byes=board.byes(number),
        near=near,
    )


def table(request: HttpRequest, slug: str, number: int, table: int) -> HttpResponse:
    board = find_board(request, slug)
    tournament, view = board.tournament, find_table(board, number, table)
    visible = Match.objects.visible_to(request.user).filter(
        fixture__in=board.fixtures(number).filter(table=table - 1)
    )
    context = {
        "table": view,
        "matches": [(match, match.games_by_deal()) for match in visible.for_display().order_by("pk")],
        "trouble": stuck_at(tournament, number, table - 1) if tournament.is_run_by(request.user) else None,
    }
    return show(request, tournament, "table", board, **context)


def standings_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return exports.standings_csv(find_board(request, slug))


def results_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return exports.results_csv(find_board(request, slug))
