"""The game loop, and the sittings and matches that are made of games."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final, TypeVar

from hotel_bot.table import Table
from hotel_contracts.jobs import FaultReport, GameReport, SeatLog
from hotel_contracts.limits import Limits
from hotel_engine import Fault, Replay, Ruleset, Step, stand_in_action
from hotel_scoring.seatings import seating
from hotel_workers.launching import BotProcess, Launcher, LaunchError
from hotel_workers.referee.clock import Stopwatch
from hotel_workers.referee.entrants import Entrant, InProcess, ManuallyStarted
from hotel_workers.referee.local import is_portable
from hotel_workers.referee.players import InProcessPlayer, Player

_T = TypeVar("_T")
_POLL_SECONDS: Final = 0.01
_MAX_SOCKET_FOLDER_BYTES: Final = 70
"""A socket's whole path has at most 103 bytes on macOS, and 107 on Linux."""


@dataclass(frozen=True)
class PlayedGame:
    sitting: int
    deal: int
    replay: Replay
    faults: list[FaultReport]
    logs: list[SeatLog]
    """By seat."""

    def report(self) -> GameReport:
        steps = [str(step) for step in self.replay.steps]
        return GameReport(self.sitting, self.deal, steps, self.faults, self.logs)


@dataclass(frozen=True)
class Referee:
    """Its methods raise `LaunchError` if the machine fails, and never for anything that a bot does."""

    launcher: Launcher
    limits: Limits
    ruleset: Ruleset
    on_game: Callable[[PlayedGame], None]
    """Called with each game as it ends."""

    def play_match(self, entrants: Sequence[Entrant], seeds: Sequence[str]) -> None:
        """Play every deal in every rotation of the seats."""
        for sitting in range(len(entrants)):
            self.play_sitting(entrants, seeds, sitting)

    def play_sitting(
        self,
        entrants: Sequence[Entrant],
        seeds: Sequence[str],
        sitting: int = 0,
        opening: Sequence[Step] = (),
    ) -> None:
        """Play the deals in turn with one seating. Each game begins with the steps of `opening`."""
        try:
            asyncio.run(self._play_sitting(entrants, seeds, sitting, opening))
        except ExceptionGroup as group:
            raise group.exceptions[0] from group.exceptions[0].__cause__

    async def _play_sitting(
        self, entrants: Sequence[Entrant], seeds: Sequence[str], sitting: int, opening: Sequence[Step]
    ) -> None:
        # Each sitting has new processes and new copies of the bots, and all are gone before the next starts.
        # A bot that remembered the previous sitting, or could talk to it, would know the dice.
        seated = [entrants[entrant] for entrant in seating(len(entrants), sitting)]
        names, stopwatch = tuple(entrant.name for entrant in seated), Stopwatch()
        async with AsyncExitStack() as stack, asyncio.TaskGroup() as tasks:
            players = [self._create_player(each, seat, stopwatch, stack) for seat, each in enumerate(seated)]
            polling = tasks.create_task(_poll_forever(players, stopwatch))
            for deal, seed in enumerate(seeds):
                table = Table(self.ruleset, len(players), seed)
                await _play_game(table, players, opening)
                ends = await _await_all(player.end_game(deal == len(seeds) - 1) for player in players)
                faults = [fault for fault, _ in ends if fault]
                replay = _build_replay(table, names, faults)
                self.on_game(PlayedGame(sitting, deal, replay, faults, [log for _, log in ends]))
            polling.cancel()

    def _create_player(
        self, entrant: Entrant, seat: int, stopwatch: Stopwatch, stack: AsyncExitStack
    ) -> Player:
        if isinstance(entrant, InProcess):
            return InProcessPlayer(entrant.make(), seat)
        # Imported here because loading gRPC takes longer than a short match of house bots.
        from hotel_workers.referee.remote import RemotePlayer, invite_bot, launch_bot

        socket = None
        if isinstance(entrant, ManuallyStarted):
            starter: Callable[..., BotProcess | None] = partial(invite_bot, entrant)
        else:
            try:
                command = entrant.install(_create_temp_folder(stack))
                if self.launcher.sandboxed or not is_portable():
                    is_short = len(tempfile.gettempdir().encode()) <= _MAX_SOCKET_FOLDER_BYTES
                    socket = _create_temp_folder(stack, None if is_short else "/tmp") / "referee"
            except OSError as error:
                raise LaunchError(f"Cannot make a copy of {entrant.name} to play: {error}") from error
            starter = partial(launch_bot, self.launcher, command, self.limits)
        player = RemotePlayer(starter, socket, seat, self.limits, stopwatch)
        stack.push_async_callback(player.close)
        return player


def _create_temp_folder(stack: AsyncExitStack, parent: str | None = None) -> Path:
    folder = tempfile.TemporaryDirectory(prefix="hotel-", dir=parent, ignore_cleanup_errors=True)
    return Path(stack.enter_context(folder))


async def _poll_forever(players: Sequence[Player], stopwatch: Stopwatch) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        stopwatch.now()
        for player in players:
            player.poll()


async def _await_all(calls: Iterable[Awaitable[_T]]) -> list[_T]:
    """Like `gather`, but every call ends before an error is raised, so none outlives the clean-up."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def _play_game(table: Table, players: Sequence[Player], opening: Sequence[Step]) -> None:
    state = table.state
    for step in opening:
        table.apply(table.dice.roll(state) if state.is_chance else step.what)
    await _await_all(player.start_game(table) for player in players)
    while table.advance():
        table.apply(await players[state.seat].decide() or stand_in_action(state))


def _build_replay(table: Table, names: tuple[str, ...], faults: Sequence[FaultReport]) -> Replay:
    result = table.state.result
    assert result is not None
    public = tuple(Fault(fault.seat, fault.step, fault.kind) for fault in faults)
    return Replay(table.state.ruleset, table.seed, names, tuple(table.steps), result, public)
