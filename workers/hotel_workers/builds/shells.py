"""Running a build's shell command, in a sandbox or plainly."""

import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

import psutil

from hotel_contracts.limits import MIB, Limits
from hotel_workers.launching import Command, LaunchError

if TYPE_CHECKING:
    from hotel_workers.sandbox import Sandbox

# The folder comes back through a pipe, so the host opens no path that the build could have replaced.
_IN_A_WRITABLE_COPY = (
    'cp -R /bot /tmp/bot && cd /tmp/bot && "$@" >&2 && '
    "tar --create --hard-dereference --exclude='*/.*' --use-compress-program='gzip -1' ."
)


@dataclass(frozen=True)
class Outcome:
    log: str
    error: str
    left: Path
    """The folder as the build left it, or an archive of it. Nothing in it is checked yet."""


def run_in_sandbox(command: Command, limits: Limits, sandbox: "Sandbox") -> Outcome:
    """The archive is written beside the command's folder."""
    archive = command.folder.with_name("left.tar.gz")
    wrapped = replace(command, argv=("sh", "-c", _IN_A_WRITABLE_COPY, "build", *command.argv))
    with archive.open("wb") as output:
        finished = sandbox.run(
            wrapped, limits, output=output, max_output_bytes=limits.upload_packed_mib * MIB
        )
    if finished.timed_out:
        error = _too_slow(limits)
    elif finished.out_of_memory:
        error = f"The build used more than its {limits.build_memory_mib} MiB of memory."
    elif finished.output_too_large:
        error = (
            f"What the build left is too large: the limit is {limits.upload_packed_mib} MiB packed. "
            "Have it remove the files that the bot does not need."
        )
    else:
        error = _failure(finished.exit_status)
    return Outcome(finished.log, error, archive)


def run_plainly(command: Command, limits: Limits) -> Outcome:
    """In the command's folder, as the user. Only time is limited."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOTEL_")}
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                command.argv,
                cwd=command.folder,
                env={**inherited, **command.env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        except OSError as failure:
            raise LaunchError(
                f"Cannot start {command.argv[0]} to build the bot: {failure.strerror}. On Windows, use WSL2."
            ) from None
        try:
            error = _failure(process.wait(limits.build_seconds))
        except subprocess.TimeoutExpired:
            error = _too_slow(limits)
        finally:
            _end(process)
        return Outcome(_both_ends(log, limits.log_kib * 1024), error, command.folder)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        process.wait()


def _both_ends(log: IO[bytes], most: int) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    if size <= most:
        return log.read(most).decode(errors="replace")
    start = log.read(most // 2)
    log.seek(size - most // 2)
    return (start + f"\n[{size - most:,} bytes left out]\n".encode() + log.read(most // 2)).decode(
        errors="replace"
    )


def _too_slow(limits: Limits) -> str:
    return f"The build was stopped after its {limits.build_seconds:g} s."


def _failure(status: int) -> str:
    return f"The build failed with status {status}. Its log says why." if status else ""
