"""Forecasts how many games a plan takes, and how much its results depend on luck."""

from collections import Counter
from dataclasses import dataclass
from typing import Final

import numpy as np

from hotel_scoring.tournaments import round_robin, swiss
from hotel_scoring.tournaments.brackets import Side, build_bracket, seed_first_round
from hotel_scoring.tournaments.plan import Format, Plan, Stage
from hotel_scoring.tournaments.table_assignment import get_table_sizes, snake_draft

STRONGER_WIN_RATE: Final = 0.55
"""The share of two-seat games that the slightly stronger bot wins."""
_TRIALS: Final = 40_000


@dataclass(frozen=True)
class StageForecast:
    stage: Stage
    rounds: int
    matches: int
    games: int
    stronger_wins: float
    """How often the 55% bot tops the stage's largest table: in a knock-out, how often it advances."""
    equal_wins: float
    """The same for a bot that is no stronger, for comparison."""


@dataclass(frozen=True)
class Forecast:
    """Counts are exact if nobody leaves, no table ties and double elimination needs no second final."""

    stages: tuple[StageForecast, ...]

    @property
    def rounds(self) -> int:
        return sum(stage.rounds for stage in self.stages)

    @property
    def matches(self) -> int:
        return sum(stage.matches for stage in self.stages)

    @property
    def games(self) -> int:
        return sum(stage.games for stage in self.stages)


def forecast(plan: Plan, entrants: int) -> Forecast:
    """Raises `TournamentError` if the plan cannot have this many entrants."""
    plan.check_size(entrants)
    groups = [len(group) for group in snake_draft(entrants, plan.group_count(entrants))]
    stages: dict[Stage, list[list[int]]] = {}
    if plan.has_league:
        stages[Stage.LEAGUE] = _league_table_sizes(plan, groups)
    if plan.has_bracket:
        qualified = sum(min(size, plan.qualifiers) for size in groups) if plan.has_league else entrants
        stages |= _knock_out_table_sizes(plan, qualified)
    return Forecast(tuple(_forecast_stage(plan, stage, rounds) for stage, rounds in stages.items()))


def _league_table_sizes(plan: Plan, groups: list[int]) -> list[list[int]]:
    """For each round, the sizes of its tables."""
    if plan.format is Format.SWISS:
        tables = [size for size in get_table_sizes(groups[0], plan.table_size) if size > 1]
        return [tables] * swiss.round_count(plan, groups[0])
    schedules = [round_robin.schedule(size, plan.table_size) for size in groups]
    return [
        [len(table) for rounds in schedules if index < len(rounds) for table in rounds[index]]
        for index in range(max(map(len, schedules)))
    ]


def _knock_out_table_sizes(plan: Plan, entrants: int) -> dict[Stage, list[list[int]]]:
    seated = Counter(dict(enumerate(map(len, seed_first_round(entrants, plan.table_size)))))
    columns: dict[Stage, dict[int, list[int]]] = {}
    double = plan.format is Format.DOUBLE_ELIMINATION
    for slot, node in enumerate(build_bracket(entrants, plan.table_size, double=double)):
        seated[slot] += sum(seated[feed.node] > feed.loser for feed in node.feeds)
        if seated[slot] > 1 and node.side is not Side.RESET:
            stage = Stage.FINAL if node.side is Side.FINAL else Stage.KNOCK_OUT
            columns.setdefault(stage, {}).setdefault(node.column, []).append(seated[slot])
    return {stage: list(rounds.values()) for stage, rounds in columns.items()}


def _forecast_stage(plan: Plan, stage: Stage, rounds: list[list[int]]) -> StageForecast:
    sizes = [size for tables in rounds for size in tables]
    games, size = sum(sizes) * plan.deals(stage), max(sizes)
    return StageForecast(stage, len(rounds), len(sizes), games, _simulate_wins(plan, stage, size), 1 / size)


def _simulate_wins(plan: Plan, stage: Stage, size: int) -> float:
    """Simulate independent games. Rotating on the same deals removes some luck, so this underestimates."""
    odds = np.array([STRONGER_WIN_RATE] + [1 - STRONGER_WIN_RATE] * (size - 1))
    odds /= odds.sum()
    random = np.random.default_rng(0)
    wins = random.multinomial(size * plan.deals(stage), odds, _TRIALS)
    deals_left = 0 if stage is Stage.LEAGUE else plan.tie_cap
    while True:
        top = wins == wins.max(axis=1, keepdims=True)
        tied, deals = top.sum(axis=1) > 1, min(plan.tie_deals, deals_left)
        if not deals or not tied.any():
            return round(float((top[:, 0] / top.sum(axis=1)).mean()), 2)
        wins[tied] += random.multinomial(size * deals, odds, int(tied.sum()))
        deals_left -= deals
