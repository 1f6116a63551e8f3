"""Builds a version and plays its trial game. Workers and `hotel check` both use this."""

from pathlib import Path

from msgspec.structs import replace

from hotel_contracts.jobs import TRIAL_OPPONENT, TRIAL_SEED, BuildReport
from hotel_contracts.libraries.usage import find_used_libraries
from hotel_contracts.limits import Limits
from hotel_contracts.packages import Package
from hotel_engine import load_ruleset
from hotel_workers.builds import build
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee
from hotel_workers.referee.entrants import house_entrant, packaged_entrant
from hotel_workers.runtimes import format_run_command
from hotel_workers.runtimes.advice import get_advice
from hotel_workers.runtimes.library_sets import get_active
from hotel_workers.sandbox import Sandbox


def build_and_test(
    package: Package, destination: Path, limits: Limits, sandbox: Sandbox | None
) -> BuildReport:
    """Build the package to `destination` if need be, and play the trial game. Raises `LaunchError`."""
    built = build(package, destination, limits, sandbox)
    extras = get_active()
    used = find_used_libraries(built.program or package, extras.libraries if extras else ())
    if built.program is None:
        return BuildReport(built.command, built.log, built.error, None, "", None, libraries=used)
    sandboxed = sandbox is not None
    games: list[PlayedGame] = []
    entrants = packaged_entrant("trial", built.program, sandboxed=sandboxed), house_entrant(TRIAL_OPPONENT)
    referee = Referee(sandbox or LocalLauncher(), limits, load_ruleset("classic"), games.append)
    referee.play_sitting(entrants, [TRIAL_SEED])
    command = format_run_command(built.program.manifest)
    trial = games[0].report()
    faults = [
        replace(
            fault, detail=f"{fault.detail} {get_advice(fault, trial.logs[0].output, built.program)}".strip()
        )
        for fault in trial.faults
    ]
    trial, seconds = replace(trial, faults=faults), games[0].seconds[0]
    return BuildReport(built.command, built.log, "", built.program.digest, command, trial, seconds, used)
