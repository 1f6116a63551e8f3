"""A match on this machine, with its progress, faults and result shown as they come."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hotel_cli.bots import Housing, contenders_of
from hotel_cli.faults import FaultTeller, stem_of
from hotel_cli.interrupts import ending_in_order
from hotel_cli.replays import keep_replay
from hotel_cli.tally import Tally
from hotel_cli.terminal import console, progress_bar, say, say_json, warn
from hotel_contracts.limits import Limits
from hotel_engine import Ruleset, Step
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee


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


def play_locally(match: LocalMatch, output: Output, housing: Housing) -> None:
    limits, sandbox = Limits.from_environment(), housing.open_sandbox()
    games = 1 if match.opening is not None else len(match.deals) * len(match.bots)
    with ending_in_order(), TemporaryDirectory(prefix="hotel-") as scratch:
        contenders = contenders_of(match.bots, Path(scratch), limits, sandbox)
        entrants = [contender.entrant(housing, heard=output.logs) for contender in contenders]
        tally = Tally([entrant.name for entrant in entrants])
        teller = FaultTeller(match.seed, output.replays, sandboxed=sandbox is not None)

        def see(game: PlayedGame) -> None:
            tally.add(game)
            advance()
            _pass_on(game, match, output)
            teller.tell(game, contenders)

        referee = Referee(sandbox or LocalLauncher(), limits, match.ruleset, see)
        # A bar would draw over the prompt of a breakpoint.
        with progress_bar("Playing", games, shown=not output.logs) as advance:
            if match.opening is None:
                referee.play_match(entrants, match.deals)
            else:
                referee.play_sitting(entrants, match.deals, opening=match.opening)
    if output.as_json:
        about = {"ruleset": match.ruleset.name, "seed": match.seed, "deals": len(match.deals)}
        say_json({**about, "sandboxed": sandbox is not None, **tally.as_json()})
        return
    console().print(tally.as_table())
    if match.opening is None:
        say(f"{games} games of {match.ruleset.name}. For the same dice again: --seed {match.seed}", "dim")
    if teller.saw_timeout and sandbox is None:
        say("Without --sandbox the clock is approximate.", "dim")
    if output.replays:
        say(f"The replays are in {output.replays}. Watch one with: hotel view FILE", "dim")


def _pass_on(game: PlayedGame, match: LocalMatch, output: Output) -> None:
    if output.replays:
        keep_replay(game.replay, output.replays, stem_of(game, match.seed))
    if output.logs:
        for name, log in zip(game.replay.players, game.logs, strict=True):
            for line in log.output.splitlines():
                warn(f"[{name}, deal {game.deal}] {line}")
