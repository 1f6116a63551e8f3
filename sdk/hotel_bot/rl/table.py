"""A whole table as a PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from hotel_bot.rl.encoder import Encoder
from hotel_bot.rl.episode import Episode, ruleset_of
from hotel_engine import Ruleset, State


class TableEnv(AECEnv):  # type: ignore[misc]
    """The agents are `seat_0`, `seat_1` and so on. All stay to the end, when each is paid its points."""

    metadata = {"name": "hotel_v0", "render_modes": [], "is_parallelizable": False}
    render_mode = None

    def __init__(self, seats: int = 2, ruleset: str | Ruleset = "classic") -> None:
        super().__init__()
        self.encoder = Encoder(ruleset_of(ruleset))
        self._rng = np.random.default_rng()
        self._episode = Episode(self.encoder.ruleset, seats, self._rng)
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        actions, size = self.encoder.action_count, self.encoder.observation_size
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def position(self) -> State:
        """A copy of the engine's state, to shape rewards by."""
        return self._episode.state.copy()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._episode = Episode(self.encoder.ruleset, len(self.agents), self._rng)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._move_on()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        state, seat = self._episode.state, self.possible_agents.index(agent)
        mask = self.encoder.mask(state)
        if seat != state.seat:
            mask[:] = 0
        return {"observation": self.encoder.observe(state, seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Raises `HotelError`, and changes nothing, if the mask forbids the action."""
        if self._episode.state.is_over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, so its action cannot be None.")
        self._episode.take(self.encoder.action(self._episode.state, action))
        self._move_on()

    def render(self) -> None:
        """Nothing is drawn. To watch a policy, put it in a bot, and use `hotel play` and `hotel view`."""

    def close(self) -> None:
        """It holds nothing."""

    def _move_on(self) -> None:
        state = self._episode.state
        self.agent_selection = self.agents[0 if state.is_over else state.seat]
        self.terminations = dict.fromkeys(self.agents, state.is_over)
        self.rewards = dict(zip(self.agents, self._episode.points(), strict=True))
        self._accumulate_rewards()
