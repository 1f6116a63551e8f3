"""The pages for a ladder's organisers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.validation import validate_form_data
from hotel_platform.ladders.forms import LadderForm, RulingForm, SeasonForm
from hotel_platform.ladders.models import FeederReport, Ruling
from hotel_platform.ladders.permissions import require_ladder_creator, require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season
from hotel_platform.ladders.selectors.results import get_suspicions
from hotel_platform.ladders.services.ladders import create_ladder, edit_ladder
from hotel_platform.ladders.services.moderation import create_ruling, lift_ruling, release_version
from hotel_platform.ladders.services.seasons import (
    DEFAULT_FINAL_MATCHES,
    apply_season_step,
    get_possible_steps,
)


@login_required
def create(request: HttpRequest) -> HttpResponse:
    user = require_user(request)
    require_ladder_creator(user)
    form = LadderForm(
        request.POST or None, request.FILES or None, user=user, initial={"organisers": user.username}
    )
    if form.is_valid():
        slug, paused = form.cleaned_data["slug"], form.cleaned_data["paused"]
        try:
            return redirect(create_ladder(slug, form.changes, paused=paused, by=user))
        except RefusedError as error:
            form.add_error(None, str(error))
    return render(request, "ladders/ladder_form.html", {"form": form})


@login_required
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = get_ladder(slug)
    require_organiser(ladder, request.user)
    form = LadderForm(request.POST or None, request.FILES or None, user=require_user(request), ladder=ladder)
    if form.is_valid():
        try:
            edit_ladder(ladder, form.changes, by=require_user(request))
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The settings are saved.")
            return redirect(ladder)
    return render(request, "ladders/ladder_form.html", {"form": form, "ladder": ladder})


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    ladder = season.ladder
    require_organiser(ladder, request.user)
    authors = "version__bot__owner", "version__bot__team"
    entered = Version.objects.for_display().filter(pk__in=season.entries.values("version"), bot__house="")
    context = {
        "ladder": ladder,
        "season": season,
        "steps": get_possible_steps(season) if season == ladder.latest_season() else [],
        "final_matches": DEFAULT_FINAL_MATCHES,
        "benches": ladder.benches.filter(released_at=None).select_related(*authors).order_by("-pk")[:100],
        "report": FeederReport.objects.filter(season=season).first(),
        "suspicions": get_suspicions(season),
        "versions": entered.order_by("bot__name"),
    }
    return render(request, "ladders/manage.html", context)


@require_POST
@login_required
def change_season(request: HttpRequest, slug: str) -> HttpResponse:
    data = validate_form_data(SeasonForm, request)
    matches = data["final_matches"] or DEFAULT_FINAL_MATCHES
    apply_season_step(get_ladder(slug), data["step"], matches, by=require_user(request))
    return redirect("ladder-manage", slug)


@require_POST
@login_required
def add_ruling(request: HttpRequest, slug: str) -> HttpResponse:
    ruling = create_ruling(
        get_ladder(slug), **validate_form_data(RulingForm, request), by=require_user(request)
    )
    messages.success(request, f"{ruling}. The standings will be updated shortly.")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def lift(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    lift_ruling(get_object_or_404(Ruling, pk=pk, season__ladder__slug=slug), by=require_user(request))
    messages.success(request, "The ruling is lifted. The standings will be updated shortly.")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def release(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    release_version(get_ladder(slug), pk, by=require_user(request))
    messages.success(request, "The version is released.")
    return redirect("ladder-manage", slug)
