"""The pages of a ladder's organisers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.authentication import user_of
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.submitted import posted
from hotel_platform.ladders import benching, editing, rulings, seasons
from hotel_platform.ladders.access import find_ladder, find_season, require_organiser
from hotel_platform.ladders.feeders import suspicions_of
from hotel_platform.ladders.forms import LadderForm, RulingForm, SeasonForm
from hotel_platform.ladders.models import FeederReport, Ruling


@login_required
def create(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    editing.require_creator(user)
    form = LadderForm(
        request.POST or None, request.FILES or None, user=user, initial={"organisers": user.username}
    )
    if form.is_valid():
        slug, paused = form.cleaned_data["slug"], form.cleaned_data["paused"]
        try:
            return redirect(editing.create_ladder(slug, form.changes, paused=paused, by=user))
        except RefusedError as error:
            form.add_error(None, str(error))
    return render(request, "ladders/form.html", {"form": form})


@login_required
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = find_ladder(slug)
    require_organiser(ladder, request.user)
    form = LadderForm(request.POST or None, request.FILES or None, user=user_of(request), ladder=ladder)
    if form.is_valid():
        try:
            editing.edit_ladder(ladder, form.changes, by=user_of(request))
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The settings are saved.")
            return redirect(ladder)
    return render(request, "ladders/form.html", {"form": form, "ladder": ladder})


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    season = find_season(request, slug)
    ladder = season.ladder
    require_organiser(ladder, request.user)
    authors = "version__bot__owner", "version__bot__team"
    context = {
        "ladder": ladder,
        "season": season,
        "steps": seasons.possible_steps(season) if season == ladder.latest_season() else [],
        "final_matches": seasons.FINAL_MATCHES,
        "benches": ladder.benches.filter(released_at=None).select_related(*authors).order_by("-pk")[:100],
        "report": FeederReport.objects.filter(season=season).first(),
        "suspicions": suspicions_of(season),
        "versions": Version.objects.for_display()
        .filter(pk__in=season.entries.values("version"), bot__house="")
        .order_by("bot__name"),
    }
    return render(request, "ladders/manage.html", context)


@require_POST
@login_required
def change_season(request: HttpRequest, slug: str) -> HttpResponse:
    given = posted(SeasonForm, request)
    matches = given["final_matches"] or seasons.FINAL_MATCHES
    seasons.change_season(find_ladder(slug), given["step"], matches, by=user_of(request))
    return redirect("ladder-manage", slug)


@require_POST
@login_required
def rule(request: HttpRequest, slug: str) -> HttpResponse:
    ruling = rulings.make_ruling(find_ladder(slug), **posted(RulingForm, request), by=user_of(request))
    messages.success(request, f"{ruling}. The standings follow in a moment.")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def lift(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    rulings.lift_ruling(get_object_or_404(Ruling, pk=pk, season__ladder__slug=slug), by=user_of(request))
    messages.success(request, "The ruling is lifted. The standings follow in a moment.")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def release(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    benching.release(find_ladder(slug), pk, by=user_of(request))
    messages.success(request, "The version is released.")
    return redirect("ladder-manage", slug)
