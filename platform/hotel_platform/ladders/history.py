"""How the ratings of a season's bots moved. It is kept by bot, so a line runs on through new versions."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Final

from hotel_platform.ladders.models import Season, Snapshot, Standing

MAX_SNAPSHOTS: Final = 100


@dataclass(frozen=True)
class Point:
    matches: int
    at: datetime
    version: int
    rating: float
    low: float
    high: float


def snapshot_ratings(season: Season, standings: Iterable[Standing]) -> dict[str, list[float]]:
    bot_of = dict(season.entries.values_list("version", "version__bot"))
    return {
        _key(bot_of[row.version_id]): [row.version_id, round(row.rating, 1), round(row.margin, 1)]
        for row in standings
        if row.rank and row.version_id in bot_of
    }


def add_snapshot(season: Season, matches: int, ratings: dict[str, list[float]]) -> None:
    if not ratings:
        return
    Snapshot.objects.update_or_create(season=season, matches=matches, defaults={"ratings": ratings})
    moments = list(season.snapshots.order_by("matches").values_list("matches", flat=True))
    if len(moments) > MAX_SNAPSHOTS:
        season.snapshots.filter(matches=_least_missed(moments)).delete()


def history_of(season: Season, bot_ids: Sequence[int]) -> list[list[Point]]:
    """For each bot, its points from the oldest on."""
    columns = [f"ratings__{_key(bot_id)}" for bot_id in bot_ids]
    lines: list[list[Point]] = [[] for _ in bot_ids]
    for matches, at, *cells in season.snapshots.order_by("matches").values_list(
        "matches", "taken_at", *columns
    ):
        for line, cell in zip(lines, cells, strict=True):
            if cell:
                version, rating, margin = cell
                line.append(Point(matches, at, version, rating, rating - margin, rating + margin))
    return lines


def _key(bot_id: int) -> str:
    return f"b{bot_id}"  # A query would take bare digits for an index into a list.


def _least_missed(moments: Sequence[int]) -> int:
    """The one that leaves the smallest gap for its age, so that the recent past keeps more detail."""
    triples = zip(moments, moments[1:], moments[2:], strict=False)
    return min(triples, key=lambda near: (near[2] - near[0]) / math.sqrt(moments[-1] - near[1]))[1]
