"""The pages for everyone, and an author's buttons."""

import msgspec
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.authentication import user_of
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.paging import page_of
from hotel_platform.core.submitted import posted
from hotel_platform.ladders import places
from hotel_platform.ladders.access import find_ladder, find_season
from hotel_platform.ladders.charts import chart_of
from hotel_platform.ladders.finals import progress
from hotel_platform.ladders.forms import VersionForm
from hotel_platform.ladders.head_to_head import records_of
from hotel_platform.ladders.models import Ruling, Season, SeasonPhase

_CHART_LINES = 6


def ladders(request: HttpRequest) -> HttpResponse:
    latest = Season.objects.exclude(ladder__seasons__number__gt=F("number"))
    seasons = latest.select_related("ladder__ruleset").annotate(bots=Count("entries"))
    return render(request, "ladders/list.html", {"page": page_of(seasons, request, "ladder_id")})


def ladder(request: HttpRequest, slug: str) -> HttpResponse:
    season = find_season(request, slug)
    ranked = season.standings.board()
    page = page_of(ranked, request, "rank", size=100)
    unranked = season.entries.exclude(version__in=ranked.values("version")).select_related("version__bot")
    context = {
        "ladder": season.ladder,
        "season": season,
        "seasons": season.ladder.seasons.order_by("number"),
        "may_manage": season.ladder.is_run_by(request.user),
        "joinable": places.joinable_bots(season.ladder, request.user),
        "limits": msgspec.structs.asdict(settings.HOTEL_LIMITS) | season.ladder.match_limits,
        "page": page,
        "chart": chart_of(season, [row.version.bot for row in page.rows[:_CHART_LINES]]),
        "unranked": unranked.order_by("pk")[:50],
        "progress": progress(season) if season.phase == SeasonPhase.FINAL else None,
        "rulings": Ruling.objects.filter(season__ladder=season.ladder_id).count(),
    }
    return render(request, "ladders/ladder.html", context)


def rulings(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = find_ladder(slug)
    page = page_of(Ruling.objects.for_display().filter(season__ladder=ladder), request)
    context = {"ladder": ladder, "page": page, "may_manage": ladder.is_run_by(request.user)}
    return render(request, "ladders/rulings.html", context)


def head_to_head(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    season, version = find_season(request, slug), get_object_or_404(Version.objects.for_display(), pk=pk)
    context = {
        "ladder": season.ladder,
        "season": season,
        "version": version,
        "records": records_of(season, pk),
        "may_manage": season.ladder.is_run_by(request.user),
    }
    return render(request, "ladders/head_to_head.html", context)


@require_POST
@login_required
def activate(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ladder, bot = find_ladder(slug), get_object_or_404(Bot, pk=pk)
    place = places.activate(ladder, bot, posted(VersionForm, request)["version"], by=user_of(request))
    until = "until you choose otherwise" if place.version else "and a newer upload will replace it"
    messages.success(request, f"{place.version or bot.current} is active on {ladder}, {until}.")
    return redirect(bot)


@require_POST
@login_required
def withdraw(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    ladder, bot = find_ladder(slug), get_object_or_404(Bot, pk=pk)
    places.withdraw(ladder, bot, by=user_of(request))
    messages.success(request, f"{bot} is withdrawn from {ladder}. Its results stay.")
    return redirect(bot)
