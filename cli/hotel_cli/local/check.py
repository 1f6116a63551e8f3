"""`hotel check`: testing a bot as an arena would, with warnings about what would differ there."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hotel_bot.house import house_bot
from hotel_cli.local.bots import HOUSE_PREFIX, path_exists
from hotel_cli.local.library_checks import check_libraries
from hotel_cli.local.signals import interrupt_on_termination
from hotel_contracts.jobs import TRIAL_OPPONENT, BuildReport
from hotel_contracts.limits import Limits
from hotel_contracts.packages import PackageError, pack
from hotel_contracts.packages.errors import join_names
from hotel_engine import HotelError
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.advice import CRASH_BETWEEN_GAMES_NOTE, find_crash_between_games
from hotel_workers.sandbox import Sandbox
from hotel_workers.trial import build_and_test


@dataclass(frozen=True)
class CheckResult:
    """Its fields are the keys of `hotel check --json`."""

    passed: bool
    message: str
    sandboxed: bool = False
    warnings: list[str] = field(default_factory=list)
    digest: str = ""
    language: str = ""
    entry: str = ""
    uploaded_entry: str = ""
    """The entry's own name. `entry` is the name that it is stored under."""
    files: tuple[str, ...] = ()
    build_command: str = ""
    build_log: str = ""
    run_command: str = ""
    trial_log: str = ""


def check_bot(bot: Path) -> CheckResult:
    """A bot that fails gives a result. `HotelError` means that the check could not be run."""
    if str(bot).startswith(HOUSE_PREFIX):
        house = house_bot(str(bot).removeprefix(HOUSE_PREFIX))
        return CheckResult(True, f"house:{house.name} comes with the arena, so there is nothing to check.")
    limits = Limits.from_environment()
    with interrupt_on_termination(), tempfile.TemporaryDirectory(prefix="hotel-check-") as scratch:
        try:
            package = pack(bot, Path(scratch) / "upload.zip", limits)
        except PackageError as error:
            if path_exists(bot):
                return CheckResult(False, str(error))
            raise HotelError(str(error)) from None
        warnings = []
        if package.dropped_links:
            warnings.append(
                f"These links are left out, as nothing uses them: {join_names(package.dropped_links)}."
            )
        try:
            sandbox = Sandbox.open()
        except LaunchError as error:
            sandbox = None
            warnings.append(f"Not sandboxed: the bot ran as you, and its clock was approximate. {error}")
        report = build_and_test(package, Path(scratch) / "program.zip", limits, sandbox)
        failure = _describe_failure(report)
        trial_log = report.trial.logs[0].output if report.trial else ""
        if not failure and find_crash_between_games(trial_log):
            warnings.append(CRASH_BETWEEN_GAMES_NOTE)
        warnings += check_libraries(package, sandboxed=sandbox is not None)
    return CheckResult(
        passed=not failure,
        message=failure or f"It played a whole game against house:{TRIAL_OPPONENT} without a fault.",
        sandboxed=sandbox is not None,
        warnings=warnings,
        digest=package.digest,
        language=package.manifest.language,
        entry=package.manifest.entry,
        uploaded_entry=package.uploaded_entry,
        files=package.files,
        build_command=report.build_command,
        build_log=report.build_log,
        run_command=report.run_command,
        trial_log=trial_log,
    )


def _describe_failure(report: BuildReport) -> str:
    if report.trial is None:
        return report.build_error
    return " ".join(
        f"Fault at step {fault.step}, {fault.kind}: {fault.detail}" for fault in report.trial.faults
    )
