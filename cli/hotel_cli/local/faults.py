"""Reporting a bot's fault to its author: what happened, in which position, and how to reproduce it."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from hotel_cli.files import save_replay
from hotel_cli.local.bots import PreparedBot
from hotel_cli.terminal import echo_err, format_position
from hotel_contracts.jobs import FaultReport
from hotel_contracts.shell import format_command
from hotel_engine import FaultKind, State
from hotel_scoring.seatings import seating
from hotel_workers.cache import cache_path
from hotel_workers.referee import PlayedGame
from hotel_workers.runtimes.advice import CRASH_BETWEEN_GAMES_NOTE, find_crash_between_games, get_advice

_LOG_LINES: Final = 30

FailureKey = tuple[str, FaultKind | None]
"""A bot's name and the kind of its fault. The kind is None for a crash between games."""


class FaultReporter:
    """Shows each bot's first fault of each kind, and saves its replay in `folder` or else in the cache."""

    def __init__(self, seed: str, folder: Path | None, *, sandboxed: bool) -> None:
        self._seed = seed
        # A missing import, a write or too much memory fails only in the sandbox.
        self._options = ["--sandbox"] if sandboxed else []
        self._folder = folder or cache_path("faults", []).with_name("faults")
        self._shown: set[FailureKey] = set()

    @property
    def saw_timeout(self) -> bool:
        return any(kind is FaultKind.TIMEOUT for _, kind in self._shown)

    def report(self, game: PlayedGame, bots: Sequence[PreparedBot]) -> None:
        """`bots` are in the order of the command line."""
        for fault in game.faults:
            if (key := (game.replay.players[fault.seat], fault.kind)) not in self._shown:
                self._shown.add(key)
                seated = [bots[entrant] for entrant in seating(len(bots), game.sitting)]
                saved = save_replay(game.replay, self._folder, format_replay_stem(game, self._seed))
                _show_fault(game, fault, seated[fault.seat])
                arguments = [*(bot.argument for bot in seated), *self._options]
                resume: list[str | Path] = ["--from", saved, "--step", str(fault.step)]
                echo_err("To play on from there:", "dim")
                echo_err("  " + format_command("hotel", "play", *arguments, *resume))
        for name, crash in _find_crashes_between_games(game).items():
            if (name, None) not in self._shown:
                self._shown.add((name, None))
                echo_err(f"\n{name}: {CRASH_BETWEEN_GAMES_NOTE}", "bold yellow")
                _show_output(crash)


def find_failures(game: PlayedGame) -> set[FailureKey]:
    """Everything in this game that a `FaultReporter` could report."""
    faults: set[FailureKey] = {(game.replay.players[fault.seat], fault.kind) for fault in game.faults}
    return faults | {(name, None) for name in _find_crashes_between_games(game)}


def _find_crashes_between_games(game: PlayedGame) -> dict[str, str]:
    faulted = {fault.seat for fault in game.faults}
    return {
        game.replay.players[seat]: crash
        for seat, log in enumerate(game.logs)
        if seat not in faulted and (crash := find_crash_between_games(log.output))
    }


def format_replay_stem(game: PlayedGame, seed: str) -> str:
    return f"{seed[:8]}-deal{game.deal}-sitting{game.sitting}"


def _show_fault(game: PlayedGame, fault: FaultReport, bot: PreparedBot) -> None:
    where = f"in deal {game.deal}, at seat {fault.seat}, step {fault.step}"
    echo_err(f"\n{game.replay.players[fault.seat]}: {fault.kind} {where}", "bold red")
    echo_err(fault.detail)
    output = game.logs[fault.seat].output
    _show_output(output)
    if bot.program and (advice := get_advice(fault, output, bot.program)):
        echo_err(advice, "yellow")
    state = State(game.replay.ruleset, len(game.replay.players))
    for step in game.replay.steps[: fault.step]:
        state.apply(step.what)
    echo_err("The position:", "dim")
    echo_err(format_position(state))


def _show_output(output: str) -> None:
    # The bot ran from a temporary copy, which is deleted by the time its author reads the traceback.
    copy = re.escape(tempfile.gettempdir()) + r"[/\\]hotel-[\w-]+[/\\]bot[/\\]"
    if lines := re.sub(f"(/private)?{copy}", "", output).splitlines()[-_LOG_LINES:]:
        echo_err("Its last output:", "dim")
        echo_err("\n".join(f"  {line[:500]}" for line in lines))
