"""The public pages, and the actions with which authors activate and withdraw bots."""

import msgspec
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.pagination import paginate
from hotel_platform.core.validation import validate_form_data
from hotel_platform.ladders.forms import VersionForm
from hotel_platform.ladders.models import Ladder, Ruling, Season, SeasonPhase
from hotel_platform.ladders.selectors.history import build_chart
from hotel_platform.ladders.selectors.ladders import get_joinable_bots, get_ladder, get_season
from hotel_platform.ladders.selectors.places import find_displaced_by_bot
from hotel_platform.ladders.selectors.podium import count_podium_matches, get_podium_summary
from hotel_platform.ladders.selectors.record import (
    get_final_delays,
    get_leaderboard,
    get_receipts,
    get_revision,
    get_visible_receipts,
)
from hotel_platform.ladders.selectors.results import get_final_progress, get_head_to_head, has_skill_scores
from hotel_platform.ladders.services.places import activate_bot, withdraw_bot

_CHART_LINES = 6


def ladder_list(request: HttpRequest) -> HttpResponse:
    visible = Ladder.objects.visible_to(request.user)
    seasons = (
        Season.objects.filter(ladder__in=visible)
        .latest_per_ladder()
        .select_related("ladder__ruleset", "final_ruleset")
        .annotate(bots=Count("entries"))
    )
    show_archived = "archived" in request.GET
    context = {
        "page": paginate(seasons.filter(ladder__is_archived=show_archived), request, "ladder_id"),
        "show_archived": show_archived,
        "has_archived": visible.filter(is_archived=True).exists(),
    }
    return render(request, "ladders/ladder_list.html", context)


def get_season_context(season: Season) -> dict[str, object]:
    """Return what the season's tabs and notice need."""
    is_final = season.phase == SeasonPhase.FINAL
    return {
        "ladder": season.ladder,
        "season": season,
        "seasons": season.ladder.seasons.order_by("number"),
        "progress": get_final_progress(season) if is_final else None,
        "podium_matches": count_podium_matches(season) if is_final else 0,
        "delays": get_final_delays(season) if is_final else [],
    }


def ladder_detail(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    ranked, revision = season.standings.leaderboard(), get_revision(request, season)
    page = paginate(get_leaderboard(request, season), request, "rank", size=100)
    unranked = season.entries.exclude(version__in=ranked.values("version"))
    context = {
        **get_season_context(season),
        "revision": revision,
        "podium": get_podium_summary(season, revision),
        "revisions": season.revisions.select_related("by").defer("rows").order_by("-number"),
        "receipts": get_receipts(season, request.user)
        if season.deadline and request.user.is_authenticated
        else [],
        "may_manage": season.ladder.is_run_by(request.user),
        "joinable": get_joinable_bots(season.ladder, request.user),
        "limits": msgspec.structs.asdict(settings.HOTEL_LIMITS) | season.game.limits,
        "page": page,
        "has_skill_scores": has_skill_scores(page.rows),
        "chart": build_chart(season, [row.version.bot for row in page.rows[:_CHART_LINES]]),
        "unranked": unranked.select_related("version__bot__owner", "version__bot__team").order_by("pk")[:50],
        "rulings": Ruling.objects.filter(season__ladder=season.ladder_id, lifted_at=None).count(),
    }
    return render(request, "ladders/ladder_detail.html", context)


@login_required
def entry_list(request: HttpRequest, slug: str) -> HttpResponse:
    season, user = get_season(request, slug), require_user(request)
    context = {"receipts": get_visible_receipts(season, user), "may_manage": season.ladder.is_run_by(user)}
    return render(request, "ladders/entry_list.html", get_season_context(season) | context)


def ruling_list(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = get_ladder(request, slug)
    page = paginate(Ruling.objects.for_display().filter(season__ladder=ladder), request)
    context = {"ladder": ladder, "page": page, "may_manage": ladder.is_run_by(request.user)}
    return render(request, "ladders/ruling_list.html", context)


def head_to_head(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    season, version = (
        get_season(request, slug),
        get_object_or_404(Version.objects.for_display(), pk=pk),
    )
    context = {
        "ladder": season.ladder,
        "season": season,
        "version": version,
        "records": get_head_to_head(season, pk),
        "may_manage": season.ladder.is_run_by(request.user),
    }
    return render(request, "ladders/head_to_head.html", context)


@require_POST
@login_required
def activate(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ladder, bot = get_ladder(request, slug), get_object_or_404(Bot, pk=pk)
    displaced = find_displaced_by_bot(ladder, bot)
    place = activate_bot(
        ladder, bot, validate_form_data(VersionForm, request)["version"], by=require_user(request)
    )
    until = "until you choose another version" if place.version else "and a newer upload will replace it"
    messages.success(request, f"{place.version or bot.current} is active on {ladder}, {until}.")
    for other in displaced:
        messages.warning(request, f"It has displaced {other} by {other.byline}.")
    return redirect(bot)


@require_POST
@login_required
def withdraw(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ladder, bot = get_ladder(request, slug), get_object_or_404(Bot, pk=pk)
    withdraw_bot(ladder, bot, by=require_user(request))
    season = ladder.latest_season()
    if season.is_frozen and season.sealed_entries.filter(bot=bot).exists():
        outcome = f"The version sealed at the deadline still plays in season {season.number}."
    else:
        outcome = "Its results are kept, and its queued matches will be played."
    messages.success(request, f"{bot} is withdrawn from {ladder}. {outcome}")
    return redirect(bot)
