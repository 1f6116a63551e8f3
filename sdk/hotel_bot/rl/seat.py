"""One seat against bots, as a Gymnasium environment."""

from collections.abc import Sequence
from random import Random
from typing import Any, Final, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hotel_bot.house import BotSpec, get_bot_factory
from hotel_bot.rl.encoder import Encoder
from hotel_bot.table import Table, resolve_ruleset
from hotel_engine import HotelError, Ruleset, State

Observation = NDArray[np.float32]

_MAX_DEALS: Final = 1000


class SeatEnv(gymnasium.Env[Observation, SupportsIndex]):
    """A Gymnasium environment in which the learner plays whole games against 1 to 3 bots.

    An opponent is `house:NAME`, a `Bot` class or a function that returns a bot. The only reward comes at the
    end of the game: 1 for a win, split if shared.
    """

    def __init__(
        self,
        opponents: Sequence[BotSpec] = ("house:builder",),
        ruleset: str | Ruleset = "classic",
    ) -> None:
        if isinstance(opponents, str) or not 1 <= len(opponents) <= 3:
            raise HotelError('Give a list of 1 to 3 opponents, such as ["house:builder"].')
        self.encoder = Encoder(resolve_ruleset(ruleset))
        """The `Encoder` that defines the observations and actions."""
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.encoder.observation_size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.encoder.action_count)
        self.seat = 0
        """The learner's seat, which is drawn at random for each game."""
        self._opponents = [get_bot_factory(opponent)() for opponent in opponents]
        self._table = self._create_table()
        self._ended = True

    def position(self) -> State:
        """Return a copy of the engine's state, for example to shape rewards."""
        return self._table.state.copy()

    def action_masks(self) -> NDArray[np.int8]:
        """Return the mask of legal actions, all 0 after the game. It is also `info["action_mask"]`."""
        mask = self.encoder.mask(self._table.state)
        return np.zeros_like(mask) if self._ended else mask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a game, and return the observation and `info` at the learner's first decision."""
        super().reset(seed=seed)
        # An episode needs a step, and a very short game may never ask the seat anything.
        for _ in range(_MAX_DEALS):
            self._start_game()
            if not self._ended:
                return self._observe(), {"action_mask": self.action_masks()}
        raise HotelError(f"Games of {self.encoder.ruleset.name} end before the learner has a decision.")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take the action, and play on to the learner's next decision or the end of the game.

        An action that the mask forbids loses the game, as in an arena, and sets `info["illegal"]`.
        """
        try:
            chosen = None if self._ended else self.encoder.action(self._table.state, action)
        except HotelError:
            chosen = None
        if chosen is None:
            self._ended, reward = True, 0.0
        else:
            self._table.apply(chosen)
            self._play_opponents()
            reward = self._table.points()[self.seat]
        info = {"action_mask": self.action_masks(), "illegal": chosen is None}
        return self._observe(), reward, self._ended, False, info

    def _observe(self) -> Observation:
        return self.encoder.observe(self._table.state, self.seat)

    def _create_table(self) -> Table:
        table = Table(self.encoder.ruleset, len(self._opponents) + 1, self.np_random.bytes(16).hex())
        table.advance()
        return table

    def _start_game(self) -> None:
        self._table = self._create_table()
        seats = self._table.state.seats
        self.seat = int(self.np_random.integers(seats))
        for offset, bot in enumerate(self._opponents, 1):
            self._table.seat_bot(bot, (self.seat + offset) % seats, Random(self.np_random.bytes(16)))
        self._play_opponents()

    def _play_opponents(self) -> None:
        table, state = self._table, self._table.state
        while table.advance() and state.seat != self.seat:
            table.apply(table.ask_bot(self._opponents[(state.seat - self.seat) % state.seats - 1]))
        self._ended = state.is_over
        if state.is_over:
            for bot in self._opponents:
                bot.end_game(state.copy())
