"""The class that an author subclasses, and what it knows about the current game."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from hotel_engine import Action, State, Step


@dataclass
class Game:
    """What a bot knows about the current game apart from the position. A bot has it as `self.game`."""

    seat: int
    """The bot's seat, counted from 0."""
    random: Random
    """A generator that is seeded for each game, so that a run can be repeated. It cannot predict the dice."""
    steps: list[Step] = field(default_factory=list)
    """Every roll and action of this game so far, in order. Do not change the list."""
    seconds_per_decision: float = 0.0
    """The CPU time that each decision adds to the clock. It is 0 while the clock is off."""
    _deadline: float = math.inf
    _note: str = ""

    def seconds_left(self) -> float:
        """Return the CPU time that the bot may still use in this game, or infinity if the clock is off."""
        return self._deadline - time.process_time()

    def _set_clock(self, seconds_left: float) -> None:
        self._deadline = time.process_time() + seconds_left


class Bot:
    """The base class of a player. Override `decide`; the other methods are optional.

    One instance plays all the games of a sitting in turn. `__init__` runs off the clock, so load data there.
    """

    game: Game
    """The current game. It is set just before `start_game`, so `__init__` cannot use it."""

    def start_game(self, state: State) -> None:
        """Called with the first position of each game. By default it does nothing."""

    def decide(self, state: State) -> Action | str:
        """Return one of `state.legal_actions()`, or its notation. Any other answer is a fault.

        It is called only when there is a choice. `state` is a copy, which the bot may change.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method decide(self, state).")

    def end_game(self, state: State) -> None:
        """Called with the last position of each game, in which `state.result` is set."""

    def note(self, text: object) -> None:
        """Attach `str(text)` to the current decision, replacing any earlier note on it.

        The replay shows the first 200 characters to the bot's author, and never to opponents.
        """
        self.game._note = str(text)


def create_bot(make_bot: Callable[[], Bot]) -> Bot:
    """Call what an author passed to `run`. Raises `TypeError` if that does not give a bot."""
    if not callable(make_bot):
        raise TypeError(f"run() takes the class, not an instance: run({type(make_bot).__name__}).")
    bot = make_bot()
    if not hasattr(bot, "start_game"):
        name = type(bot).__name__
        raise TypeError(f"run() takes a subclass of Bot, and {name} is not one. Write: class MyBot(Bot):")
    return bot
