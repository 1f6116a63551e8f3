"""A version's build and trial game: the same for a worker and for `hotel check`."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from hotel_contracts.jobs import TRIAL_OPPONENT, TRIAL_SEED, BuildReport
from hotel_contracts.limits import Limits
from hotel_contracts.packages import Package
from hotel_engine import load_ruleset
from hotel_workers.builds import build
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee
from hotel_workers.runtimes import run_command
from hotel_workers.runtimes.advice import advice_on
from hotel_workers.sandbox import Sandbox
from hotel_workers.seats import house_entrant, packaged_entrant


def try_out(package: Package, destination: Path, limits: Limits, sandbox: Sandbox | None) -> BuildReport:
    """Build the package to `destination`, if it needs it, and play the trial game. Raises `LaunchError`."""
    built = build(package, destination, limits, sandbox)
    if built.program is None:
        return BuildReport(built.command, built.log, built.error, None, "", None)
    sandboxed = sandbox is not None
    games: list[PlayedGame] = []
    table = packaged_entrant("trial", built.program, sandboxed=sandboxed), house_entrant(TRIAL_OPPONENT)
    referee = Referee(sandbox or LocalLauncher(), limits, load_ruleset("classic"), games.append)
    referee.play_sitting(table, [TRIAL_SEED])
    first, *rest = run_command(built.program.manifest, destination.parent, sandboxed=sandboxed).argv
    # Where the worker keeps its interpreter is no business of the author's.
    shown = shlex.join([Path(first).name if Path(first).is_absolute() else first, *rest])
    trial = games[0].report()
    faults = [
        replace(
            fault, detail=f"{fault.detail} {advice_on(fault, trial.logs[0].output, built.program)}".strip()
        )
        for fault in trial.faults
    ]
    return BuildReport(
        built.command, built.log, "", built.program.digest, shown, replace(trial, faults=faults)
    )
