"""A running sandbox."""

import contextlib
import os
import signal
import subprocess
from typing import Final

from hotel_workers.sandbox.meters import Meter
from hotel_workers.sandbox.watchdog import Watchdog

CHUNK_BYTES: Final = 64 * 1024


class SandboxedProcess:
    """A `BotProcess`. Use it from one thread at a time, which need not be the thread that started it."""

    def __init__(
        self,
        chain: "subprocess.Popen[bytes]",
        watchdog: Watchdog,
        meter: Meter,
        log_fd: int,
        stack: contextlib.ExitStack,
    ) -> None:
        self.log_fd = log_fd
        self._chain = chain
        self._watchdog = watchdog
        self._meter = meter
        self._stack = stack
        self._closed = False
        self._cpu_seconds = 0.0
        self._out_of_memory = False

    def read_output(self) -> bytes:
        if self._closed:
            return b""
        try:
            return os.read(self.log_fd, CHUNK_BYTES)
        except BlockingIOError:
            return b""

    def cpu_seconds(self) -> float:
        if not self._closed:
            self._cpu_seconds = max(self._cpu_seconds, self._meter.cpu_seconds())
        return self._cpu_seconds

    def out_of_memory(self) -> bool:
        if not (self._closed or self._out_of_memory) and self._meter.out_of_memory():
            self._out_of_memory = True
            # A cgroup kills only the largest process, and polling kills none.
            self._watchdog.kill_sandbox()
        return self._out_of_memory

    def exit_status(self) -> int | None:
        if self._chain.returncode is None:
            self._reap(os.WNOHANG)
        status = self._chain.returncode
        # Bubblewrap reports death by a signal as a shell does.
        return 128 - status if status is not None and 128 < status < 128 + signal.NSIG else status

    def _reap(self, options: int) -> None:
        pid, status, usage = os.wait4(self._chain.pid, options)
        if pid:
            self._chain.returncode = os.waitstatus_to_exitcode(status)
            self._cpu_seconds = max(self._cpu_seconds, self._meter.finish(usage.ru_utime + usage.ru_stime))
            # If bubblewrap itself was killed, the sandbox has outlived it.
            self._watchdog.kill_sandbox()

    def wait(self) -> int:
        if self._chain.returncode is None:
            self._reap(0)
        status = self.exit_status()
        assert status is not None
        return status

    def kill(self) -> None:
        if self._chain.returncode is None:
            self._watchdog.kill_sandbox()
            self.wait()

    def close(self) -> None:
        if self._closed:
            return
        with self._stack:
            self.kill()
            self.cpu_seconds()
            self.out_of_memory()
            self._closed = True
