"""Reviews a game with the evaluator. The data has the keys that `hotel_viewer.chances` lists, and these:

model     the model's id. `playouts` and every `margin` are 0
split     for each seat: start + luck + decisions = result, and the number and the total loss of its
          mistakes
mistakes  step, seat, kind, better, loss: all of them, where `costly` has only the largest
judged    how many of the game's `choices` were judged
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Final

from hotel_engine import Bid, Decision, HotelError, Replay, Ruleset, State
from hotel_evaluator import Model, find_model, load_model, measure_luck
from hotel_evaluator.lookahead import expand_rolls
from hotel_evaluator.model import Chances
from hotel_viewer.chances import FORMAT, MAX_FINDINGS, MAX_POINTS, SCALE, pick_evenly
from hotel_viewer.frames import Json
from hotel_viewer.mistakes import (
    MAX_CHOICES,
    MIN_LOSS,
    Choice,
    Mistake,
    evaluate_at,
    find_mistakes,
    list_choices,
)
from hotel_viewer.split import build_split

__all__ = ["choose_model", "review_game"]

# A decision's swing is the difference of two single estimates, which is noisier than a mistake's loss.
_MIN_DECISION_SWING: Final = 2 * MIN_LOSS


def choose_model(ruleset: Ruleset, seats: int, model_id: str = "") -> Model | None:
    """Return a game's own model if this release has it, or else the current one for its ruleset, if any."""
    with suppress(HotelError):
        if model_id and (model := load_model(model_id)).covers(ruleset, seats):
            return model
    return find_model(ruleset, seats)


def review_game(replay: Replay, model: Model | None = None) -> Json | None:
    """Review a verified game, by default with its own model. Return None if its ruleset has no model."""
    model = model or choose_model(
        replay.ruleset, len(replay.players), replay.luck.model if replay.luck else ""
    )
    if model is None:
        return None
    positions = _list_positions(replay)
    chances = dict(
        zip(positions, evaluate_at(replay, model, [*positions.values()], [*positions]), strict=True)
    )
    choices = list_choices(replay)
    mistakes = find_mistakes(replay, model, choices)

    luck = (replay.luck or measure_luck(replay, model)).seats
    split = build_split(replay, model.evaluate([positions[0]])[0].tolist(), luck)
    for seat, row in enumerate(split):
        losses = [_scale(mistake.loss) for mistake in mistakes if mistake.seat == seat]
        row |= {"mistakes": len(losses), "loss": sum(losses)}
    swings = _find_dice_swings(replay, model, positions, chances)
    swings += _find_decision_swings(replay, chances, choices)
    return {
        "format": FORMAT,
        "playouts": 0,
        "model": model.id,
        "curve": [
            {"step": step, "chances": list(map(_scale, chances[step].tolist()))}
            for step in pick_evenly(list(chances), MAX_POINTS)
        ],
        "swings": _sort_swings(swings),
        "costly": [_mistake_to_dict(each) | {"margin": 0} for each in _pick_costliest(mistakes)],
        "mistakes": [_mistake_to_dict(each) | {"kind": each.kind.value} for each in mistakes],
        "split": split,
        "choices": len(choices),
        "judged": min(len(choices), MAX_CHOICES),
    }


def _scale(chance: float) -> int:
    return round(SCALE * chance)


def _mistake_to_dict(mistake: Mistake) -> Json:
    return {
        "step": mistake.step,
        "seat": mistake.seat,
        "better": str(mistake.better),
        "loss": _scale(mistake.loss),
    }


def _list_positions(replay: Replay) -> dict[int, State]:
    """Return the position after each number of steps, apart from those within an auction."""
    state = State(replay.ruleset, len(replay.players))
    positions = {0: state.copy()}
    for count, step in enumerate(replay.steps, 1):
        state.apply(step.what)
        if state.decision is not Decision.BID:
            positions[count] = state.copy()
    return positions


def _build_swing(step: int, seat: int, cause: str, change: float) -> Json:
    return {"step": step, "seat": seat, "margin": 0, "cause": cause, "change": _scale(float(change))}


def _sort_swings(swings: list[Json]) -> list[Json]:
    return sorted(swings, key=lambda swing: -abs(swing["change"]))


def _find_dice_swings(
    replay: Replay, model: Model, positions: dict[int, State], chances: dict[int, Chances]
) -> list[Json]:
    """Return the luck of the rolls at which the curve moves most."""
    moves = {
        first: abs(chances[end][replay.steps[first].seat] - chances[first][replay.steps[first].seat])
        for first, end in pairwise(chances)
        if positions[first].is_chance
    }
    rolls = sorted(moves, key=lambda index: -moves[index])[: 3 * MAX_FINDINGS]
    faces = expand_rolls(positions[index] for index in rolls)
    by_face = evaluate_at(replay, model, faces, [index for index in rolls for _ in range(6)])
    swings = []
    for index, rows in zip(rolls, by_face.reshape(-1, 6, model.seats), strict=True):
        step = replay.steps[index]
        came = [face == step.what for face in positions[index].faces()].index(True)
        if abs(luck := rows[came, step.seat] - rows[:, step.seat].mean()) >= MIN_LOSS:
            swings.append(_build_swing(index, step.seat, "dice", luck))
    return _sort_swings(swings)[:MAX_FINDINGS]


def _find_decision_swings(
    replay: Replay, chances: dict[int, Chances], choices: Sequence[Choice]
) -> list[Json]:
    """An auction is one swing, which belongs to its winning bid, or to the sale if nobody bid."""
    by_step = {choice.step: choice for choice in choices}
    swings = []
    for first, end in pairwise(chances):
        bids = (index for index in reversed(range(first, end)) if isinstance(replay.steps[index].what, Bid))
        choice = by_step.get(next(bids, first))
        if choice is None or any(first < fault.step <= end for fault in replay.faults):
            continue
        seat = choice.state.seat
        change = chances[end][seat] - chances[first][seat]
        if abs(change) >= _MIN_DECISION_SWING and len(choice.state.legal_actions()) > 1:
            swings.append(_build_swing(choice.step, seat, "decision", change))
    return _sort_swings(swings)[:MAX_FINDINGS]


def _pick_costliest(mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The seats take turns, so that a weak opponent's mistakes do not crowd out an author's own."""
    seen: Counter[int] = Counter()
    turns = {}
    for mistake in sorted(mistakes, key=lambda mistake: -mistake.loss):
        seen[mistake.seat] += 1
        turns[mistake] = seen[mistake.seat]
    picked = sorted(turns, key=lambda mistake: turns[mistake])[:MAX_FINDINGS]
    return sorted(picked, key=lambda mistake: -mistake.loss)
