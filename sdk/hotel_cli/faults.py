"""Telling an author of a fault: what happened, in which position, and how to see it again."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from hotel_cli.terminal import warn
from hotel_engine import Replay, State
from hotel_workers.jobs import FaultReport
from hotel_workers.referee import PlayedGame

_LOG_LINES: Final = 30


def show_fault(game: PlayedGame, fault: FaultReport, seated: Sequence[str], saved: Path) -> None:
    """`seated` are the command line's bots by seat, and `saved` holds the game's replay."""
    name = game.replay.players[fault.seat]
    warn(f"\n{name}: {fault.kind} in deal {game.deal}, at seat {fault.seat}, step {fault.step}", "bold red")
    warn(fault.detail)
    if lines := game.logs[fault.seat].output.splitlines()[-_LOG_LINES:]:
        warn("Its last output:", "dim")
        warn("\n".join(f"  {line[:500]}" for line in lines))
    warn("The position:", "dim")
    warn("\n".join(f"  {line}" for line in _describe(_state_at(game.replay, fault.step))))
    warn("To play on from there:", "dim")
    warn("  " + shlex.join(["hotel", "play", *seated, "--from", str(saved), "--step", str(fault.step)]))


def _state_at(replay: Replay, steps: int) -> State:
    state = State(replay.ruleset, len(replay.players))
    for step in replay.steps[:steps]:
        state.apply(step.what)
    return state


def _describe(state: State) -> list[str]:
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
