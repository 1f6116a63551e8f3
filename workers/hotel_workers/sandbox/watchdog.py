"""Kills a sandbox on request, and automatically when the process that started it dies.

The kernel's parent-death signal is not enough: it follows a thread, not a process, and a bot can clear it.
"""

import contextlib
import os
import signal
import subprocess
from typing import Final

# The script runs in the target's folder in /proc, which stays empty once the target has exited.
# So it cannot kill a later process that has the same id.
_SCRIPT: Final = 'read -r _; [ -e stat ] && kill -KILL "$1"'


class Watchdog:
    """Its target is process 1 of a PID namespace. When that process dies, the kernel kills all the others."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._proc_fd = os.open(f"/proc/{pid}", os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "watchdog", str(pid)],
                cwd=f"/proc/{pid}",
                env={},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            self.kill_sandbox()
            os.close(self._proc_fd)
            raise

    def kill_sandbox(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            os.stat("stat", dir_fd=self._proc_fd)
            os.kill(self._pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill_sandbox()
        with self._shell:
            self._shell.kill()
        os.close(self._proc_fd)
