"""The pages for a ladder's organisers."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots.models import Version
from hotel_platform.bots.selectors import group_by_missing_worker
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.validation import validate_form_data
from hotel_platform.ladders.forms import ExtensionForm, LadderForm, RulingForm, ScheduleForm, SeasonForm
from hotel_platform.ladders.models import Extension, FeederReport, Ladder, Ruling, Season
from hotel_platform.ladders.permissions import require_ladder_creator, require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season, may_delete
from hotel_platform.ladders.selectors.record import get_receipts
from hotel_platform.ladders.selectors.results import get_suspicions
from hotel_platform.ladders.services.extensions import grant_extension, revoke_extension
from hotel_platform.ladders.services.ladders import create_ladder, delete_ladder, edit_ladder, set_archived
from hotel_platform.ladders.services.moderation import create_ruling, lift_ruling, release_version
from hotel_platform.ladders.services.seasons import (
    DEFAULT_FINAL_MATCHES,
    MAX_PODIUM_SHARE,
    Schedule,
    apply_season_step,
    get_possible_steps,
    set_schedule,
)
from hotel_platform.ladders.views import get_season_context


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
    ladder = get_ladder(request, slug)
    require_organiser(ladder, request.user)
    form = LadderForm(request.POST or None, request.FILES or None, user=require_user(request), ladder=ladder)
    if form.is_valid():
        try:
            edit_ladder(ladder, form.changes, by=require_user(request))
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The settings are saved.")
            return redirect(ladder if Ladder.objects.visible_to(request.user).contains(ladder) else "ladders")
    return render(request, "ladders/ladder_form.html", {"form": form, "ladder": ladder})


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    ladder = season.ladder
    require_organiser(ladder, request.user)
    authors = "version__bot__owner", "version__bot__team"
    entered = season.standings.leaderboard() if season.is_closed else season.entries.all()
    versions = {*entered.values_list("version", flat=True)}
    if season.is_frozen:
        versions |= {version.pk for receipt in get_receipts(season) for version in receipt.building}
    uploaded = Version.objects.for_display().filter(pk__in=versions, bot__house="").order_by("bot__name")
    is_current = season == ladder.latest_season() and not ladder.is_archived
    context = {
        **get_season_context(season),
        "steps": get_possible_steps(season) if is_current else [],
        "final_matches": season.final_matches or DEFAULT_FINAL_MATCHES,
        "max_podium_share": MAX_PODIUM_SHARE,
        "schedule_form": ScheduleForm(season=season) if is_current and not season.final_contest_id else None,
        "extension_form": ExtensionForm(auto_id="extension_%s"),
        "extensions": season.extensions.select_related("user", "team").order_by("pk"),
        "may_delete": may_delete(ladder),
        "benches": ladder.benches.filter(released_at=None).select_related(*authors).order_by("-pk")[:100],
        "report": FeederReport.objects.filter(season=season).first(),
        "suspicions": get_suspicions(season),
        "versions": uploaded,
        "unplayable": {} if season.is_closed else group_by_missing_worker(uploaded),
    }
    return render(request, "ladders/manage.html", context)


@require_POST
@login_required
def change_season(request: HttpRequest, slug: str) -> HttpResponse:
    data = validate_form_data(SeasonForm, request)
    return _redirect_to_manage(apply_season_step(get_ladder(request, slug), **data, by=require_user(request)))


@require_POST
@login_required
def schedule(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    data = validate_form_data(ScheduleForm, request, season=season)
    set_schedule(season, cast(Schedule, data), by=require_user(request))
    messages.success(request, "The schedule is saved.")
    return _redirect_to_manage(season)


@require_POST
@login_required
def extend(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    extension = grant_extension(
        season, **validate_form_data(ExtensionForm, request), by=require_user(request)
    )
    messages.success(request, f"The extension for {extension} is recorded.")
    if extension.has_ended and not extension.entries.exists():
        messages.warning(request, "It admits nothing: they have no working bot that was uploaded by then.")
    return _redirect_to_manage(season)


@require_POST
@login_required
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ladder = get_ladder(request, slug)
    require_organiser(ladder, request.user)
    extension = Extension.objects.filter(pk=pk, season__ladder=ladder).first()
    if extension:  # The form may have been sent twice.
        revoke_extension(extension, by=require_user(request))
    messages.success(request, "The extension is revoked.")
    return _redirect_to_manage(extension.season if extension else ladder.latest_season())


@require_POST
@login_required
def change_archived(request: HttpRequest, slug: str) -> HttpResponse:
    set_archived(get_ladder(request, slug), request.POST.get("archived") == "true", by=require_user(request))
    return redirect("ladder-manage", slug)


@require_POST
@login_required
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = get_ladder(request, slug)
    delete_ladder(ladder, by=require_user(request))
    messages.success(request, f"{ladder} is deleted.")
    return redirect("ladders")


def _redirect_to_manage(season: Season) -> HttpResponse:
    return redirect(reverse("ladder-manage", args=[season.ladder.slug], query={"season": season.number}))


@require_POST
@login_required
def add_ruling(request: HttpRequest, slug: str) -> HttpResponse:
    ruling = create_ruling(
        get_ladder(request, slug), **validate_form_data(RulingForm, request), by=require_user(request)
    )
    outcome = "have a new revision" if ruling.season.is_closed else "will be updated shortly"
    messages.success(request, f"{ruling}. The standings {outcome}.")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def lift(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ruling = get_object_or_404(Ruling, pk=pk, season__ladder=get_ladder(request, slug))
    lift_ruling(ruling, by=require_user(request))
    messages.success(request, "The ruling is lifted.")
    if ruling.predates_close:
        advice = "To rate it in that season, give its author an extension."
        messages.warning(request, f"The version was left out of the final run of {ruling.season}. {advice}")
    return redirect("ladder-rulings", slug)


@require_POST
@login_required
def release(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    release_version(get_ladder(request, slug), pk, by=require_user(request))
    messages.success(request, "The version is released.")
    return redirect("ladder-manage", slug)
