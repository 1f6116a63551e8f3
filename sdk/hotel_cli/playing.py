"""A match on this machine, with its progress, faults and result shown as they come."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from hotel_cli.bots import entrants_of
from hotel_cli.faults import show_fault
from hotel_cli.replays import keep_replay
from hotel_cli.tally import Tally
from hotel_cli.terminal import console, say, warn
from hotel_engine import FaultKind, Ruleset, Step
from hotel_scoring.seatings import seating
from hotel_workers.cache import cache_path
from hotel_workers.limits import Limits
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee
from hotel_workers.sandbox import Sandbox


@dataclass(frozen=True)
class LocalMatch:
    bots: Sequence[str]
    ruleset: Ruleset
    seed: str
    """What the deals were made from."""
    deals: Sequence[str]
    opening: Sequence[Step] | None = None
    """If given, one game is played on from these steps, and the seats do not rotate."""


@dataclass(frozen=True)
class Output:
    replays: Path | None
    logs: bool
    as_json: bool


def play_locally(match: LocalMatch, output: Output, *, sandboxed: bool) -> None:
    limits = Limits.from_environment()
    sandbox = Sandbox.open() if sandboxed else None
    games = 1 if match.opening is not None else len(match.deals) * len(match.bots)
    with TemporaryDirectory(prefix="hotel-") as scratch:
        entrants = entrants_of(match.bots, Path(scratch), limits, sandbox)
        spectator = _Spectator(match, output, [entrant.name for entrant in entrants], games)
        referee = Referee(sandbox or LocalLauncher(), limits, match.ruleset, spectator.see)
        with spectator.progress:
            if match.opening is None:
                referee.play_match(entrants, match.deals)
            else:
                referee.play_sitting(entrants, match.deals, opening=match.opening)
    if output.as_json:
        about = {"ruleset": match.ruleset.name, "seed": match.seed, "deals": len(match.deals)}
        print(json.dumps({**about, "sandboxed": sandboxed, **spectator.tally.as_json()}))
        return
    console().print(spectator.tally.as_table())
    if match.opening is None:
        say(f"{games} games of {match.ruleset.name}. For the same dice again: --seed {match.seed}", "dim")
    if spectator.timed_out and not sandboxed:
        say("Without --sandbox the clock is approximate.", "dim")
    if output.replays:
        say(f"The replays are in {output.replays}. Watch one with: hotel view FILE", "dim")


class _Spectator:
    def __init__(self, match: LocalMatch, output: Output, names: Sequence[str], games: int) -> None:
        self._match = match
        self._output = output
        self._shown: set[tuple[str, FaultKind]] = set()
        self.tally = Tally(names)
        screen = console(stderr=True)
        columns = "Playing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self.progress = Progress(
            *columns, console=screen, transient=True, redirect_stdout=False, disable=not screen.is_terminal
        )
        self._bar = self.progress.add_task("", total=games)

    @property
    def timed_out(self) -> bool:
        return any(kind is FaultKind.TIMEOUT for _, kind in self._shown)

    def see(self, game: PlayedGame) -> None:
        self.tally.add(game)
        self.progress.advance(self._bar)
        stem = f"{self._match.seed[:8]}-deal{game.deal}-sitting{game.sitting}"
        folder = self._output.replays
        if folder:
            keep_replay(game.replay, folder, stem)
        if self._output.logs:
            for name, log in zip(game.replay.players, game.logs, strict=True):
                for line in log.output.splitlines():
                    warn(f"[{name}, deal {game.deal}] {line}")
        # One of each kind for each bot: the table has the count.
        for fault in game.faults:
            if (news := (game.replay.players[fault.seat], fault.kind)) not in self._shown:
                self._shown.add(news)
                bots = self._match.bots
                seated = [bots[entrant] for entrant in seating(len(bots), game.sitting)]
                saved = keep_replay(game.replay, folder or cache_path("faults", []).with_name("faults"), stem)
                show_fault(game, fault, seated, saved)
