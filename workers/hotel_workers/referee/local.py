"""Runs bots as plain processes on an author's machine, with no sandbox and an approximate clock."""

import os
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Final

import psutil

from hotel_contracts.limits import MIB, Limits
from hotel_proto import ADDRESS_VARIABLE
from hotel_workers.launching import Command, LaunchError, Pipes
from hotel_workers.referee.pipes import open_reader

_SCAN_SECONDS: Final = 0.25
"""Finding a process's children reads every process of the machine, so it is done only this often."""
_TAG_VARIABLE: Final = "HOTEL_PROCESS_TAG"
"""A bot's processes inherit this, so one that has left its session and lost its parent is still found."""
_MAX_SWEEPS: Final = 10


def is_portable() -> bool:
    """Whether to use only what every system has: loopback TCP, and no process groups."""
    return sys.platform == "win32" or os.environ.get("HOTEL_PORTABLE") == "1"


class LocalLauncher:
    sandboxed = False

    def start(
        self, command: Command, referee: Path | str | None, limits: Limits, pipes: Pipes | None = None
    ) -> "LocalProcess":
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOTEL_")}
        tag = secrets.token_hex(16)
        env = {**inherited, **command.env, _TAG_VARIABLE: tag}
        if referee:
            env[ADDRESS_VARIABLE] = f"unix:{referee}" if isinstance(referee, Path) else referee
        try:
            process = subprocess.Popen(
                command.argv,
                cwd=command.folder,
                env=env,
                stdin=pipes.stdin if pipes else subprocess.DEVNULL,
                stdout=pipes.stdout if pipes else subprocess.PIPE,
                stderr=subprocess.PIPE if pipes else subprocess.STDOUT,
                bufsize=0,
                start_new_session=not is_portable(),
            )
        except OSError as error:
            raise LaunchError(
                f"Cannot start {command.argv[0]}: {error.strerror}. A program must be built for this "
                "machine, and the interpreter or loader that it names must be installed."
            ) from None
        if pipes:
            pipes.stdin.close()
            pipes.stdout.close()
        return LocalProcess(process, tag, limits.memory_mib * MIB)


class LocalProcess:
    def __init__(self, process: "subprocess.Popen[bytes]", tag: str, max_bytes: int) -> None:
        self._process = process
        self._tag = tag
        self._max_bytes = max_bytes
        self._tree = [psutil.Process(process.pid)]
        self._started_at = self._tree[0].create_time()
        self._scanned_at = time.monotonic()
        self._cpu_by_pid: dict[int, float] = {}
        self._out_of_memory = False
        self._killed = False
        log = process.stdout or process.stderr
        assert log is not None
        self._log = open_reader(log)

    def read_output(self) -> bytes:
        return self._log.read()

    def cpu_seconds(self) -> float:
        for member in self._tree:
            with suppress(psutil.Error):
                times = member.cpu_times()
                self._cpu_by_pid[member.pid] = times.user + times.system
        return sum(self._cpu_by_pid.values())

    def out_of_memory(self) -> bool:
        if time.monotonic() - self._scanned_at > _SCAN_SECONDS:
            self._scan_children()
            with suppress(psutil.Error):
                self._out_of_memory |= sum(each.memory_info().rss for each in self._tree) > self._max_bytes
        return self._out_of_memory

    def _scan_children(self) -> None:
        self._scanned_at = time.monotonic()
        with suppress(psutil.Error):
            # A child that was seen once stays the bot's, even after its parent has exited.
            known = filter(psutil.Process.is_running, self._tree[1:])
            self._tree = list(dict.fromkeys([self._tree[0], *known, *self._tree[0].children(recursive=True)]))

    def exit_status(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        if self._killed:
            return
        self._killed = True
        self.cpu_seconds()
        self._scan_children()
        for member in self._tree:
            with suppress(psutil.Error):
                member.kill()
        if sys.platform != "win32" and not is_portable():
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for _ in range(_MAX_SWEEPS):
            if not self._kill_detached():
                break
        self._log.wait_for_end()

    def _kill_detached(self) -> bool:
        """Return whether there were any, in which case they may have started others meanwhile."""
        found = False
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if (
                    process.create_time() >= self._started_at
                    and process.environ().get(_TAG_VARIABLE) == self._tag
                ):
                    process.kill()
                    found = True
        return found

    def close(self) -> None:
        self.kill()
        self._log.close()
