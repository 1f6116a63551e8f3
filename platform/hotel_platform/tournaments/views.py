"""The public pages of a tournament."""

from typing import Any, Final

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.core.pagination import paginate
from hotel_platform.matches.models import Match
from hotel_platform.tournaments import exports
from hotel_platform.tournaments.forms import get_number
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Tournament
from hotel_platform.tournaments.permissions import get_admission_error
from hotel_platform.tournaments.selectors import lookups
from hotel_platform.tournaments.selectors.bracket import get_bracket_layout
from hotel_platform.tournaments.selectors.cross_tables import build_opponent_grids, build_round_grid
from hotel_platform.tournaments.selectors.estimates import build_estimate
from hotel_platform.tournaments.selectors.history import can_reveal
from hotel_platform.tournaments.selectors.lookups import get_scoreboard, get_tables, get_tournament
from hotel_platform.tournaments.selectors.receipts import build_receipts, get_wait
from hotel_platform.tournaments.selectors.scoreboard import Scoreboard
from hotel_platform.tournaments.selectors.stuck import find_stuck_matches, get_stuck_match
from hotel_scoring.tournaments import Format

_PAGE_SIZE: Final = 100
_GRID_SIZE: Final = 32


def paginate_by_number(request: HttpRequest, rows: Any, size: int = _PAGE_SIZE) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def render_tab(
    request: HttpRequest, tab: str, source: Tournament | Scoreboard, **context: Any
) -> HttpResponse:
    """Render one tab of a tournament's page. Once it has started, `source` is its scoreboard."""
    tournament, board = (source.tournament, source) if isinstance(source, Scoreboard) else (source, None)
    state = board.state if board else tournament.public_state
    context |= {"tournament": tournament, "board": board, "tab": tab, "state": state}
    context["wait"] = get_wait(tournament)
    context["is_live"] = tab != "manage" and state in (*BEFORE_START, *IN_PROGRESS)
    if tournament.is_run_by(request.user):
        stuck = find_stuck_matches([tournament])
        context |= {"can_manage": True, "stuck": stuck, "can_reveal": can_reveal(tournament)}
    return render(request, f"tournaments/{tab}.html", context)


def tournament_list(request: HttpRequest) -> HttpResponse:
    page = paginate(Tournament.objects.visible_to(request.user).for_listing(), request, size=24)
    return render(request, "tournaments/list.html", {"page": page})


def tournament_detail(request: HttpRequest, slug: str) -> HttpResponse:
    """Shows the entrants before the start, and then the bracket if there is one, or else the standings."""
    tournament = get_tournament(request, slug)
    if not tournament.has_started:
        return _render_entrants(request, tournament)
    board = lookups.build_scoreboard(request, tournament)
    return (_render_bracket if board.results.bracket else _render_standings)(request, board)


def entrants(request: HttpRequest, slug: str) -> HttpResponse:
    return _render_entrants(request, get_tournament(request, slug))


def _render_entrants(request: HttpRequest, tournament: Tournament) -> HttpResponse:
    board = lookups.build_scoreboard(request, tournament) if tournament.has_started else None
    entries = tournament.entries.for_display().in_seed_order()
    context: dict[str, Any] = {"page": paginate_by_number(request, entries)}
    if tournament.state in BEFORE_START:
        context["estimate"] = build_estimate(tournament)
    if isinstance(request.user, User):
        bots = Bot.objects.owned_by(request.user)
        context["exited"] = [player.entry.pk for player in board.exited_players] if board else []
        context["receipts"] = build_receipts(tournament, entries.authored_by(request.user))
        context["owned"] = list(bots.values_list("pk", flat=True))
        context["own_bots"] = (
            bots.with_people().exclude(tournament_entries__tournament=tournament).order_by("name")
        )
        context["admission_error"] = get_admission_error(tournament, request.user)
    return render_tab(request, "entrants", board or tournament, **context)


def bracket(request: HttpRequest, slug: str) -> HttpResponse:
    return _render_bracket(request, get_scoreboard(request, slug))


def _render_bracket(request: HttpRequest, board: Scoreboard) -> HttpResponse:
    if not board.history.plan.has_bracket:
        raise Http404
    first = (get_number(request.GET, "from", 1000) or 1) - 1
    layout = get_bracket_layout(board, first) if board.results.bracket else None
    return render_tab(request, "bracket", board, layout=layout, first=first)


def standings(request: HttpRequest, slug: str) -> HttpResponse:
    return _render_standings(request, get_scoreboard(request, slug))


def _render_standings(request: HttpRequest, board: Scoreboard) -> HttpResponse:
    if board.has_groups and (request.GET.get("groups") or not board.results.bracket):
        page = paginate_by_number(request, board.groups, max(1, _PAGE_SIZE // len(board.results.groups[0])))
        return render_tab(request, "standings", board, page=page, by_group=True)
    return render_tab(request, "standings", board, page=paginate_by_number(request, board.standings))


def cross_table(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_scoreboard(request, slug)
    if not (groups := board.groups):
        raise Http404
    if board.history.plan.format is Format.SWISS:
        page = paginate_by_number(request, groups[0], _PAGE_SIZE // 2)
        return render_tab(request, "cross_table", board, page=page, grids=[build_round_grid(board, page)])
    # A large group is split into square blocks. A page shows one full block, or several small ones.
    splits = [[group[at : at + _GRID_SIZE] for at in range(0, len(group), _GRID_SIZE)] for group in groups]
    blocks = [(rows, columns) for split in splits for rows in split for columns in split]
    page = paginate_by_number(request, blocks, min(24, (_GRID_SIZE // len(splits[0][0])) ** 2))
    grids = build_opponent_grids(board, page)
    side_by_side = len(groups) > 1 and max(map(len, groups)) <= 4
    return render_tab(request, "cross_table", board, page=page, grids=grids, side_by_side=side_by_side)


def round_detail(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    board = get_scoreboard(request, slug)
    numbers = board.round_numbers
    if number is None and not numbers:
        return render_tab(request, "round", board)
    number = numbers[-1] if number is None else number
    page = paginate_by_number(request, get_tables(board, number))
    nearby = [each for each in numbers if abs(each - number) < 12 or each in (1, numbers[-1])]
    return render_tab(request, "round", board, number=number, page=page, byes=board.byes(number), near=nearby)


def table_detail(request: HttpRequest, slug: str, number: int, table: int) -> HttpResponse:
    board = get_scoreboard(request, slug)
    tournament, tables, index = board.tournament, get_tables(board, number), table - 1
    if not 0 <= index < len(tables):
        raise Http404
    visible = Match.objects.visible_to(request.user).for_display().order_by("pk")
    legs = visible.filter(fixture__in=board.fixtures(number).filter(table=index))
    matches = [(match, match.games_by_deal()) for match in legs]
    stuck = get_stuck_match(tournament, number, index) if tournament.is_run_by(request.user) else None
    return render_tab(request, "table", board, table=tables[index], matches=matches, stuck_match=stuck)


def standings_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return exports.export_standings(get_scoreboard(request, slug))


def results_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return exports.export_results(get_scoreboard(request, slug))
