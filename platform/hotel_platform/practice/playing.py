"""A game in progress between the visitor and house bots. It is played again from its steps each request."""

from collections.abc import Sequence
from random import Random
from typing import Final

from hotel_bot import Game
from hotel_bot.house import HOUSE_BOTS, house_bot
from hotel_engine import Action, Dice, Replay, Roll, Ruleset, State, Step, parse_action
from hotel_viewer import frame_of, play_step
from hotel_viewer.frames import Json

VISITOR: Final = 0
ROLL: Final = "roll"
OPPONENTS: Final = {name: bot for name, bot in HOUSE_BOTS.items() if bot.on_ladder}
"""Those too slow for the ladder are too slow for a web request."""


class LiveGame:
    def __init__(
        self, ruleset: Ruleset, seed: str, opponents: Sequence[str], steps: Sequence[Step], *, told: int = 0
    ) -> None:
        """`frames` begins with those of the last `told` steps."""
        self.players = ["Visitor", *opponents]
        self.state = State(ruleset, len(self.players))
        self.steps: list[Step] = []
        self.frames: list[Json] = [frame_of(self.state)] if told > len(steps) else []
        self._seed = seed
        self._dice = Dice(seed)
        for index, step in enumerate(steps):
            what = self._dice.roll(self.state) if self.state.is_chance else step.what
            self._take(what, is_told=index >= len(steps) - told)

    def move(self, notation: str) -> None:
        """Take the visitor's step, and the bots' up to the visitor's next. Raises `HotelError`."""
        is_roll = notation == ROLL and self.state.is_chance
        self._take(self._dice.roll(self.state) if is_roll else parse_action(notation))
        while not self.state.is_over and self.state.seat != VISITOR:
            what = self._dice.roll(self.state) if self.state.is_chance else self._bots_action()
            # Once the visitor is out, the rest is for the replay.
            self._take(what, is_told=VISITOR not in self.state.out)

    def replay(self) -> Replay:
        return Replay.of_steps(self.state.ruleset, self._seed, self.players, self.steps)

    def _take(self, what: Action | Roll, *, is_told: bool = True) -> None:
        step = Step(self.state.seat, what)
        if is_told:
            self.frames.append(play_step(self.state, what))
        else:
            self.state.apply(what)
            if self.state.is_over:
                self.frames.append(frame_of(self.state))
        self.steps.append(step)

    def _bots_action(self) -> Action:
        seat = self.state.seat
        bot = house_bot(self.players[seat]).make()
        # Random hashes a text, so a bot's choices tell nothing about the dice.
        bot.game = Game(seat, Random(f"practice:{self._seed}:{len(self.steps)}"), self.steps)
        action = bot.decide(self.state.copy())
        return parse_action(action) if isinstance(action, str) else action
