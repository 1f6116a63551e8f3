"""One game that rolls its own dice, for both environments."""

import numpy as np

from hotel_engine import Action, Dice, Roll, Ruleset, State, Step, load_ruleset


def ruleset_of(ruleset: str | Ruleset) -> Ruleset:
    return load_ruleset(ruleset) if isinstance(ruleset, str) else ruleset


class Episode:
    """It is always at a decision, or over."""

    def __init__(self, ruleset: Ruleset, seats: int, rng: np.random.Generator) -> None:
        self.state = State(ruleset, seats)
        self.steps: list[Step] = []
        self._dice = Dice(rng.bytes(16).hex())
        self._roll_on()

    def take(self, action: Action) -> None:
        self._apply(action)
        self._roll_on()

    def points(self) -> tuple[float, ...]:
        """By seat: 1 for a win, split if shared, and 0 until the end."""
        # A playout of a finished game is its result.
        return self.state.win_shares(1, 0) if self.state.is_over else (0.0,) * self.state.seats

    def _roll_on(self) -> None:
        while self.state.is_chance:
            self._apply(self._dice.roll(self.state))

    def _apply(self, what: Action | Roll) -> None:
        step = Step(self.state.seat, what)
        self.state.apply(what)
        self.steps.append(step)
