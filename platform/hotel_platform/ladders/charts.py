"""The geometry of a chart of rating history. Every coordinate is in percent of the plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hotel_platform.bots.models import Bot
from hotel_platform.ladders.history import Point, history_of
from hotel_platform.ladders.models import Season


@dataclass(frozen=True)
class Line:
    bot: Bot
    last: Point
    points: str
    band: str
    """The outline of its interval."""
    new_versions: list[tuple[str, str]]


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    ticks: list[tuple[int, str]]
    """Round ratings, each with its height."""
    first_match: int
    last_match: int


def chart_of(season: Season, bots: Sequence[Bot]) -> Chart | None:
    """None until there is a line to draw."""
    histories = zip(bots, history_of(season, [bot.pk for bot in bots]), strict=True)
    drawn = [(bot, points) for bot, points in histories if len(points) > 1]
    if not drawn:
        return None
    every = [point for _, points in drawn for point in points]
    first, last = min(point.matches for point in every), max(point.matches for point in every)
    # The first intervals are huge, and would flatten the rest: only the latest must fit.
    heights = [point.rating for point in every]
    if len(drawn) == 1:
        heights += [every[-1].low, every[-1].high]
    step = _round_step(max(heights) - min(heights))
    bottom, top = step * math.floor(min(heights) / step), step * (math.floor(max(heights) / step) + 1)

    def x(point: Point) -> str:
        return f"{100 * (point.matches - first) / (last - first):.1f}"

    def y(rating: float) -> str:
        return f"{min(100, max(0, 100 * (top - rating) / (top - bottom))):.1f}"

    def line(bot: Bot, points: list[Point]) -> Line:
        outline = [(point, point.high) for point in points] + [(point, point.low) for point in points[::-1]]
        changes = [new for old, new in pairwise(points) if new.version != old.version]
        return Line(
            bot,
            points[-1],
            " ".join(f"{x(point)},{y(point.rating)}" for point in points),
            " ".join(f"{x(point)},{y(rating)}" for point, rating in outline),
            [(x(point), y(point.rating)) for point in changes],
        )

    ticks = [(rating, y(rating)) for rating in range(bottom, top + 1, step)]
    return Chart([line(bot, points) for bot, points in drawn], ticks, first, last)


def _round_step(span: float) -> int:
    return next((step for step in (10, 25, 50, 100, 200, 500) if span <= 5 * step), 1000)
