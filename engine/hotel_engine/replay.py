"""The record of one game, and the check that it follows from its seed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import TypeVar

from hotel_engine.actions import Action, Claim, Decision, Pass, Roll, Step
from hotel_engine.dice import Dice
from hotel_engine.errors import IllegalStepError, ReplayError
from hotel_engine.events import Event
from hotel_engine.records import Result
from hotel_engine.ruleset import Ruleset
from hotel_engine.state import State

T = TypeVar("T")


class FaultKind(StrEnum):
    """The ways in which a bot fails."""

    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    MEMORY = "memory"
    NO_START = "no_start"


@dataclass(frozen=True)
class Fault:
    """A seat's bot failed when `step` steps had been played. The stand-in plays the seat from there."""

    seat: int
    step: int
    kind: FaultKind


@dataclass(frozen=True)
class Luck:
    """What the dice gave each seat in a game, in points, as the evaluator with the id `model` measures it."""

    model: str
    seats: tuple[float, ...]


def stand_in_action(state: State) -> Action:
    """How a seat is played after its bot's fault: it claims, and otherwise takes the first legal action."""
    if state.decision is Decision.CLAIM:
        return Claim()
    return state.legal_actions()[0] if state.decision is Decision.SELL else Pass()


@dataclass(frozen=True)
class Replay:
    """A whole game. `players` are names by seat. `result` is the rules' own, and ignores `faults`."""

    ruleset: Ruleset
    seed: str
    players: tuple[str, ...]
    steps: tuple[Step, ...]
    result: Result
    faults: tuple[Fault, ...] = ()
    luck: Luck | None = None
    """`verify` does not check it. `hotel_evaluator.verify_luck` does."""

    @staticmethod
    def of_steps(
        ruleset: Ruleset,
        seed: str,
        players: Iterable[str],
        steps: Iterable[Step],
        faults: Iterable[Fault] = (),
    ) -> "Replay":
        """Play the steps to compute the result. Raises `ReplayError` if they are invalid."""
        players, steps, faults = tuple(players), tuple(steps), tuple(faults)
        state = State(ruleset, len(players))
        for _ in _apply_steps(state, state.apply, seed, steps, faults):
            pass
        result = state.result
        if result is None:
            raise ReplayError(f"The steps stop after {len(steps)}, but the game is not over.")
        return Replay(ruleset, seed, players, steps, result, faults)

    def verify(self) -> None:
        """Play the game again from its seed. Raises `ReplayError` that names the first thing that differs."""
        actual = Replay.of_steps(self.ruleset, self.seed, self.players, self.steps, self.faults).result
        for field in fields(Result):
            stated, found = getattr(self.result, field.name), getattr(actual, field.name)
            if stated != found:
                raise ReplayError(f"result.{field.name} is {stated}, but the steps give {found}.")

    def walk(self) -> Iterator[tuple[Step, list[Event], State]]:
        """Each step, its events, and the state after it. The state is reused: copy it to keep it."""
        state = State(self.ruleset, len(self.players))
        for step, events in _apply_steps(state, state.trace, self.seed, self.steps, self.faults):
            yield step, events, state


def _apply_steps(
    state: State,
    apply: Callable[[Action | Roll], T],
    seed: str,
    steps: tuple[Step, ...],
    faults: tuple[Fault, ...],
) -> Iterator[tuple[Step, T]]:
    """Validate each step and pass it to `apply`, which is `state.apply` or `state.trace`."""
    dice = Dice(seed)
    stand_in_from = {fault.seat: fault.step for fault in faults}
    if len(stand_in_from) < len(faults):
        raise ReplayError("A seat has more than one fault.")
    if any(not (0 <= fault.seat < state.seats and 0 <= fault.step <= len(steps)) for fault in faults):
        raise ReplayError("A fault names a seat or a step that the game does not have.")
    for index, step in enumerate(steps):
        expected: Action | Roll = step.what
        if state.is_over:
            raise _step_error(index, step, "the game is already over")
        if state.is_chance:
            expected = dice.roll(state)
            if step.seat != state.seat or step.what != expected:
                raise _step_error(index, step, f"the seed gives '{Step(state.seat, expected)}'")
        elif step.seat != state.seat:
            raise _step_error(index, step, f"seat {state.seat} is to decide")
        elif index >= stand_in_from.get(step.seat, len(steps)) and expected != stand_in_action(state):
            reason = f"after the seat's fault the stand-in plays '{stand_in_action(state)}'"
            raise _step_error(index, step, reason)
        try:
            outcome = apply(expected)
        except IllegalStepError as error:
            raise ReplayError(f"steps[{index}]: {error}") from None
        yield step, outcome


def _step_error(index: int, step: Step, reason: str) -> ReplayError:
    return ReplayError(f"steps[{index}] is {str(step)!r}, but {reason}.")
