"""What an author subclasses."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from hotel_engine import Action, State, Step


@dataclass
class Game:
    """What a bot knows of its game beside the position."""

    seat: int
    random: Random
    """Seeded afresh for each game, so that a run can be repeated. It tells nothing about the dice."""
    steps: list[Step] = field(default_factory=list)
    """Every roll and action so far."""
    seconds_per_decision: float = 0.0
    """The CPU time that each decision adds to the clock."""
    _deadline: float = math.inf
    _note: str = ""

    def seconds_left(self) -> float:
        """The CPU time that the bot may still use in this game. Infinite while the clock is off."""
        return self._deadline - time.process_time()

    def _wind_clock(self, seconds_left: float) -> None:
        self._deadline = time.process_time() + seconds_left

    def _take_note(self) -> str:
        note, self._note = self._note, ""
        return note


class Bot:
    """A player. One instance plays several games in turn; `__init__` runs once, off the clock."""

    game: Game
    """The current game, from just before `start_game`."""

    def start_game(self, state: State) -> None:
        """Called with the first position of each game."""

    def decide(self, state: State) -> Action | str:
        """Answer with one of `state.legal_actions()`, or its notation. The state is the bot's to change."""
        raise NotImplementedError(f"{type(self).__name__} needs a method decide(self, state).")

    def end_game(self, state: State) -> None:
        """Called with the last position of each game: see `state.result`."""

    def note(self, text: object) -> None:
        """Attach a short remark to the current decision. The replay shows it to the bot's author alone."""
        self.game._note = str(text)


def made_by(make_bot: Callable[[], Bot]) -> Bot:
    """The bot of whatever an author gave to `run`."""
    if not callable(make_bot):
        raise TypeError(f"run() takes the class, not an instance: run({type(make_bot).__name__}).")
    bot = make_bot()
    if not hasattr(bot, "start_game"):
        name = type(bot).__name__
        raise TypeError(f"run() takes a subclass of Bot, and {name} is none. Write: class MyBot(Bot):")
    return bot
