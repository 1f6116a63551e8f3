"""Ending a sandbox: on request, and by itself when the process that started it dies.

The kernel's parent-death signal will not do. It follows a thread, not a process, and a bot can shed it.
"""

import contextlib
import os
import signal
import subprocess
from typing import Final

# Its working directory is the process's folder in /proc, which empties for good when that ends:
# so it cannot hit a later process with the same id.
_WATCH: Final = 'read -r _; [ -e stat ] && kill -KILL "$1"'


class Lifeline:
    """Holds the first process of a PID namespace. When that dies, the kernel kills all the others."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._folder = os.open(f"/proc/{pid}", os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCH, "lifeline", str(pid)],
                cwd=f"/proc/{pid}",
                env={},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            self.cut()
            os.close(self._folder)
            raise

    def cut(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            os.stat("stat", dir_fd=self._folder)
            os.kill(self._pid, signal.SIGKILL)

    def close(self) -> None:
        self.cut()
        with self._watcher:
            self._watcher.kill()
        os.close(self._folder)
