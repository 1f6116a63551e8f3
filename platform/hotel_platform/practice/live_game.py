"""A game in progress between the visitor and house bots. Each request rebuilds it from its steps."""

from collections.abc import Sequence
from random import Random
from typing import Final

from hotel_bot import Game
from hotel_bot.house import house_bot
from hotel_engine import Action, Dice, Replay, Roll, Ruleset, State, Step, parse_action
from hotel_platform.practice.lessons import build_lesson
from hotel_viewer.frames import Json, build_frame, play_step
from hotel_viewer.narration import describe_result

VISITOR_SEAT: Final = 0
ROLL: Final = "roll"
QUICK_BOTS: Final = ("random", "builder", "miser", "tycoon")
"""They take microseconds to decide, so they can play a game to its end within one web request."""
OPPONENTS: Final = {name: house_bot(name) for name in (*QUICK_BOTS, "master")}


class LiveGame:
    def __init__(
        self,
        ruleset: Ruleset,
        seed: str,
        opponents: Sequence[str],
        steps: Sequence[Step],
        *,
        recent_frames: int = 0,
    ) -> None:
        """Replay `steps`, and keep the frames of the last `recent_frames` of them in `frames`."""
        self.players = ["Visitor", *opponents]
        self.state = State(ruleset, len(self.players))
        self.steps: list[Step] = []
        self.frames: list[Json] = [build_frame(self.state)] if recent_frames > len(steps) else []
        self._seed = seed
        self._dice = Dice(seed)
        for index, step in enumerate(steps):
            what = self._dice.roll(self.state) if self.state.is_chance else step.what
            self._apply(what, add_frame=index >= len(steps) - recent_frames)

    def move(self, notation: str) -> None:
        """Apply the visitor's move, then play the bots until the visitor is next. Raises `HotelError`."""
        is_roll = notation == ROLL and self.state.is_chance
        self._apply(self._dice.roll(self.state) if is_roll else parse_action(notation))
        while not self.state.is_over and self.state.seat != VISITOR_SEAT:
            what = self._dice.roll(self.state) if self.state.is_chance else self._ask_bot()
            # Once the visitor is bankrupt, the remaining steps are shown only in the replay.
            self._apply(what, add_frame=VISITOR_SEAT not in self.state.out)

    def build_update(self) -> Json:
        """Return the frames for the page to show, and either the next lesson or the result."""
        update: Json = {"step": len(self.steps), "frames": self.frames}
        result = self.state.result
        if result is None:
            return update | {"lesson": build_lesson(self.state)}
        winners = [seat for seat, place in enumerate(result.places) if place == 1]
        self.frames[-1]["story"].append(describe_result(result, winners, ()).to_dict())
        return update | {"result": {"places": list(result.places), "winners": winners}}

    def to_replay(self) -> Replay:
        return Replay.of_steps(self.state.ruleset, self._seed, self.players, self.steps)

    def _apply(self, what: Action | Roll, *, add_frame: bool = True) -> None:
        step = Step(self.state.seat, what)
        if add_frame:
            self.frames.append(play_step(self.state, what))
        else:
            self.state.apply(what)
            if self.state.is_over:
                self.frames.append(build_frame(self.state))
        self.steps.append(step)

    def _ask_bot(self) -> Action:
        seat = self.state.seat
        bot = house_bot(self.players[seat]).make()
        # Random hashes a string seed, so a bot's choices reveal nothing about the dice.
        bot.game = Game(seat, Random(f"practice:{self._seed}:{len(self.steps)}"), self.steps)
        action = bot.decide(self.state.copy())
        return parse_action(action) if isinstance(action, str) else action
