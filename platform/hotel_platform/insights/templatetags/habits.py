"""A version's habits and faults, for its page and its bot's."""

from dataclasses import dataclass

from django import template
from django.urls import reverse

from hotel_engine import FaultKind
from hotel_platform.bots.models import Bot, Version
from hotel_platform.insights.models import Habits
from hotel_platform.insights.tallies import Tally
from hotel_platform.ladders.models import Entry, Season
from hotel_platform.matches.models import Game

register = template.Library()

_FAULT_DESCRIPTIONS = {
    FaultKind.CRASH: "It raised an error or exited.",
    FaultKind.TIMEOUT: "It used up its clock.",
    FaultKind.ILLEGAL: "Its answer was not a legal action.",
    FaultKind.MEMORY: "It ran out of memory.",
    FaultKind.NO_START: "It never reached the referee.",
}


@dataclass(frozen=True)
class _HotelRow:
    name: str
    shares: tuple[float, float, float]
    entrances: float


@dataclass(frozen=True)
class _FaultRow:
    kind: str
    description: str
    count: int
    share: float
    links: list[tuple[str, str]]


@register.simple_tag
def playing_version(bot: Bot) -> Version | None:
    """The version that plays on the bot's first public ladder, or else the one that would be entered."""
    public = Season.objects.running().filter(ladder__is_private=False)
    entries = Entry.objects.filter(version__bot=bot, season__in=public)
    if entry := entries.select_related("version").order_by("season__ladder").first():
        return entry.version
    kept = (
        bot.places.filter(is_active=True, ladder__is_private=False)
        .exclude(version=None)
        .order_by("ladder")
        .first()
    )
    return kept.version if kept else bot.current


@register.inclusion_tag("insights/habits.html")
def habits_table(version: Version) -> dict[str, object]:
    habits = Habits.objects.filter(pk=version.pk).first()
    tally = habits.get_tally() if habits else Tally()
    hotels = [
        _HotelRow(
            name,
            (row.bought / row.games, row.developed / row.games, row.facilities / row.games),
            row.entrances / row.games,
        )
        for name, row in tally.hotels.items()
    ]
    hotels.sort(key=lambda row: row.shares, reverse=True)
    return {"version": version, "games": tally.games, "hotels": hotels, "faults": _build_fault_rows(tally)}


def _build_fault_rows(tally: Tally) -> list[_FaultRow]:
    matches = {example.match for faults in tally.faults.values() for example in faults.latest}
    games = Game.objects.public().filter(match__in=matches).exclude(decisions=b"")
    game_ids = {tuple(key): pk for pk, *key in games.values_list("pk", "match", "deal", "sitting")}
    rows = []
    for kind, faults in tally.faults.items():
        links = [
            (f"Game {pk}", f"{reverse('game', args=[pk])}#step={example.step}")
            for example in faults.latest
            if (pk := game_ids.get((example.match, example.deal, example.sitting)))
        ]
        description = _FAULT_DESCRIPTIONS[FaultKind(kind)]
        rows.append(
            _FaultRow(kind.replace("_", " "), description, faults.count, faults.count / tally.games, links)
        )
    return sorted(rows, key=lambda row: -row.count)
