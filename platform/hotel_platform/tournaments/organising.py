"""The pages and buttons that change a tournament."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.authentication import organiser_of, user_of
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.ids import MAX_ID
from hotel_platform.tournaments import field, life_cycle, registration, setting_up, trouble
from hotel_platform.tournaments.boards import Board
from hotel_platform.tournaments.changes import require_organiser
from hotel_platform.tournaments.estimates import estimate
from hotel_platform.tournaments.finding import find_tournament
from hotel_platform.tournaments.forms import (
    MAX_REASON,
    MAX_SEED,
    SettingsForm,
    bots_named,
    names_in,
    number_of,
    text_of,
)
from hotel_platform.tournaments.models import BEFORE_START, Tournament
from hotel_platform.tournaments.views import ROWS_A_PAGE, show
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

_MAX_NAMES_LENGTH = 100_000


@login_required
def edit(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    """Without a slug, for a new one."""
    tournament = find_tournament(request, slug) if slug else None
    if tournament:
        require_organiser(tournament, request.user)
    else:
        organiser_of(request)
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = SettingsForm(data, files, tournament)
    if form.is_valid():
        try:
            if tournament:
                setting_up.edit_tournament(tournament, form.settings(), by=request.user)
            else:
                tournament = setting_up.create_tournament(form.settings(), by=request.user)
            return redirect("tournament-manage", tournament.slug)
        except RefusedError as error:
            form.add_error(None, str(error))
    context = {"form": form, "tournament": tournament}
    return render(request, "tournaments/edit.html", context, status=400 if form.errors else 200)


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = find_tournament(request, slug)
    require_organiser(tournament, request.user)
    entries = tournament.entries.for_display().in_order()
    context: dict[str, Any] = {
        "page": Paginator(entries, ROWS_A_PAGE).get_page(request.GET.get("page")),
        "invitations": tournament.invitations.select_related("user").order_by("user__username"),
    }
    if tournament.state in BEFORE_START:
        size = request.GET.get("entrants")
        house = Bot.objects.exclude(house="").exclude(current=None)
        context["estimate"] = estimate(
            tournament, number_of(size, "entrants", MAX_ENTRANTS) if size else None
        )
        context["house_bots"] = house.exclude(tournament_entries__tournament=tournament).order_by("name")
        context["builds"] = field.awaited_builds(tournament)
    board = Board(tournament) if tournament.has_started else None
    if board:
        context["gone"] = [player.entry.pk for player in Board(tournament, peek=True).leavers]
    return show(request, tournament, "manage", board, **context)


def _button(change: Callable[..., str]) -> Callable[..., HttpResponse]:
    """A view from a function of the request and the tournament, which says what it did."""

    @login_required
    @require_POST
    def view(request: HttpRequest, slug: str, **numbers: Any) -> HttpResponse:
        tournament = find_tournament(request, slug)
        if done := change(request, tournament, **numbers):
            messages.success(request, done)
        if not Tournament.objects.visible_to(request.user).filter(slug=slug).exists():
            return redirect("tournaments")
        managing = tournament.is_run_by(request.user) and not request.POST.get("on_stage")
        return redirect("tournament-manage" if managing else "tournament", slug)

    return view


@_button
def act(request: HttpRequest, tournament: Tournament, action: str) -> str:
    life_cycle.act(tournament, action, by=request.user)
    return ""


@_button
def reveal(request: HttpRequest, tournament: Tournament) -> str:
    number = request.POST.get("round")
    life_cycle.reveal(tournament, number_of(number, "round", MAX_ID) if number else None, by=request.user)
    return ""


@_button
def delete(request: HttpRequest, tournament: Tournament) -> str:
    setting_up.delete_tournament(tournament, by=request.user)
    return f"{tournament} is deleted."


@_button
def enter(request: HttpRequest, tournament: Tournament) -> str:
    bots = [get_object_or_404(Bot, pk=number_of(pk, "bot", MAX_ID)) for pk in request.POST.getlist("bot")]
    if names := names_in(text_of(request.POST, "named", _MAX_NAMES_LENGTH)):
        require_organiser(tournament, request.user)
        bots += [bot for name in names for bot in bots_named(name)]
    if not bots:
        raise RefusedError("Choose a bot to enter.")
    registration.enter(tournament, bots, by=user_of(request))
    return f"{bots[0]} is entered." if len(bots) == 1 else f"{len(set(bots))} bots are entered."


@_button
def withdraw(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    entry = get_object_or_404(tournament.entries, pk=pk)
    trouble.withdraw(entry, by=request.user, reason=text_of(request.POST, "reason", MAX_REASON))
    if tournament.has_started and tournament.held_from:
        return f"{entry} plays no further match. That shows once its round is revealed."
    return f"{entry} is withdrawn."


@_button
def disqualify(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    entry = get_object_or_404(tournament.entries, pk=pk)
    trouble.disqualify(entry, text_of(request.POST, "reason", MAX_REASON), by=request.user)
    return f"{entry} is disqualified."


@_button
def invite(request: HttpRequest, tournament: Tournament) -> str:
    registration.invite(
        tournament, names_in(text_of(request.POST, "usernames", _MAX_NAMES_LENGTH)), by=request.user
    )
    return "They are invited, and find it under Tournaments."


@_button
def uninvite(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    registration.uninvite(tournament, pk, by=request.user)
    return "The invitation is taken back."


@_button
def seed(request: HttpRequest, tournament: Tournament) -> str:
    seeds = {
        number_of(name.removeprefix("seed-"), "An entry", MAX_ID): (
            number_of(str(text), "A seed", MAX_SEED) if text else None
        )
        for name, text in request.POST.items()
        if name.startswith("seed-")
    }
    registration.seed_by_hand(tournament, seeds, by=request.user)
    return "The seeding is saved."


@_button
def retry(request: HttpRequest, tournament: Tournament, number: int, table: int) -> str:
    trouble.retry(tournament, number, table - 1, by=request.user)
    return "The match is tried again."


@_button
def settle(request: HttpRequest, tournament: Tournament, number: int, table: int) -> str:
    ranks = [number_of(rank, "A place", 4) for rank in request.POST.getlist("rank")]
    trouble.settle(
        tournament, number, table - 1, ranks, text_of(request.POST, "reason", MAX_REASON), by=request.user
    )
    return "The table is settled."
