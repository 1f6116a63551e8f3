"""Telling an author of a fault: what happened, in which position, and how to see it again."""

import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final

from hotel_cli.replays import keep_replay
from hotel_cli.terminal import warn
from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind, Replay, State
from hotel_scoring.seatings import seating
from hotel_workers.cache import cache_path
from hotel_workers.referee import PlayedGame
from hotel_workers.runtimes.advice import EXCUSED, advice_on, excused_crash

if TYPE_CHECKING:
    from hotel_cli.bots import Contender

_LOG_LINES: Final = 30

Mishap = tuple[str, FaultKind | None]
"""A bot's name, and the kind of its fault: None for a crash between games."""


class FaultTeller:
    """Shows one fault of each kind for each bot, and keeps its replay in `folder` or else the cache."""

    def __init__(self, seed: str, folder: Path | None, *, sandboxed: bool) -> None:
        self._seed = seed
        # A missing import, a write or too much memory fails only in the sandbox.
        self._options = ["--sandbox"] if sandboxed else []
        self._folder = folder or cache_path("faults", []).with_name("faults")
        self._shown: set[Mishap] = set()

    @property
    def saw_timeout(self) -> bool:
        return any(kind is FaultKind.TIMEOUT for _, kind in self._shown)

    def tell(self, game: PlayedGame, bots: Sequence["Contender"]) -> None:
        """`bots` are the table's, as on the command line."""
        for fault in game.faults:
            if (news := (game.replay.players[fault.seat], fault.kind)) not in self._shown:
                self._shown.add(news)
                seated = [bots[entrant] for entrant in seating(len(bots), game.sitting)]
                saved = keep_replay(game.replay, self._folder, stem_of(game, self._seed))
                _show(game, fault, seated)
                given = [*(bot.given for bot in seated), *self._options]
                resume = ["--from", str(saved), "--step", str(fault.step)]
                warn("To play on from there:", "dim")
                warn("  " + shlex.join(["hotel", "play", *given, *resume]))
        for name, crash in _excused_crashes(game).items():
            if (name, None) not in self._shown:
                self._shown.add((name, None))
                warn(f"\n{name}: {EXCUSED}", "bold yellow")
                _show_output(crash)


def mishaps_in(game: PlayedGame) -> set[Mishap]:
    """All that a `FaultTeller` could tell of it."""
    faults: set[Mishap] = {(game.replay.players[fault.seat], fault.kind) for fault in game.faults}
    return faults | {(name, None) for name in _excused_crashes(game)}


def _excused_crashes(game: PlayedGame) -> dict[str, str]:
    faulted = {fault.seat for fault in game.faults}
    return {
        game.replay.players[seat]: crash
        for seat, log in enumerate(game.logs)
        if seat not in faulted and (crash := excused_crash(log.output))
    }


def stem_of(game: PlayedGame, seed: str) -> str:
    """The name of its replay's file."""
    return f"{seed[:8]}-deal{game.deal}-sitting{game.sitting}"


def _show(game: PlayedGame, fault: FaultReport, seated: Sequence["Contender"]) -> None:
    """`seated` are the command line's bots by seat."""
    name = game.replay.players[fault.seat]
    warn(f"\n{name}: {fault.kind} in deal {game.deal}, at seat {fault.seat}, step {fault.step}", "bold red")
    warn(fault.detail)
    output, program = game.logs[fault.seat].output, seated[fault.seat].program
    _show_output(output)
    if program and (advice := advice_on(fault, output, program)):
        warn(advice, "yellow")
    warn("The position:", "dim")
    warn("\n".join(f"  {line}" for line in describe(_state_at(game.replay, fault.step))))


def _show_output(output: str) -> None:
    # The bot ran from a copy, which is gone by the time that its author reads this.
    copy = re.escape(tempfile.gettempdir()) + r"[/\\]hotel-\w+[/\\]bot[/\\]"
    if lines := re.sub(f"(/private)?{copy}", "", output).splitlines()[-_LOG_LINES:]:
        warn("Its last output:", "dim")
        warn("\n".join(f"  {line[:500]}" for line in lines))


def _state_at(replay: Replay, steps: int) -> State:
    state = State(replay.ruleset, len(replay.players))
    for step in replay.steps[:steps]:
        state.apply(step.what)
    return state


def describe(state: State) -> list[str]:
    lines = []
    for seat in range(state.seats):
        owned = [f"{site.hotel} ({site.built} built)" for site in state.sites if site.owner == seat]
        playing = f"space {state.positions[seat]}, cash {state.cash[seat]}, {', '.join(owned) or 'no deeds'}"
        lines.append(f"seat {seat}: {'out' if seat in state.out else playing}")
    if state.decision is not None:
        bids = state.bid_range()
        legal = ["pass", f"bid {bids[0]} to {bids[-1]}"] if bids else map(str, state.legal_actions())
        lines.append(f"turn {state.turns}: seat {state.seat} decides {state.decision}: {', '.join(legal)}")
    return lines
