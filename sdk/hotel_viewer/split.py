"""Splits each seat's result into its chance at the start, its luck, and what the decisions did."""

from collections.abc import Sequence

import numpy as np

from hotel_engine import Action, Replay, State
from hotel_evaluator.lookahead import after
from hotel_scoring.scores import score_game
from hotel_viewer.chances import SCALE
from hotel_viewer.frames import Json


def build_split(replay: Replay, start: Sequence[float], luck: Sequence[float]) -> list[Json]:
    """Return a row for each seat, in thousandths. `decisions` is the rest, so that a row adds up exactly."""
    rows = []
    for seat, points in enumerate(_get_points(replay)):
        first, dice, result = (round(SCALE * part) for part in (start[seat], luck[seat], points))
        rows.append({"start": first, "luck": dice, "decisions": result - first - dice, "result": result})
    return rows


def split_by_playouts(replay: Replay, effort: int) -> list[Json]:
    """Estimate the split of a short game without faults, by simulating at most about `effort` turns.

    Playouts assume the sensible action, so only a decision that departs from it changes the chances. All
    other change comes from the dice.
    """
    first = State(replay.ruleset, len(replay.players))
    state, departures = first.copy(), []
    for step in replay.steps:
        if isinstance(step.what, Action) and step.what != state.sensible_action():
            departures.append((state.copy(), after(state, step.what)))
        state.apply(step.what)
    limit = replay.ruleset.max_turns
    turns = limit + sum(2 * (1 + limit - before.turns) for before, _ in departures)
    count = max(1, effort // turns)
    start = first.win_shares(count, 0)
    luck = np.subtract(_get_points(replay), start)
    for seed, (before, then) in enumerate(departures, 1):
        luck -= np.subtract(then.win_shares(count, seed), before.win_shares(count, seed))
    return build_split(replay, start, luck.tolist())


def _get_points(replay: Replay) -> list[float]:
    return [score.points for score in score_game(replay.result, replay.faults)]
