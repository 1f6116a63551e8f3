"""Games, sittings and matches."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from hotel_contracts.jobs import FaultReport, GameReport, SeatLog
from hotel_contracts.limits import Limits
from hotel_engine import Dice, Fault, Replay, Ruleset, State, Step, stand_in_action
from hotel_scoring.seatings import seating
from hotel_workers.launching import Launcher, LaunchError
from hotel_workers.referee.clock import Stopwatch
from hotel_workers.referee.entrants import ByHand, Entrant, InProcess
from hotel_workers.referee.local import is_portable
from hotel_workers.referee.players import InProcessPlayer, Player, Table

_WATCH_SECONDS: Final = 0.01
_LONGEST_SOCKET_FOLDER: Final = 70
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
    """Is handed each game as it ends."""

    def play_match(self, entrants: Sequence[Entrant], seeds: Sequence[str]) -> None:
        """Every deal in every rotation of the seats."""
        for sitting in range(len(entrants)):
            self.play_sitting(entrants, seeds, sitting)

    def play_sitting(
        self,
        entrants: Sequence[Entrant],
        seeds: Sequence[str],
        sitting: int = 0,
        opening: Sequence[Step] = (),
    ) -> None:
        """One seating plays the deals in turn. Each game begins with the steps of `opening`."""
        try:
            asyncio.run(self._sit(entrants, seeds, sitting, opening))
        except ExceptionGroup as group:
            raise group.exceptions[0] from group.exceptions[0].__cause__

    async def _sit(
        self, entrants: Sequence[Entrant], seeds: Sequence[str], sitting: int, opening: Sequence[Step]
    ) -> None:
        # New processes and new copies for each sitting: a bot that remembered the last would know the dice.
        seated = [entrants[entrant] for entrant in seating(len(entrants), sitting)]
        names, stopwatch = tuple(entrant.name for entrant in seated), Stopwatch()
        async with AsyncExitStack() as held:
            players = [self._player(entrant, seat, stopwatch, held) for seat, entrant in enumerate(seated)]
            async with asyncio.TaskGroup() as tasks:
                watchman = tasks.create_task(_keep_watch(players, stopwatch))
                for deal, seed in enumerate(seeds):
                    table = await _play(Table(seed, State(self.ruleset, len(players))), players, opening)
                    last = deal == len(seeds) - 1
                    ends = await asyncio.gather(*(player.stand_up(last) for player in players))
                    faults = [fault for fault, _ in ends if fault]
                    replay = _replay(table, names, faults)
                    self.on_game(PlayedGame(sitting, deal, replay, faults, [log for _, log in ends]))
                watchman.cancel()

    def _player(self, entrant: Entrant, seat: int, stopwatch: Stopwatch, held: AsyncExitStack) -> Player:
        if isinstance(entrant, InProcess):
            return InProcessPlayer(entrant, seat)
        # Imported late: loading gRPC takes longer than a short match of house bots.
        from hotel_workers.referee.remote import RemotePlayer, invited, launched

        socket = None
        if isinstance(entrant, ByHand):
            start = invited(entrant)
        else:
            try:
                command = entrant.install(_scratch_folder(held))
                if self.launcher.sandboxed or not is_portable():
                    short = len(tempfile.gettempdir().encode()) <= _LONGEST_SOCKET_FOLDER
                    socket = _scratch_folder(held, None if short else "/tmp") / "referee"
            except OSError as error:
                raise LaunchError(f"Cannot make a copy of {entrant.name} to play: {error}") from error
            start = launched(self.launcher, command, self.limits)
        player = RemotePlayer(start, socket, seat, self.limits, stopwatch)
        held.push_async_callback(player.close)
        return player


def _scratch_folder(held: AsyncExitStack, within: str | None = None) -> Path:
    folder = tempfile.TemporaryDirectory(prefix="hotel-", dir=within, ignore_cleanup_errors=True)
    return Path(held.enter_context(folder))


async def _keep_watch(players: Sequence[Player], stopwatch: Stopwatch) -> None:
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        stopwatch.now()
        for player in players:
            player.watch()


async def _play(table: Table, players: Sequence[Player], opening: Sequence[Step]) -> Table:
    state, steps, dice = table.state, table.steps, Dice(table.seed)
    for step in opening:
        state.apply(dice.roll(state) if state.is_chance else step.what)
        steps.append(step)
    # Each runs to its end before an error is raised, so that no bot is started after the others are closed.
    for outcome in await asyncio.gather(*(p.sit_down(table) for p in players), return_exceptions=True):
        if outcome is not None:
            raise outcome
    while not state.is_over:
        seat = state.seat
        what = dice.roll(state) if state.is_chance else await players[seat].decide() or stand_in_action(state)
        state.apply(what)
        steps.append(Step(seat, what))
    return table


def _replay(table: Table, names: tuple[str, ...], faults: Sequence[FaultReport]) -> Replay:
    result = table.state.result
    assert result is not None
    public = tuple(Fault(fault.seat, fault.step, fault.kind) for fault in faults)
    return Replay(table.state.ruleset, table.seed, names, tuple(table.steps), result, public)
