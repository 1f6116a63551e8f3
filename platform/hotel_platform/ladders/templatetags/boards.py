"""Standings, for the pages of this app and of others."""

from collections.abc import Iterable
from dataclasses import dataclass

from django import template
from django.db.models import F, Q

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.charts import chart_of
from hotel_platform.ladders.models import Bench, Entry, Ladder, Ruling, Season, Standing
from hotel_platform.ladders.participation import Participation, participations
from hotel_platform.matches.models import Match

register = template.Library()


@dataclass(frozen=True)
class _Row:
    """A standing, and where its interval is drawn: in percent of the column's width."""

    standing: Standing
    low: float
    middle: float
    high: float


@register.inclusion_tag("ladders/board.html", takes_context=True)
def board(context: template.Context, standings: Iterable[Standing]) -> dict[str, object]:
    standings = list(standings)
    least = min((standing.low for standing in standings), default=0)
    span = max((standing.high for standing in standings), default=0) - least or 1
    rows = [
        _Row(
            each, *(round(4 + 92 * (value - least) / span, 1) for value in (each.low, each.rating, each.high))
        )
        for each in standings
    ]
    own = Bot.objects.owned_by(context["user"]) if "user" in context else Bot.objects.none()
    return {"rows": rows, "own_bots": set(own.values_list("pk", flat=True))}


@register.inclusion_tag("ladders/ratings.html")
def ratings_of(subject: Bot | Version) -> dict[str, object]:
    """A version's figures, or a bot's wherever it is ranked, with a chart of the first of them."""
    if isinstance(subject, Bot):
        bot, rows = subject, Standing.objects.filter(version__bot=subject, rank__isnull=False)
    else:
        bot, rows = subject.bot, Standing.objects.filter(version=subject)
    running_first = rows.order_by(F("season__closed_at").desc(nulls_first=True), "season__ladder")
    standings = list(running_first.select_related("season__ladder", "version")[:10])
    chart = chart_of(standings[0].season, [bot]) if standings and subject is bot else None
    return {"standings": standings, "chart": chart}


@register.simple_tag
def places_of(subject: Bot | Version) -> list[Participation]:
    if isinstance(subject, Version):
        return participations(subject)
    return participations(subject.current, playing=True) if subject.current else []


@register.simple_tag
def active_entries(user: Visitor) -> Iterable[Entry]:
    own = Entry.objects.filter(version__bot__in=Bot.objects.owned_by(user), season__closed_at=None)
    return own.select_related("season__ladder", "version__bot").order_by("season__ladder", "pk")


@register.simple_tag
def benches_of(user: Visitor) -> Iterable[Bench]:
    """Those that the author has not yet answered with a newer version."""
    newest = Bot.objects.owned_by(user).values("current")
    return Bench.objects.filter(version__in=newest, released_at=None).select_related("ladder", "version__bot")


@register.simple_tag
def ladders_that_enter_authors() -> Iterable[Ladder]:
    return Ladder.objects.filter(enters_authors=True).prefetch_related("organisers").order_by("pk")


@register.simple_tag
def ladders_run_by(user: Visitor) -> Iterable[Ladder]:
    return Ladder.objects.run_by(user).order_by("pk")


@register.inclusion_tag("ladders/match_rulings.html", takes_context=True)
def rulings_on(context: template.Context, match: Match) -> dict[str, object]:
    """Why a ladder's match does not count, or else its organisers' form to void it."""
    if match.contest is None or match.contest.kind != "ladder" or not match.is_done:
        return {}
    seasons = Season.objects.select_related("ladder")
    season = seasons.get(Q(contest=match.contest) | Q(final_contest=match.contest))
    about = Q(match=match) | Q(version__in=match.entrants.values("version"))
    return {
        "match": match,
        "ladder": season.ladder,
        "rulings": Ruling.objects.in_force(season).filter(about).for_display(),
        "may_void": not season.is_closed and season.ladder.is_run_by(context["user"]),
    }
