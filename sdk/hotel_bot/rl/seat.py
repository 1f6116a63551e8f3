"""One seat against bots, as a Gymnasium environment."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Final, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotel_bot.bot import Bot, Game
from hotel_bot.house import maker_of
from hotel_bot.rl.encoder import Encoder
from hotel_bot.rl.episode import Episode, ruleset_of
from hotel_engine import HotelError, Ruleset, State, parse_action

Observation = NDArray[np.float32]

_MOST_REDEALS: Final = 1000


class SeatEnv(gymnasium.Env[Observation, SupportsIndex]):
    """The learner gets a random seat in each game. An episode is a whole game."""

    def __init__(
        self,
        opponents: Sequence[str | Callable[[], Bot]] = ("house:builder",),
        ruleset: str | Ruleset = "classic",
    ) -> None:
        if isinstance(opponents, str) or not 1 <= len(opponents) <= 3:
            raise HotelError('Give a list of 1 to 3 opponents, such as ["house:builder"].')
        self.encoder = Encoder(ruleset_of(ruleset))
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.encoder.observation_size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.encoder.action_count)
        self.seat = 0
        self._opponents = [maker_of(opponent)() for opponent in opponents]
        self._episode = Episode(self.encoder.ruleset, len(opponents) + 1, self.np_random)
        self._ended = True

    def position(self) -> State:
        """A copy of the engine's state, to shape rewards by."""
        return self._episode.state.copy()

    def action_masks(self) -> NDArray[np.int8]:
        """Also in each `info`, as `action_mask`."""
        mask = self.encoder.mask(self._episode.state)
        return np.zeros_like(mask) if self._ended else mask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        # An episode needs a step, and a very short game may never ask the seat anything.
        for _ in range(_MOST_REDEALS):
            self._deal()
            if not self._ended:
                return self._observe(), {"action_mask": self.action_masks()}
        raise HotelError(f"Games of {self.encoder.ruleset.name} end before the learner has a decision.")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action that the mask forbids loses the game, as in an arena, and sets `info["illegal"]`."""
        try:
            chosen = None if self._ended else self.encoder.action(self._episode.state, action)
        except HotelError:
            chosen = None
        if chosen is None:
            self._ended, reward = True, 0.0
        else:
            self._episode.take(chosen)
            self._let_others_play()
            reward = self._episode.points()[self.seat]
        info = {"action_mask": self.action_masks(), "illegal": chosen is None}
        return self._observe(), reward, self._ended, False, info

    def _observe(self) -> Observation:
        return self.encoder.observe(self._episode.state, self.seat)

    def _deal(self) -> None:
        ruleset, seats = self.encoder.ruleset, len(self._opponents) + 1
        self._episode = Episode(ruleset, seats, self.np_random)
        self.seat = int(self.np_random.integers(seats))
        for n, bot in enumerate(self._opponents, 1):
            bot.game = Game((self.seat + n) % seats, Random(self.np_random.bytes(16)), self._episode.steps)
            bot.start_game(State(ruleset, seats))
        self._let_others_play()

    def _let_others_play(self) -> None:
        state = self._episode.state
        while not state.is_over and state.seat != self.seat:
            action = self._opponents[(state.seat - self.seat) % state.seats - 1].decide(state.copy())
            self._episode.take(parse_action(action) if isinstance(action, str) else action)
        self._ended = state.is_over
        if state.is_over:
            for bot in self._opponents:
                bot.end_game(state.copy())
