"""A seat's player, as the game sees it."""

import asyncio
import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Final, Protocol

from hotel_bot import Game
from hotel_contracts.jobs import FaultReport, SeatLog
from hotel_engine import Action, State, Step, parse_action
from hotel_workers.referee.entrants import InProcess

if TYPE_CHECKING:
    from hotel_proto.positions import StateWriter

_SLOW_SECONDS: Final = 0.001


@dataclass
class Table:
    """One game in progress."""

    seed: str
    state: State
    steps: list[Step] = field(default_factory=list)
    _written: list[str] = field(default_factory=list)

    @cached_property
    def writer(self) -> "StateWriter":
        from hotel_proto.positions import StateWriter  # Bots in the referee's own process need no protobuf.

        return StateWriter()

    def notation(self, first: int) -> list[str]:
        """The steps from this one on. Each is written out once, however many seats are told."""
        self._written += map(str, self.steps[len(self._written) :])
        return self._written[first:]


class Player(Protocol):
    """One entrant at one seat, for one sitting."""

    async def sit_down(self, table: Table) -> None:
        """Get ready for a game."""

    async def decide(self) -> Action | None:
        """A legal action, or None from the player's fault on."""

    async def stand_up(self, last: bool) -> tuple[FaultReport | None, SeatLog]:
        """The game is over, and with the `last` one the sitting."""

    def watch(self) -> None:
        """Called many times a second, whoever's turn it is."""

    async def close(self) -> None: ...


class InProcessPlayer:
    def __init__(self, entrant: InProcess, seat: int) -> None:
        self._bot = entrant.make()
        self._seat = seat

    async def sit_down(self, table: Table) -> None:
        self._table = table
        # Hashed, so that its choices can be repeated and yet tell an opponent nothing about the dice.
        draw = hashlib.sha256(f"house:{table.seed}:{self._seat}".encode()).digest()
        self._bot.game = Game(self._seat, Random(int.from_bytes(draw[:16])), table.steps)
        self._bot.start_game(State(table.state.ruleset, table.state.seats))

    async def decide(self) -> Action:
        began = time.monotonic()
        action = self._bot.decide(self._table.state.copy())
        if time.monotonic() - began > _SLOW_SECONDS:
            await asyncio.sleep(0)  # Others' clocks are watched, and Ctrl-C heard, only between awaits.
        return parse_action(action) if isinstance(action, str) else action

    async def stand_up(self, last: bool) -> tuple[None, SeatLog]:
        self._bot.end_game(self._table.state.copy())
        return None, SeatLog()

    def watch(self) -> None:
        """A trusted bot has no limits."""

    async def close(self) -> None:
        """It holds nothing."""
