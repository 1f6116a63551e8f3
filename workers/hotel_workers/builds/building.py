"""Deciding what to build, and judging what the build left."""

import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hotel_contracts.limits import Limits
from hotel_contracts.packages import Manifest, Package, PackageError, open_package, unpack
from hotel_contracts.packages.packing import pack_program
from hotel_workers.builds.shells import run_in_sandbox, run_plainly
from hotel_workers.cache import cache_path, make_once
from hotel_workers.launching import Command, LaunchError
from hotel_workers.runtimes import build_command
from hotel_workers.runtimes.machine import require

if TYPE_CHECKING:
    from hotel_workers.sandbox import Sandbox

_LONGEST_LINE_BYTES = 120_000
"""Linux starts no program with an argument of 128 KiB."""
_ELF_MACHINES = {0x03: "32-bit x86", 0x28: "32-bit Arm", 0x3E: "x86-64", 0xB7: "64-bit Arm", 0xF3: "RISC-V"}


@dataclass(frozen=True)
class Built:
    command: str = ""
    """The shell command that was run. Empty if there was nothing to build."""
    log: str = ""
    error: str = ""
    """Why there is no program, for the author."""
    program: Package | None = None
    """What to run: the package itself if there was nothing to build."""


def build(package: Package, destination: Path, limits: Limits, sandbox: "Sandbox | None") -> Built:
    """Build the package, and write the program to the file `destination`.

    With no sandbox the author's command runs as the user, and a program is cached by the package's digest.
    Raises `LaunchError` for a fault of the machine, and nothing for what is in the package.
    """
    runtime = require(package.manifest.language)
    try:
        with tempfile.TemporaryDirectory(prefix="hotel-build-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch) / "bot"
            if not (package.manifest.build or runtime.build):
                if not runtime.magic:
                    return Built(program=package)
                unpack(package, folder)
                error = _wrong_processor(folder / package.manifest.entry)
                return Built(error=error, program=None if error else package)
            unpack(package, folder)
            command = build_command(package.manifest, folder, sandboxed=sandbox is not None)
            if len(command.argv[-1].encode()) > _LONGEST_LINE_BYTES:
                return Built(
                    error="The bot has too many source files to name in one command. Leave out those that "
                    'it does not need, or give it a build of its own in bot.toml: build = "make"'
                )
            made = Manifest(runtime.name, runtime.built or package.manifest.entry)
            if sandbox is None:
                return _build_cached(package.digest, command, made, destination, limits)
            return _build(command, made, destination, limits, sandbox)
    except OSError as error:
        raise LaunchError(f"Cannot write the build's files: {error}") from None


def _build(
    command: Command, made: Manifest, destination: Path, limits: Limits, sandbox: "Sandbox | None"
) -> Built:
    line = command.argv[-1]
    outcome = run_plainly(command, limits) if sandbox is None else run_in_sandbox(command, limits, sandbox)
    if outcome.error:
        return Built(line, outcome.log, outcome.error)
    try:
        return Built(line, outcome.log, program=pack_program(outcome.left, made, destination, limits))
    except PackageError as error:
        return Built(line, outcome.log, str(error))


def _build_cached(digest: str, command: Command, made: Manifest, destination: Path, limits: Limits) -> Built:
    kept = cache_path("build", [text.encode() for text in (digest, *command.argv, *command.env.values())])
    if kept.is_dir():
        try:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(kept / "program.zip", destination)
            log = (kept / "build.log").read_bytes().decode(errors="replace")
            return Built(command.argv[-1], log, program=open_package(destination, limits))
        except (OSError, PackageError):
            shutil.rmtree(kept, ignore_errors=True)
    built = _build(command, made, destination, limits, None)

    def keep(folder: Path) -> None:
        shutil.copyfile(destination, folder / "program.zip")
        (folder / "build.log").write_bytes(built.log.encode())

    if built.program:
        make_once(kept, keep)
    return built


def _wrong_processor(executable: Path) -> str:
    """Said here, since all that the system would say is "Exec format error"."""
    theirs, ours = _processor(executable), _processor(Path(sys.executable))
    if theirs and ours and theirs != ours:
        return f"The executable is built for {theirs}, and this machine is {ours}. Build it for {ours}."
    return ""


def _processor(executable: Path) -> str | None:
    with executable.open("rb") as file:
        header = file.read(20)
    return _ELF_MACHINES.get(int.from_bytes(header[18:], "little")) if header.startswith(b"\x7fELF") else None
