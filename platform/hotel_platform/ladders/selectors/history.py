"""Rating history and its chart. History is stored by bot, so a line continues across versions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import Final

from django.db.models import F, Q

from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models import Season

_ANCHORS: Final = 32

Cell = Sequence[float]
"""A version's id, rating and margin."""


@dataclass(frozen=True)
class RatingPoint:
    matches: int
    at: datetime
    version: int
    rating: float
    low: float
    high: float


@dataclass(frozen=True)
class ChartLine:
    """One bot's line, as SVG coordinates in percent of the plot area."""

    version: Version
    """The one at its last point."""
    last: RatingPoint
    points: str
    band: str
    """The outline of the 95% interval."""
    new_versions: list[tuple[str, str]]


@dataclass(frozen=True)
class Chart:
    lines: list[ChartLine]
    ticks: list[tuple[int, str]]
    """The ratings to label on the axis, each with its y coordinate."""
    first_match: int
    last_match: int


def snapshot_key(bot_id: int) -> str:
    return f"b{bot_id}"  # A JSON lookup would treat a key of only digits as a list index.


def choose_anchors(cells: Iterable[Cell]) -> list[Cell]:
    """Return the best-known ratings of a snapshot, so that a chart can find its scale without reading all."""
    return sorted(cells, key=lambda cell: cell[2])[:_ANCHORS]


def get_rating_history(season: Season, bot_ids: Sequence[int]) -> list[list[RatingPoint]]:
    """Return each bot's points, oldest first, on today's scale.

    Each fit measures from house:random, which seldom wins, so one win of it moves every rating. A version
    never changes, so each snapshot is shifted until its versions agree on average with their ratings today.
    """
    columns = [f"ratings__{snapshot_key(bot_id)}" for bot_id in bot_ids]
    lines: list[list[RatingPoint]] = [[] for _ in bot_ids]
    snapshots = list(
        season.snapshots.order_by("matches").values_list("matches", "taken_at", "anchors", *columns)
    )
    today = _get_current_ratings(season) if snapshots else {}
    for matches, at, anchors, *cells in snapshots:
        shift = _get_shift(anchors, today)
        for line, cell in zip(lines, cells, strict=True):
            if cell:
                version, rating, margin = cell[0], round(cell[1] + shift, 1), cell[2]
                line.append(RatingPoint(matches, at, version, rating, rating - margin, rating + margin))
    return lines


def _get_current_ratings(season: Season) -> dict[float, Cell]:
    """By version, on the scale of the leaderboard."""
    cells = season.standings.values_list("version", "rating", (F("high") - F("low")) / 2)
    if not season.is_closed:
        return {cell[0]: cell for cell in cells}
    # The final run has a scale of its own, which the versions that had left before it are not on.
    sealed = season.sealed_entries.exclude(version=None).values("version")
    final = {cell[0]: cell for cell in cells.filter(Q(version__in=sealed) | ~Q(version__bot__house=""))}
    last = season.snapshots.latest("matches").ratings.values()
    shift = _get_shift(last, final)
    earlier = [*(cell for cell in cells if cell[0] not in final), *last]
    return {version: (version, rating + shift, margin) for version, rating, margin in earlier}


def _get_shift(cells: Iterable[Cell], target: Mapping[float, Cell]) -> float:
    """Return how much higher `target` rates the versions that both have, weighted by precision."""
    pairs = [(cell, target[cell[0]]) for cell in cells if cell[0] in target]
    if not pairs:
        return 0.0
    weights = [1 / max(1.0, then[2] ** 2 + now[2] ** 2) for then, now in pairs]
    return fmean([now[1] - then[1] for then, now in pairs], weights)


def build_chart(season: Season, bots: Sequence[Bot]) -> Chart | None:
    """Return None if no bot has enough history for a line."""
    histories = get_rating_history(season, [bot.pk for bot in bots])
    versions = Version.objects.for_display().in_bulk([points[-1].version for points in histories if points])
    drawn = [points for points in histories if len(points) > 1]
    if not drawn:
        return None
    all_points = [point for points in drawn for point in points]
    first, last = min(point.matches for point in all_points), max(point.matches for point in all_points)
    # Early intervals are so wide that they would flatten the lines, so only the latest has to fit.
    heights = [point.rating for point in all_points]
    if len(drawn) == 1:
        heights += [all_points[-1].low, all_points[-1].high]
    step = _choose_tick_step(max(heights) - min(heights))
    bottom, top = step * math.floor(min(heights) / step), step * (math.floor(max(heights) / step) + 1)

    def x(point: RatingPoint) -> str:
        return f"{100 * (point.matches - first) / (last - first):.1f}"

    def y(rating: float) -> str:
        return f"{min(100, max(0, 100 * (top - rating) / (top - bottom))):.1f}"

    def line(points: list[RatingPoint]) -> ChartLine:
        outline = [(point, point.high) for point in points] + [(point, point.low) for point in points[::-1]]
        changes = [new for old, new in pairwise(points) if new.version != old.version]
        return ChartLine(
            versions[points[-1].version],
            points[-1],
            " ".join(f"{x(point)},{y(point.rating)}" for point in points),
            " ".join(f"{x(point)},{y(rating)}" for point, rating in outline),
            [(x(point), y(point.rating)) for point in changes],
        )

    ticks = [(rating, y(rating)) for rating in range(bottom, top + 1, step)]
    return Chart([line(points) for points in drawn], ticks, first, last)


def _choose_tick_step(span: float) -> int:
    return next((step for step in (10, 25, 50, 100, 200, 500) if span <= 5 * step), 1000)
