"""The luck in a game's dice. docs/evaluator.md has the method, and the reason why it is unbiased."""

from dataclasses import replace
from typing import Final

import numpy as np

from hotel_engine import HotelError, Luck, Replay, ReplayError, Roll, State
from hotel_evaluator.catalogue import find_model, load_model
from hotel_evaluator.lookahead import expand_rolls
from hotel_evaluator.model import Chances, Model

LUCK_BOUND: Final = 1.25
"""A seat's luck in a game is never further from zero than this."""
LUCK_TOLERANCE: Final = 0.001
"""How far a seat's stated luck may be from the recomputed one. Processors round a little differently."""

_DECIMALS: Final = 6


def get_step_luck(replay: Replay, model: Model) -> Chances:
    """Return a row for each step, with the luck that counts for each seat. A decision's row is all 0."""
    state = State(replay.ruleset, len(replay.players))
    indexes, faces, before = [], [], []
    for index, step in enumerate(replay.steps):
        if type(roll := step.what) is Roll:
            indexes.append(index)
            faces.append([each.face for each in state.faces()].index(roll.face))
            before.append(state.copy())
        state.apply(step.what)
    eligible = np.ones((state.seats, len(indexes)), dtype=np.float32)
    for fault in replay.faults:
        eligible[fault.seat] = np.array(indexes) < fault.step
    rows = model.pack(expand_rolls(before))
    chances = model.evaluate_rows(rows, eligible.repeat(6, axis=1)).reshape(-1, 6, state.seats)
    luck = np.zeros((len(replay.steps), state.seats))
    luck[indexes] = keep_within_bound(chances - chances.mean(axis=1, keepdims=True), faces)
    return luck


def keep_within_bound(by_face: Chances, faces: list[int]) -> Chances:
    """Return each roll's luck, given that of all its faces, and the face that came.

    A roll counts only in part, or not at all, if some face could take a running total past the bound. That
    part is settled before the face is looked at, so the mean stays 0. It shrinks gradually, because a sharp
    cut could fall on a different roll on a processor that rounds differently.
    """
    luck: Chances = by_face[np.arange(len(faces)), faces]
    totals = luck.cumsum(axis=0) - luck
    at_risk = np.abs(totals[:, None] + by_face).max(axis=(1, 2)) > LUCK_BOUND
    if at_risk.any():
        first = int(at_risk.argmax())
        total = totals[first]
        for roll in range(first, len(luck)):
            room = np.maximum(LUCK_BOUND - total * np.sign(by_face[roll]), 0)
            luck[roll] *= min(1.0, (room / np.maximum(np.abs(by_face[roll]), 1e-12)).min())
            total += luck[roll]
    return luck


def measure_luck(replay: Replay, model: Model) -> Luck:
    """Return each seat's luck in the game. Its points less its luck are its skill score."""
    return Luck(model.id, tuple(get_step_luck(replay, model).sum(axis=0).round(_DECIMALS).tolist()))


def with_luck(replay: Replay) -> Replay:
    """Return the replay with its luck, or unchanged if there is no model for its ruleset."""
    model = find_model(replay.ruleset, len(replay.players))
    return replace(replay, luck=measure_luck(replay, model)) if model else replay


def verify_luck(replay: Replay) -> None:
    """Measure a verified replay's luck again, if it states any. Raises `ReplayError` if it differs."""
    if replay.luck is None:
        return
    try:
        found = measure_luck(replay, load_model(replay.luck.model))
    except HotelError as error:
        raise ReplayError(f"luck.model: {error}") from None
    for seat, (stated, actual) in enumerate(zip(replay.luck.seats, found.seats, strict=True)):
        if not abs(stated - actual) <= LUCK_TOLERANCE:
            raise ReplayError(f"luck.seats[{seat}] is {stated}, but the steps give {actual}.")
