"""The game loop, and the sittings and matches that are made of games."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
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
from hotel_workers.referee.standby import Standby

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
    seconds: list[float]
    """How long each seat kept the referee waiting, to start and to decide."""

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
    """Called with each game as it ends. It may block, and that time counts against no bot."""

    def play_match(self, entrants: Sequence[Entrant], seeds: Sequence[str]) -> None:
        """Play every deal in every rotation of the seats."""
        _run(self._play_sittings(entrants, seeds, range(len(entrants)), ()))

    def play_sitting(
        self,
        entrants: Sequence[Entrant],
        seeds: Sequence[str],
        sitting: int = 0,
        opening: Sequence[Step] = (),
    ) -> None:
        """Play the deals in turn with one seating. Each game begins with the steps of `opening`."""
        _run(self._play_sittings(entrants, seeds, [sitting], opening))

    async def _play_sittings(
        self,
        entrants: Sequence[Entrant],
        seeds: Sequence[str],
        numbers: Sequence[int],
        opening: Sequence[Step],
    ) -> None:
        # Each sitting has new processes and new copies of the bots, and no bot's code runs until the previous
        # sitting is gone. A bot that remembered that sitting, or could talk to it, would know the dice.
        async with AsyncExitStack() as stack:
            sittings = [_Sitting(self, entrants, number) for number in numbers]
            for sitting in sittings:
                stack.push_async_callback(sitting.close)
            await sittings[0].prepare(is_early=False)
            for sitting, following in zip_longest(sittings, sittings[1:]):
                await sitting.play(seeds, opening, following)
                await sitting.close()


class _Sitting:
    def __init__(self, referee: Referee, entrants: Sequence[Entrant], number: int) -> None:
        self._referee = referee
        self._number = number
        self._entrants = [entrants[entrant] for entrant in seating(len(entrants), number)]
        self._stopwatch = Stopwatch()
        self._players: list[Player] = []
        self._standbys: list[Standby] = []
        self._stack = AsyncExitStack()

    async def prepare(self, *, is_early: bool) -> None:
        """Create the players, without running any bot's code."""
        for seat, entrant in enumerate(self._entrants):
            self._players.append(await self._create_player(entrant, seat, is_early))

    async def play(self, seeds: Sequence[str], opening: Sequence[Step], following: "_Sitting | None") -> None:
        players, names = self._players, tuple(entrant.name for entrant in self._entrants)
        for standby in self._standbys:
            standby.release()
        async with asyncio.TaskGroup() as tasks:
            polling = tasks.create_task(_poll_forever(players, self._stopwatch))
            preparing: asyncio.Task[None] | None = None
            for deal, seed in enumerate(seeds):
                table = Table(self._referee.ruleset, len(players), seed)
                seconds = await _play_game(table, players, opening)
                ends = await _await_all(player.end_game(deal == len(seeds) - 1) for player in players)
                faults = [fault for fault, _ in ends if fault]
                replay = _build_replay(table, names, faults)
                if preparing:
                    await preparing  # A sandbox that is still starting would time out if `on_game` paused it.
                self._referee.on_game(
                    PlayedGame(self._number, deal, replay, faults, [log for _, log in ends], seconds)
                )
                if following and deal == 0:  # Any sooner, and it would slow this sitting's own start.
                    preparing = tasks.create_task(following.prepare(is_early=True))
            polling.cancel()

    async def close(self) -> None:
        self._players.clear()
        await self._stack.aclose()

    async def _create_player(self, entrant: Entrant, seat: int, is_early: bool) -> Player:
        if isinstance(entrant, InProcess):
            return InProcessPlayer(entrant.make, seat)
        # Imported here because loading gRPC takes longer than a short match of house bots.
        from hotel_workers.referee.remote import RemotePlayer, invite_bot, launch_bot, launch_bridge

        launcher, limits, stack = self._referee.launcher, self._referee.limits, self._stack
        socket = standby = bridge_folder = None
        if isinstance(entrant, ManuallyStarted):
            starter: Callable[..., BotProcess | None] = partial(invite_bot, entrant)
        else:
            try:
                # A large bot takes seconds to copy, which must not hold up the games in progress.
                with ThreadPoolExecutor(1) as thread:
                    command = await asyncio.wrap_future(
                        thread.submit(entrant.install, _create_temp_folder(stack))
                    )
                if launcher.sandboxed or not is_portable():
                    is_short = len(tempfile.gettempdir().encode()) <= _MAX_SOCKET_FOLDER_BYTES
                    socket = _create_temp_folder(stack, None if is_short else "/tmp") / "referee"
                if socket and is_early and entrant.can_preload:
                    standby = stack.enter_context(closing(Standby(command, socket.parent)))
                bridge_folder = _create_temp_folder(stack) / "bridge" if entrant.uses_lines else None
                if bridge_folder:
                    bridge_folder.mkdir()
            except OSError as error:
                raise LaunchError(f"Cannot make a copy of {entrant.name} to play: {error}") from error
            if bridge_folder:
                starter = partial(launch_bridge, launcher, command, bridge_folder, limits)
            else:
                starter = partial(launch_bot, launcher, command, limits)
        player = RemotePlayer(starter, socket, seat, limits, self._stopwatch)
        stack.push_async_callback(player.close)
        if standby:
            self._standbys.append(standby)
            await player.launch(partial(launch_bot, launcher, standby.command, limits))
        elif bridge_folder and is_early:
            await player.launch(starter)  # This starts only the bridge.
        return player


def _run(coroutine: Coroutine[None, None, None]) -> None:
    try:
        asyncio.run(coroutine)
    except ExceptionGroup as group:
        raise group.exceptions[0] from group.exceptions[0].__cause__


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


async def _play_game(table: Table, players: Sequence[Player], opening: Sequence[Step]) -> list[float]:
    """Return the seconds for which each seat kept the referee waiting."""
    state, seconds = table.state, [0.0] * len(players)

    async def timed(seat: int, call: Awaitable[_T]) -> _T:
        started = time.perf_counter()
        result = await call
        seconds[seat] += time.perf_counter() - started
        return result

    for step in opening:
        table.apply(table.dice.roll(state) if state.is_chance else step.what)
    await _await_all(timed(seat, player.start_game(table)) for seat, player in enumerate(players))
    while table.advance():
        action = await timed(state.seat, players[state.seat].decide())
        table.apply(action or stand_in_action(state))
    return seconds


def _build_replay(table: Table, names: tuple[str, ...], faults: Sequence[FaultReport]) -> Replay:
    result = table.state.result
    assert result is not None
    public = tuple(Fault(fault.seat, fault.step, fault.kind) for fault in faults)
    return Replay(table.state.ruleset, table.seed, names, tuple(table.steps), result, public)
