"""Finds the decisions of a game that the evaluator rates well below another action."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

import numpy as np

from hotel_engine import Action, Bid, Claim, Decision, Pass, Plan, Replay, State
from hotel_evaluator import Model
from hotel_evaluator.lookahead import after, expand_rolls
from hotel_evaluator.model import Chances
from hotel_viewer.auctions import list_endings, list_other_answers
from hotel_viewer.chances import pick_evenly

MIN_LOSS: Final = 0.03
"""A smaller loss of winning chance is too often the model's own error. See benchmarks/bots/reviews.py."""
MAX_CHOICES: Final = 300
_FINALISTS: Final = 3

Alternatives = dict[Action, list[State]]
"""Actions, each with the positions that it may lead to. The worst of those counts."""


class MistakeKind(StrEnum):
    """The values are stored."""

    NEEDLESS_BUY = "needless_buy"
    MISSED_BUY = "missed_buy"
    WRONG_BUY = "wrong_buy"
    NEEDLESS_PLAN = "needless_plan"
    MISSED_PLAN = "missed_plan"
    WRONG_PLAN = "wrong_plan"
    LARGE_PLAN = "large_plan"
    SMALL_PLAN = "small_plan"
    NEEDLESS_ENTRANCE = "needless_entrance"
    MISSED_ENTRANCE = "missed_entrance"
    WRONG_ENTRANCE = "wrong_entrance"
    NEEDLESS_FACILITIES = "needless_facilities"
    MISSED_FACILITIES = "missed_facilities"
    WRONG_FACILITIES = "wrong_facilities"
    MISSED_BUILD = "missed_build"
    WRONG_BUILD = "wrong_build"
    WRONG_SELL = "wrong_sell"
    HIGH_BID = "high_bid"
    MISSED_BID = "missed_bid"
    MISSED_CLAIM = "missed_claim"


@dataclass(frozen=True)
class Mistake:
    step: int
    """The number of steps before the decision."""
    seat: int
    kind: MistakeKind
    better: Action
    loss: float
    """The winning chance that it lost, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Choice:
    """A decision to judge."""

    step: int
    state: State
    chosen: Action
    outcome: State
    """The position after the action, or after the auction."""


def list_choices(replay: Replay) -> list[Choice]:
    """Return the bots' own decisions. Of an auction, return only each bidder's pass and the winning bid."""
    faulted_at = {fault.seat: fault.step for fault in replay.faults}
    state = State(replay.ruleset, len(replay.players))
    choices: list[Choice] = []
    answers: dict[int | None, tuple[int, State, Action]] = {}  # A pass by seat, and the top bid as None.
    for index, step in enumerate(replay.steps):
        if not isinstance(step.what, Action) or isinstance(step.what, Claim):
            state.apply(step.what)
            continue
        key = None if isinstance(step.what, Bid) else step.seat
        answers[key] = index, state.copy(), step.what
        is_bid = state.decision is Decision.BID
        state.apply(step.what)
        if not is_bid or state.decision is not Decision.BID:
            choices += [Choice(*answer, state.copy()) for answer in answers.values()]
            answers.clear()
    own = [each for each in choices if each.step < faulted_at.get(each.state.seat, len(replay.steps))]
    return sorted(own, key=lambda choice: choice.step)


def find_mistakes(
    replay: Replay, model: Model, choices: Sequence[Choice], min_loss: float = MIN_LOSS
) -> list[Mistake]:
    """Judge some of `list_choices(replay)`, or an even sample of them if there are over `MAX_CHOICES`.

    An action must be better both in the position that it leads to and, as `rate_actions` has it, after the
    next roll. The first test is a sixth of the cost, and an error of the model seldom passes both.
    """
    others = {choice: list_alternatives(choice) for choice in pick_evenly(choices, MAX_CHOICES)}
    suspects = {}
    for choice, gains in _rate(replay, model, others, look_ahead=False):
        best = sorted(gains, key=lambda action: -gains[action])[:_FINALISTS]
        if finalists := {action: others[choice][action] for action in best if gains[action] >= min_loss / 2}:
            suspects[choice] = finalists
    mistakes = []
    for choice, gains in _rate(replay, model, suspects, look_ahead=True):
        better = max(gains, key=lambda action: gains[action])
        if gains[better] >= min_loss:
            kind = classify(choice.chosen, better)
            mistakes.append(Mistake(choice.step, choice.state.seat, kind, better, gains[better]))
    return mistakes


def evaluate_at(replay: Replay, model: Model, states: Sequence[State], steps: Sequence[int]) -> Chances:
    """Return a row of chances for each state, given the faults that the game had by that state's step."""
    eligible = np.ones((model.seats, len(steps)), dtype=np.float32)
    for fault in replay.faults:
        eligible[fault.seat] = np.array(steps) < fault.step
    return model.evaluate_rows(model.pack(states), eligible)


def list_alternatives(choice: Choice) -> Alternatives:
    state, chosen = choice.state, choice.chosen
    if state.decision is Decision.BID:
        return {answer: list_endings(state, answer) for answer in list_other_answers(state, chosen)}
    # What is free never harms, so to rate a pass above it would be an error of the model.
    is_free = state.decision in (Decision.FREE_PHASE, Decision.FREE_ENTRANCE)
    actions = [each for each in state.legal_actions() if each != chosen and not (is_free and each == Pass())]
    return {action: [after(state, action)] for action in actions}


def _rate(
    replay: Replay, model: Model, choices: Mapping[Choice, Alternatives], *, look_ahead: bool
) -> Iterator[tuple[Choice, dict[Action, float]]]:
    """Yield each choice with what each other action would have gained. All are evaluated in one batch."""
    states: list[State] = []
    steps: list[int] = []
    for choice, others in choices.items():
        own = [choice.outcome, *(state for outcomes in others.values() for state in outcomes)]
        own = expand_rolls(own) if look_ahead else own
        states += own
        steps += [choice.step] * len(own)
    chances = evaluate_at(replay, model, states, steps)
    rows = iter(chances.reshape(-1, 6 if look_ahead else 1, model.seats).mean(axis=1).tolist())
    for choice, others in choices.items():
        seat = choice.state.seat
        taken = next(rows)[seat]
        worst = {action: min(next(rows)[seat] for _ in ends) for action, ends in others.items()}
        yield choice, {action: chance - taken for action, chance in worst.items()}


def classify(chosen: Action, better: Action) -> MistakeKind:
    """Name the mistake of taking one action where another was better."""
    if isinstance(chosen, Bid):
        is_low = isinstance(better, Bid) and better.amount > chosen.amount
        return MistakeKind.MISSED_BID if is_low else MistakeKind.HIGH_BID
    if isinstance(chosen, Plan) and isinstance(better, Plan) and chosen.hotel == better.hotel:
        return MistakeKind.LARGE_PLAN if chosen.buildings > better.buildings else MistakeKind.SMALL_PLAN
    if isinstance(chosen, Pass):
        return MistakeKind(f"missed_{_get_verb(better)}")
    return MistakeKind(f"{'needless' if isinstance(better, Pass) else 'wrong'}_{_get_verb(chosen)}")


def _get_verb(action: Action) -> str:
    return str(action).partition(" ")[0]
