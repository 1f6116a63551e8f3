"""The pages and buttons that change a tournament. Authors use the ones that enter and withdraw a bot."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts import permissions as accounts
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.repeated_forms import FORM_ID
from hotel_platform.core.validation import validate_form_data
from hotel_platform.tournaments import forms
from hotel_platform.tournaments.forms import clean_text, get_number, parse_number, split_names
from hotel_platform.tournaments.models import BEFORE_START, Tournament
from hotel_platform.tournaments.permissions import require_organiser
from hotel_platform.tournaments.selectors.estimates import build_estimate
from hotel_platform.tournaments.selectors.lookups import get_own_tournament, get_tournament
from hotel_platform.tournaments.selectors.receipts import build_receipts, find_late_versions
from hotel_platform.tournaments.selectors.scoreboard import Scoreboard
from hotel_platform.tournaments.services import (
    configuration,
    extensions,
    interventions,
    lifecycle,
    registration,
)
from hotel_platform.tournaments.views import paginate_by_number, render_tab
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

_MAX_NAMES_LENGTH = 100_000


@login_required
def edit(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    """Without a slug, it creates a tournament."""
    tournament = get_own_tournament(request, slug) if slug else None
    if tournament is None:
        accounts.require_organiser(request)
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = forms.SettingsForm(data, files, tournament, accounts.require_user(request))
    if form.is_valid():
        try:
            if tournament:
                configuration.update_tournament(tournament, form.get_settings(), by=request.user)
            else:
                tournament = configuration.create_tournament(form.get_settings(), by=request.user)
            if not tournament.is_run_by(request.user):
                return redirect("tournaments")
            return redirect("tournament-manage", tournament.slug)
        except RefusedError as error:
            form.add_error(None, str(error))
    context = {"form": form, "tournament": tournament}
    return render(request, "tournaments/edit.html", context, status=400 if form.errors else 200)


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_own_tournament(request, slug)
    page = paginate_by_number(request, tournament.entries.for_display().in_seed_order())
    context: dict[str, Any] = {
        "page": page,
        "receipts": build_receipts(tournament, page),
        "invitations": tournament.invitations.select_related("user").order_by("user__username"),
    }
    if tournament.state in BEFORE_START:
        house = Bot.objects.exclude(house="").exclude(current=None)
        context["estimate"] = build_estimate(tournament, get_number(request.GET, "entrants", MAX_ENTRANTS))
        context["house_bots"] = house.exclude(tournament_entries__tournament=tournament).order_by("name")
        context["late_versions"] = find_late_versions(tournament)
        context["extendable"] = tournament.entries.for_display().filter(bot__house="").order_by("bot__name")
    if not tournament.has_started:
        return render_tab(request, "manage", tournament, **context)
    exited = [player.entry.pk for player in Scoreboard(tournament, peek=True).exited_players]
    return render_tab(request, "manage", Scoreboard(tournament), exited=exited, **context)


def _action_view(change: Callable[..., str | HttpResponse | None]) -> Callable[..., HttpResponse]:
    """Make a POST view from a function that changes a tournament. It may return a message or a response."""

    @login_required
    @require_POST
    def view(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
        tournament = get_tournament(request, slug)
        outcome = change(request, tournament, **kwargs)
        if isinstance(outcome, HttpResponse):
            return outcome
        if outcome:
            messages.success(request, outcome)
        if not Tournament.objects.visible_to(request.user).filter(slug=slug).exists():
            return redirect("tournaments")
        to_manage_tab = tournament.is_run_by(request.user) and not request.POST.get("on_stage")
        return redirect("tournament-manage" if to_manage_tab else "tournament", slug)

    return view


@_action_view
def apply_action(request: HttpRequest, tournament: Tournament, action: str) -> None:
    if warning := lifecycle.apply_action(tournament, action, by=request.user):
        messages.warning(request, warning)


@_action_view
def reveal(request: HttpRequest, tournament: Tournament) -> None:
    lifecycle.reveal_round(tournament, get_number(request.POST, "round", MAX_ID), by=request.user)


@_action_view
def delete(request: HttpRequest, tournament: Tournament) -> str:
    configuration.delete_tournament(tournament, by=request.user)
    return f"{tournament} is deleted."


@_action_view
def enter(request: HttpRequest, tournament: Tournament) -> str:
    bots = [get_object_or_404(Bot, pk=parse_number(pk, "bot", MAX_ID)) for pk in request.POST.getlist("bot")]
    if names := split_names(clean_text(request.POST, "named", _MAX_NAMES_LENGTH)):
        require_organiser(tournament, request.user)
        bots += [bot for name in names for bot in forms.find_bots(name)]
    if not bots:
        raise RefusedError("Choose a bot to enter.")
    user = accounts.require_user(request)
    if "version" in request.POST and len(bots) == 1:
        version = get_number(request.POST, "version", MAX_ID)
        entry = registration.enter_version(tournament, bots[0], version, by=user)
        return (
            f"{entry.kept} will play." if entry.kept else f"The newest working version of {entry} will play."
        )
    registration.enter_bots(tournament, bots, by=user)
    return f"{bots[0]} is entered." if len(bots) == 1 else f"{len(set(bots))} bots are entered."


@_action_view
def withdraw(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    entry, reason = get_object_or_404(tournament.entries, pk=pk), clean_text(request.POST, "reason")
    interventions.withdraw(entry, reason, by=request.user)
    if tournament.is_holding_back:
        return f"{entry} is withdrawn, and gets no place. Others may see this only with the held results."
    return f"{entry} is withdrawn."


@_action_view
def disqualify(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    entry, reason = get_object_or_404(tournament.entries, pk=pk), clean_text(request.POST, "reason")
    interventions.disqualify(entry, reason, by=request.user)
    return f"{entry} is disqualified."


@_action_view
def extend(request: HttpRequest, tournament: Tournament) -> str:
    require_organiser(tournament, request.user)
    given = validate_form_data(forms.ExtensionForm, request)
    entry = get_object_or_404(tournament.entries, pk=given["entry"])
    extensions.grant_extension(entry, given["deadline"], by=request.user)
    return f"{entry} has an extension."


@_action_view
def revoke_extension(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    entry = get_object_or_404(tournament.entries, pk=pk)
    extensions.revoke_extension(entry, by=request.user)
    return f"{entry} has no extension now."


@_action_view
def invite(request: HttpRequest, tournament: Tournament) -> str:
    usernames = split_names(clean_text(request.POST, "usernames", _MAX_NAMES_LENGTH))
    registration.invite(tournament, usernames, by=request.user)
    return "They are invited, and will find it under Tournaments."


@_action_view
def uninvite(request: HttpRequest, tournament: Tournament, pk: int) -> str:
    registration.uninvite(tournament, pk, by=request.user)
    return "The invitation is revoked."


@_action_view
def set_seeds(request: HttpRequest, tournament: Tournament) -> str:
    seeds = {
        parse_number(name.removeprefix("seed-"), "An entry", MAX_ID): (
            parse_number(str(text), "A seed", forms.MAX_SEED) if text else None
        )
        for name, text in request.POST.items()
        if name.startswith("seed-")
    }
    registration.set_seeds(tournament, seeds, by=request.user)
    return "The seeding is saved."


@_action_view
def retry(request: HttpRequest, tournament: Tournament, number: int, table: int) -> str:
    interventions.retry_match(tournament, number, table - 1, by=request.user)
    return "The match will be tried again."


@_action_view
def settle(request: HttpRequest, tournament: Tournament, number: int, table: int) -> str | HttpResponse:
    ranks = [parse_number(rank, "A place", 4) for rank in request.POST.getlist("rank")]
    reason = clean_text(request.POST, "reason")
    # A script's post has no form id, and cannot answer a question.
    is_confirmed = "by_seeding" in request.POST or FORM_ID not in request.POST
    try:
        interventions.settle_table(
            tournament, number, table - 1, ranks, reason, may_use_seeding=is_confirmed, by=request.user
        )
    except interventions.SeedingDecidesError as error:
        context = {
            "tournament": tournament,
            "round": number,
            "table": table,
            "ranks": ranks,
            "reason": reason,
        }
        return render(request, "tournaments/settle_by_seeding.html", context | {"outcome": str(error)})
    return "The table is settled."
