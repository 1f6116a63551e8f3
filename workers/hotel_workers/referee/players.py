"""What the game loop needs from the player at a seat, and the player for a bot in this process."""

import asyncio
import time
from collections.abc import Callable
from functools import cached_property
from typing import Final, Protocol

from hotel_bot import Bot
from hotel_bot.table import Table
from hotel_contracts.jobs import FaultReport, SeatLog
from hotel_engine import Action

_SLOW_DECISION_SECONDS: Final = 0.001


class Player(Protocol):
    """One entrant at one seat, for one sitting."""

    async def start_game(self, table: Table) -> None: ...

    async def decide(self) -> Action | None:
        """Return a legal action, or None once the player has faulted in this game."""

    async def end_game(self, is_last: bool) -> tuple[FaultReport | None, SeatLog]:
        """`is_last` says that the sitting ends too."""

    def poll(self) -> None:
        """Check the player's limits. This is called many times a second, whoever's turn it is."""


class InProcessPlayer:
    def __init__(self, make_bot: Callable[[], Bot], seat: int) -> None:
        self._make_bot = make_bot
        self._seat = seat

    @cached_property
    def _bot(self) -> Bot:
        """The bot is created at its first game, because a player may be prepared one sitting early."""
        return self._make_bot()

    async def start_game(self, table: Table) -> None:
        self._table = table
        table.seat_bot(self._bot, self._seat)

    async def decide(self) -> Action:
        started_at = time.monotonic()
        action = self._table.ask_bot(self._bot)
        if time.monotonic() - started_at > _SLOW_DECISION_SECONDS:
            await asyncio.sleep(0)  # The other bots are polled, and Ctrl-C is handled, only at an await.
        return action

    async def end_game(self, is_last: bool) -> tuple[None, SeatLog]:
        self._bot.end_game(self._table.state.copy())
        return None, SeatLog()

    def poll(self) -> None:
        """A trusted bot has no limits."""
