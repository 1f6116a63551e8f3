"""Rating history and its chart. History is stored by bot, so a line continues across versions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from hotel_platform.bots.models import Bot
from hotel_platform.ladders.models import Season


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

    bot: Bot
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


def get_rating_history(season: Season, bot_ids: Sequence[int]) -> list[list[RatingPoint]]:
    """Return each bot's points, oldest first."""
    columns = [f"ratings__{snapshot_key(bot_id)}" for bot_id in bot_ids]
    lines: list[list[RatingPoint]] = [[] for _ in bot_ids]
    snapshots = season.snapshots.order_by("matches")
    for matches, at, *cells in snapshots.values_list("matches", "taken_at", *columns):
        for line, cell in zip(lines, cells, strict=True):
            if cell:
                version, rating, margin = cell
                line.append(RatingPoint(matches, at, version, rating, rating - margin, rating + margin))
    return lines


def build_chart(season: Season, bots: Sequence[Bot]) -> Chart | None:
    """Return None if no bot has enough history for a line."""
    histories = zip(bots, get_rating_history(season, [bot.pk for bot in bots]), strict=True)
    drawn = [(bot, points) for bot, points in histories if len(points) > 1]
    if not drawn:
        return None
    all_points = [point for _, points in drawn for point in points]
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

    def line(bot: Bot, points: list[RatingPoint]) -> ChartLine:
        outline = [(point, point.high) for point in points] + [(point, point.low) for point in points[::-1]]
        changes = [new for old, new in pairwise(points) if new.version != old.version]
        return ChartLine(
            bot,
            points[-1],
            " ".join(f"{x(point)},{y(point.rating)}" for point in points),
            " ".join(f"{x(point)},{y(rating)}" for point, rating in outline),
            [(x(point), y(point.rating)) for point in changes],
        )

    ticks = [(rating, y(rating)) for rating in range(bottom, top + 1, step)]
    return Chart([line(bot, points) for bot, points in drawn], ticks, first, last)


def _choose_tick_step(span: float) -> int:
    return next((step for step in (10, 25, 50, 100, 200, 500) if span <= 5 * step), 1000)
