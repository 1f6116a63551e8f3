"""Trying a bot as an arena would, and saying what would differ there."""

import ast
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from hotel_bot.house import house_bot
from hotel_cli.bots import exists
from hotel_cli.interrupts import ending_in_order
from hotel_contracts.jobs import TRIAL_OPPONENT, BuildReport
from hotel_contracts.limits import Limits
from hotel_contracts.packages import Package, PackageError, pack
from hotel_engine import HotelError
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.advice import EXCUSED, excused_crash
from hotel_workers.runtimes.kits.python import has_module
from hotel_workers.sandbox import Sandbox
from hotel_workers.trial import try_out


@dataclass(frozen=True)
class Verdict:
    """Its fields are the keys of `hotel check --json`."""

    passed: bool
    message: str
    sandboxed: bool = False
    warnings: list[str] = field(default_factory=list)
    digest: str = ""
    language: str = ""
    entry: str = ""
    files: tuple[str, ...] = ()
    build_command: str = ""
    build_log: str = ""
    run_command: str = ""
    trial_log: str = ""


def check_bot(bot: Path) -> Verdict:
    """Raises `HotelError` only if the check cannot be made."""
    if str(bot).startswith("house:"):
        house = house_bot(str(bot).removeprefix("house:"))
        return Verdict(True, f"house:{house.name} comes with the arena, so there is nothing to check.")
    limits = Limits.from_environment()
    with ending_in_order(), tempfile.TemporaryDirectory(prefix="hotel-check-") as scratch:
        try:
            package = pack(bot, Path(scratch) / "upload.zip", limits)
        except PackageError as refusal:
            if exists(bot):
                return Verdict(False, str(refusal))
            raise HotelError(str(refusal)) from None
        warnings = []
        try:
            sandbox = Sandbox.open()
        except LaunchError as error:
            sandbox = None
            warnings.append(f"Not sandboxed: the bot ran as you, and its clock was approximate. {error}")
        report = try_out(package, Path(scratch) / "program.zip", limits, sandbox)
        failure = _failure(report)
        trial_log = report.trial.logs[0].output if report.trial else ""
        if not failure and excused_crash(trial_log):
            warnings.append(EXCUSED)
        if sandbox is None and (missing := ", ".join(_missing_imports(package))):
            warnings.append(
                f"It imports {missing}, which an arena does not have. A bot has the standard library, NumPy, "
                "hotel_bot, hotel_engine and its own files. To bring helper modules, name the bot's folder."
            )
    return Verdict(
        passed=not failure,
        message=failure or f"It played a whole game against house:{TRIAL_OPPONENT} without a fault.",
        sandboxed=sandbox is not None,
        warnings=warnings,
        digest=package.digest,
        language=package.manifest.language,
        entry=package.manifest.entry,
        files=package.files,
        build_command=report.build_command,
        build_log=report.build_log,
        run_command=report.run_command,
        trial_log=trial_log,
    )


def _failure(report: BuildReport) -> str:
    if report.trial is None:
        return report.build_error
    return " ".join(
        f"Fault at step {fault.step}, {fault.kind}: {fault.detail}" for fault in report.trial.faults
    )


def _missing_imports(package: Package) -> list[str]:
    """What the entry and the modules that it reaches import, and neither the package nor an arena has."""
    if package.manifest.language != "python":
        return []
    own: dict[str, list[str]] = {}
    for path in package.files:
        for part in PurePosixPath(path).parts:
            own.setdefault(part.partition(".")[0], []).append(path)
    seen: set[str] = set()
    # An entry that a build makes is not in the upload.
    waiting = [path for path in package.files if path == package.manifest.entry]
    with zipfile.ZipFile(package.path) as archive:
        while waiting:
            names = _imports(archive.read(waiting.pop())) - seen
            seen |= names
            waiting += [path for name in names for path in own.get(name, []) if path.endswith(".py")]
    return sorted(name for name in seen if name not in own and not has_module(name))


def _imports(source: bytes) -> set[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}
