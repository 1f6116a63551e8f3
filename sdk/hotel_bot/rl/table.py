"""A whole table as a PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from hotel_bot.rl.encoder import Encoder
from hotel_bot.table import Table, resolve_ruleset
from hotel_engine import Ruleset, State


class TableEnv(AECEnv):  # type: ignore[misc]
    """A PettingZoo AEC environment for self-play, with the agents `seat_0`, `seat_1` and so on.

    Every agent stays until the end of the game, when a win is rewarded with 1, split if shared.
    """

    metadata = {"name": "hotel_v0", "render_modes": [], "is_parallelizable": False}
    """PettingZoo's description of the environment."""
    render_mode = None
    """Always None, because nothing is drawn."""

    def __init__(self, seats: int = 2, ruleset: str | Ruleset = "classic") -> None:
        super().__init__()
        self.encoder = Encoder(resolve_ruleset(ruleset))
        """The `Encoder` that defines the observations and actions."""
        self._rng = np.random.default_rng()
        self._table = Table(self.encoder.ruleset, seats, self._rng.bytes(16).hex())
        self._table.advance()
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
        """Return the space of what `observe` returns."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """Return the space of the encoder's action numbers."""
        return self.action_spaces[agent]

    def position(self) -> State:
        """Return a copy of the engine's state, for example to shape rewards."""
        return self._table.state.copy()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. `seed` fixes its dice and those of later games, and `options` is ignored."""
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._table = Table(self.encoder.ruleset, len(self.agents), self._rng.bytes(16).hex())
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._advance()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """Return `observation` and `action_mask`. The mask is all 0 unless the agent is to decide."""
        state, seat = self._table.state, self.possible_agents.index(agent)
        mask = self.encoder.mask(state)
        if seat != state.seat:
            mask[:] = 0
        return {"observation": self.encoder.observe(state, seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Take the selected agent's action, which is None once the game is over.

        Raises `HotelError`, and changes nothing, if the mask forbids the action.
        """
        if self._table.state.is_over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, so its action cannot be None.")
        self._table.apply(self.encoder.action(self._table.state, action))
        self._advance()

    def render(self) -> None:
        """Nothing is drawn. To watch a policy, put it in a bot, and use `hotel play` and `hotel view`."""

    def close(self) -> None:
        """Do nothing, because the environment holds no resources."""

    def _advance(self) -> None:
        self._table.advance()
        state = self._table.state
        self.agent_selection = self.agents[0 if state.is_over else state.seat]
        self.terminations = dict.fromkeys(self.agents, state.is_over)
        self.rewards = dict(zip(self.agents, self._table.points(), strict=True))
        self._accumulate_rewards()
