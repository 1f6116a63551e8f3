"""Runs a build as the current user, on an author's machine."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import IO

import psutil

from hotel_contracts.limits import Limits
from hotel_workers.launching import Command, LaunchError
from hotel_workers.runtimes.kits.base import join_steps


def run_unsandboxed(command: Command, limits: Limits) -> tuple[str, int | None]:
    """Run an `sh -c` command with only a time limit. Return its log, and its status unless it timed out.

    Plain commands joined by && are started directly, so that the usual builds need no sh on Windows.
    """
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOTEL_")}
    env = {**inherited, **command.env}
    deadline = time.monotonic() + limits.build_seconds
    folder = command.folder
    status: int | None = 0
    with tempfile.TemporaryFile() as log:
        for step in _split_steps(command.argv[-1]) or [list(command.argv)]:
            match step:
                case ["cd", inner]:
                    folder /= inner
                case ["mv", source, target]:
                    status = _move(folder / source, folder / target, log)
                case _:
                    status = _run(step, folder, env, log, deadline)
            if status != 0:
                break
        return _read_truncated(log, limits.log_kib * 1024).decode(errors="replace"), status


def _split_steps(line: str) -> list[list[str]]:
    """Return the commands in the line, or none if it needs a shell or a program that is not on the path."""
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    steps = [list(step) for is_join, step in groupby(words, "&&".__eq__) if not is_join]
    is_plain = all(
        (step[0], len(step)) in (("cd", 2), ("mv", 3)) or ("/" not in step[0] and shutil.which(step[0]))
        for step in steps
    )
    return steps if is_plain and join_steps(steps) == line else []


def _move(source: Path, target: Path, log: IO[bytes]) -> int:
    try:
        shutil.move(source, target)
    except OSError as error:
        log.write(f"mv: {error}\n".encode(errors="replace"))
        return 1
    return 0


def _run(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], log: IO[bytes], deadline: float
) -> int | None:
    if not folder.is_dir():
        log.write(f"cd: there is no folder {folder.name}\n".encode(errors="replace"))
        return 1
    try:
        process = subprocess.Popen(
            argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    except OSError as failure:
        raise LaunchError(
            f"Cannot start {argv[0]} to build the bot: {failure.strerror}. On Windows, use WSL2."
        ) from None
    try:
        return process.wait(max(0.0, deadline - time.monotonic()))
    except subprocess.TimeoutExpired:
        return None
    finally:
        _kill_process_tree(process)


def _kill_process_tree(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        process.wait()


def _read_truncated(log: IO[bytes], max_bytes: int) -> bytes:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    if size <= max_bytes:
        return log.read(max_bytes)
    start = log.read(max_bytes // 2)
    log.seek(size - max_bytes // 2)
    return start + f"\n[{size - max_bytes:,} bytes left out]\n".encode() + log.read(max_bytes // 2)
