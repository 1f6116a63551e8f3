"""A version's costliest kinds of mistake, for its page."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Final

from django import template
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from hotel_platform.bots.models import Version
from hotel_platform.insights.models import ReviewedGame
from hotel_platform.insights.tallies import MistakeTally
from hotel_platform.matches.models import Match
from hotel_viewer.mistakes import MIN_LOSS, MistakeKind

register = template.Library()

MAX_KINDS: Final = 6
MAX_LINKS: Final = 3
LABELS: Final = {
    MistakeKind.NEEDLESS_BUY: "Buys land that it should leave",
    MistakeKind.MISSED_BUY: "Leaves land that it should buy",
    MistakeKind.WRONG_BUY: "Buys the wrong land",
    MistakeKind.NEEDLESS_PLAN: "Builds when it should keep its cash",
    MistakeKind.MISSED_PLAN: "Does not build when it should",
    MistakeKind.WRONG_PLAN: "Builds at the wrong hotel",
    MistakeKind.LARGE_PLAN: "Plans too many buildings at once",
    MistakeKind.SMALL_PLAN: "Plans too few buildings at once",
    MistakeKind.NEEDLESS_ENTRANCE: "Buys an entrance when it should keep its cash",
    MistakeKind.MISSED_ENTRANCE: "Turns down an entrance",
    MistakeKind.WRONG_ENTRANCE: "Puts an entrance in the wrong place",
    MistakeKind.NEEDLESS_FACILITIES: "Buys facilities when it should keep its cash",
    MistakeKind.MISSED_FACILITIES: "Does not buy facilities when it should",
    MistakeKind.WRONG_FACILITIES: "Buys facilities when something else is better",
    MistakeKind.MISSED_BUILD: "Turns down a free phase",
    MistakeKind.WRONG_BUILD: "Takes a free phase at the wrong hotel",
    MistakeKind.WRONG_SELL: "Auctions the wrong deed",
    MistakeKind.HIGH_BID: "Pays too much at an auction",
    MistakeKind.MISSED_BID: "Passes at an auction when it should bid",
    MistakeKind.MISSED_CLAIM: "Does not claim its money",
}


@dataclass(frozen=True)
class _Row:
    label: str
    count: int
    points_per_game: float
    links: list[tuple[str, str]]


@register.inclusion_tag("insights/mistakes.html")
def mistakes_table(version: Version) -> dict[str, object]:
    # Visibility and pruning are checked now, because both can change after a game was reviewed.
    is_public = Exists(Match.objects.public().filter(pk=OuterRef("game__match")))
    sample = ReviewedGame.objects.filter(is_public, version=version).annotate(
        is_pruned=Q(game__decisions=b"")
    )
    by_kind: dict[str, dict[int, MistakeTally]] = defaultdict(dict)
    for reviewed in sample:
        for kind, tally in reviewed.get_tallies().items():
            by_kind[kind][reviewed.game_id] = tally
    pruned = {reviewed.game_id for reviewed in sample if reviewed.is_pruned}
    rows = [_build_row(MistakeKind(kind), games, len(sample), pruned) for kind, games in by_kind.items()]
    rows.sort(key=lambda row: -row.points_per_game)
    return {"games": len(sample), "kinds": rows[:MAX_KINDS], "min_points": round(100 * MIN_LOSS)}


def _build_row(kind: MistakeKind, games: dict[int, MistakeTally], sample_size: int, pruned: set[int]) -> _Row:
    worst = sorted(games.keys() - pruned, key=lambda pk: (-games[pk].worst_loss, pk))[:MAX_LINKS]
    return _Row(
        LABELS[kind],
        sum(tally.count for tally in games.values()),
        100 * sum(tally.loss for tally in games.values()) / sample_size,
        [(f"Game {pk}", f"{reverse('game', args=[pk])}#step={games[pk].worst_step}") for pk in worst],
    )
