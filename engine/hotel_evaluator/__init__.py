"""Each seat's chance to win from a position, and the luck in a game's dice. It needs only NumPy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hotel_engine import HotelError, State
from hotel_evaluator.catalogue import find_model, load_model
from hotel_evaluator.lookahead import rate_actions
from hotel_evaluator.luck import (
    LUCK_BOUND,
    LUCK_TOLERANCE,
    get_step_luck,
    measure_luck,
    verify_luck,
    with_luck,
)
from hotel_evaluator.model import Model

__all__ = [
    "LUCK_BOUND",
    "LUCK_TOLERANCE",
    "Model",
    "evaluate",
    "find_model",
    "get_step_luck",
    "load_model",
    "measure_luck",
    "rate_actions",
    "verify_luck",
    "with_luck",
]


def evaluate(states: State | Sequence[State]) -> NDArray[np.float64]:
    """Return each seat's chance to win. For a list of states of one game, return a row for each.

    A call costs about as much as fifty positions do, so evaluate many at once. Raises `HotelError` unless
    the ruleset is a built-in one: see `find_model`.
    """
    if isinstance(states, State):
        return np.asarray(evaluate([states])[0])
    if not states:
        return np.empty((0, 0))
    ruleset = states[0].ruleset
    model = find_model(ruleset, states[0].seats)
    if model is None:
        raise HotelError(
            f"There is no model for this ruleset ({ruleset.name}), only for the built-in ones as they come. "
            "Use state.win_shares() instead."
        )
    return model.evaluate(states)
