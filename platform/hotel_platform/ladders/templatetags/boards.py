"""Standings, for the pages of this app and of others."""

from collections.abc import Iterable
from dataclasses import dataclass

from django import template

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Standing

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
    return {"rows": rows, "user": context.get("user")}


@register.inclusion_tag("ladders/ratings.html")
def ratings_of(version: Version) -> dict[str, object]:
    return {
        "version": version,
        "standings": version.standings.select_related("season__ladder").order_by("-season"),
    }
