"""What the model should have said about each position of a finished game."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from hotel_engine import Decision
from hotel_evaluator.features import Array
from hotel_evaluator.lookahead import expand_rolls
from hotel_evaluator.model import Chances, Model
from hotel_evaluator.training.self_play import DECISION, Game

_LAMBDA: Final = 0.8
_END: Final = DECISION - 1
# An auction can have dozens of bids, in positions that hardly differ.
_SHARE_OF_BIDS: Final = 0.3


def make_examples(model: Model, games: Sequence[Game], rng: np.random.Generator) -> tuple[Array, Chances]:
    """Return positions as rows, and their targets: the returns of TD(λ), less the luck of each roll.

    Taking the luck out costs six evaluations a roll, and removes most of a target's noise.
    """
    states = [state for game in games for state in game.states]
    faces = np.array([face for game in games for face in (*game.faces, _END)])
    experts = np.repeat([game.expert for game in games], [len(game.states) for game in games])
    rows = model.pack(states, experts)
    is_roll, goes_on = faces > DECISION, faces != _END

    outcomes = expand_rolls(states[index] for index in np.flatnonzero(is_roll))
    by_face = model.evaluate_rows(model.pack(outcomes, experts[is_roll].repeat(6))).reshape(
        -1, 6, model.seats
    )
    values, follows_roll = np.empty((len(rows), model.seats)), np.roll(is_roll, 1)
    values[follows_roll] = by_face[np.arange(len(by_face)), faces[is_roll]]
    values[~follows_roll] = model.evaluate_rows(rows[~follows_roll])
    following = np.roll(values, -1, axis=0)
    following[is_roll] = by_face.mean(axis=1)
    errors = (following - values) * goes_on[:, None]
    targets = values + sum_ahead(errors, np.where(is_roll, _LAMBDA, 1.0) * goes_on)

    is_bid = np.array([state.decision is Decision.BID for state in states])
    is_left_out = is_bid & np.roll(is_bid, 1) & (rng.random(len(rows)) > _SHARE_OF_BIDS)
    return rows[goes_on & ~is_left_out], targets[goes_on & ~is_left_out]


def sum_ahead(errors: Chances, carry: Chances) -> Chances:
    """Return the sums that satisfy `sums[n] = errors[n] + carry[n] * sums[n + 1]`."""
    sums, carry, span = errors.copy(), carry.copy(), 1
    # Each pass doubles the number of later errors that a sum includes.
    while span < len(sums):
        sums[:-span] += carry[:-span, None] * sums[span:]
        carry[:-span] *= carry[span:]
        span *= 2
    return sums
