"""Builds a package into the program that plays: in a sandbox on a worker, or directly for an author."""

import shutil
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages import Manifest, Package, PackageError, open_package, pack_build_output, unpack
from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import Command, LaunchError
from hotel_workers.runtimes import needs_build, prepare_build, require_runtime
from hotel_workers.runtimes.build_advice import get_build_advice
from hotel_workers.runtimes.local_builds import run_unsandboxed

if TYPE_CHECKING:  # An author's commands start faster without importing the sandbox.
    from hotel_workers.sandbox import Sandbox

_MAX_COMMAND_BYTES = 120_000
"""Linux cannot start a program with an argument of 128 KiB."""
_ELF_MACHINES = {0x03: "32-bit x86", 0x28: "32-bit Arm", 0x3E: "x86-64", 0xB7: "64-bit Arm", 0xF3: "RISC-V"}
# The folder comes back through a pipe, so the host opens no path that the build could have replaced.
_BUILD_IN_WRITABLE_COPY = (
    'cp -R /bot /tmp/bot && cd /tmp/bot && "$@" >&2 && '
    "tar --create --hard-dereference --exclude='*/.*' --use-compress-program='gzip -1' ."
)


@dataclass(frozen=True)
class BuildResult:
    command: str = ""
    """The shell command that was run. It is empty if there was nothing to build."""
    log: str = ""
    error: str = ""
    """Tells the author why there is no program."""
    program: Package | None = None
    """The package to run, which is the upload itself if there was nothing to build."""


def build(package: Package, destination: Path, limits: Limits, sandbox: "Sandbox | None") -> BuildResult:
    """Build the package, and write the program to the file `destination`.

    With no sandbox, the author's command runs as the current user, and the program is cached by digest.
    Raises `LaunchError` if the machine fails, but never because of what is in the package.
    """
    runtime = require_runtime(package.manifest.language)
    is_built = not needs_build(package.manifest)
    if is_built and not runtime.magic:
        return BuildResult(program=package)
    try:
        with tempfile.TemporaryDirectory(prefix="hotel-build-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch) / "bot"
            unpack(package, folder)
            if is_built:
                error = _check_processor(folder / package.manifest.entry)
                return BuildResult(error=error, program=None if error else package)
            prepared = prepare_build(package.manifest, folder, sandboxed=sandbox is not None)
            command = prepared.command
            if len(command.argv[-1].encode()) > _MAX_COMMAND_BYTES:
                return BuildResult(
                    error="The bot has too many source files to name in one command. Leave out those that "
                    'it does not need, or give it a build of its own in bot.toml: build = "make"'
                )
            manifest = replace(package.manifest, entry=prepared.entry, build="")
            builder = _Builder(command, manifest, destination, limits)
            built = builder.run_cached(package.digest) if sandbox is None else builder.run_in_sandbox(sandbox)
            built = replace(built, log=prepared.note + built.log)
            if built.error:
                advice = get_build_advice(built.log, package, runtime)
                return replace(built, error=f"{built.error} {advice}".strip())
            return built
    except OSError as error:
        raise LaunchError(f"Cannot write the build's files: {error}") from None


@dataclass(frozen=True)
class _Builder:
    command: Command
    manifest: Manifest
    """The manifest of the program that the build makes."""
    destination: Path
    limits: Limits

    def run_in_sandbox(self, sandbox: "Sandbox") -> BuildResult:
        command, limits = self.command, self.limits
        archive = command.folder.with_name("output.tar.gz")
        wrapped = replace(command, argv=("sh", "-c", _BUILD_IN_WRITABLE_COPY, "build", *command.argv))
        with archive.open("wb") as file:
            result = sandbox.run(wrapped, limits, file, limits.upload_packed_mib * MIB)
        if result.timed_out:
            error = _describe_timeout(limits)
        elif result.out_of_memory:
            error = f"The build used more than its {limits.build_memory_mib} MiB of memory."
        elif result.output_too_large:
            error = (
                f"The build's output is too large: the limit is {limits.upload_packed_mib} MiB packed. "
                "Make the build delete the files that the bot does not need."
            )
        else:
            error = _describe_exit(result.exit_status)
        return self._pack_output(archive, result.log, error)

    def run_cached(self, digest: str) -> BuildResult:
        inputs = (digest, *self.command.argv, *self.command.env.values())
        cached = cache_path("build", [text.encode() for text in inputs])
        if cached.is_dir():
            try:
                self.destination.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(cached / "program.zip", self.destination)
                log = (cached / "build.log").read_bytes().decode(errors="replace")
                program = open_package(self.destination, self.limits)
                return BuildResult(self.command.argv[-1], log, program=program)
            except (OSError, PackageError):
                shutil.rmtree(cached, ignore_errors=True)
        log, status = run_unsandboxed(self.command, self.limits)
        error = _describe_timeout(self.limits) if status is None else _describe_exit(status)
        folder, manifest = self.command.folder, self.manifest
        # Compilers for Windows add this suffix to the name that they are given.
        if sys.platform == "win32" and (folder / f"{manifest.entry}.exe").is_file():
            manifest = replace(manifest, entry=f"{manifest.entry}.exe")
        result = replace(self, manifest=manifest)._pack_output(folder, log, error)

        def store(folder: Path) -> None:
            shutil.copyfile(self.destination, folder / "program.zip")
            (folder / "build.log").write_bytes(result.log.encode())

        if result.program:
            create_once(cached, store)
        return result

    def _pack_output(self, output: Path, log: str, error: str) -> BuildResult:
        program = None
        if not error:
            try:
                program = pack_build_output(output, self.manifest, self.destination, self.limits)
            except PackageError as refusal:
                error = str(refusal)
        return BuildResult(self.command.argv[-1], log, error, program)


def _describe_timeout(limits: Limits) -> str:
    return f"The build was stopped after its {limits.build_seconds:g} s."


def _describe_exit(status: int) -> str:
    return f"The build failed with status {status}. Its log says why." if status else ""


def _check_processor(executable: Path) -> str:
    """Return an error if it is for another processor. The system would only say "Exec format error"."""
    theirs, ours = _read_processor(executable), _read_processor(Path(sys.executable))
    if theirs and ours and theirs != ours:
        return f"The executable is built for {theirs}, and this machine is {ours}. Build it for {ours}."
    return ""


def _read_processor(executable: Path) -> str | None:
    with executable.open("rb") as file:
        header = file.read(20)
    return _ELF_MACHINES.get(int.from_bytes(header[18:], "little")) if header.startswith(b"\x7fELF") else None
