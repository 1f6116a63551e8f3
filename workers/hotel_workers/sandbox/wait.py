"""Waits for a sandboxed build to finish, while collecting its output and enforcing its limits."""

import os
import select
import time
from dataclasses import dataclass
from typing import IO, Final

from hotel_contracts.limits import Limits
from hotel_workers.sandbox.process import CHUNK_BYTES, SandboxedProcess

_POLL_MILLISECONDS: Final = 20


@dataclass(frozen=True)
class RunResult:
    exit_status: int
    """The exit code, or minus the number of the signal that killed the command."""
    log: str
    """Standard error. If it is long, only the start and the end."""
    timed_out: bool
    out_of_memory: bool
    output_too_large: bool


class _TruncatedLog:
    """Keeps both ends of a log: a compiler's first error is at the start, and a traceback at the end."""

    def __init__(self, max_bytes: int) -> None:
        self._half = max_bytes // 2
        self._buffer = bytearray()
        self._dropped = 0

    def write(self, chunk: bytes) -> None:
        self._buffer += chunk
        if (excess := len(self._buffer) - 2 * self._half) > 0:
            del self._buffer[self._half : self._half + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._buffer[: self._half] + gap + self._buffer[self._half :]).decode(errors="replace")


def wait(
    process: SandboxedProcess, stdout_fd: int, output: IO[bytes], max_bytes: int, limits: Limits
) -> RunResult:
    """Copy at most `max_bytes` from `stdout_fd` to `output`, and return once the build has ended."""
    log = _TruncatedLog(limits.log_kib * 1024)
    open_fds = {process.log_fd, stdout_fd}
    poller = select.poll()
    for fd in open_fds:
        poller.register(fd, select.POLLIN)

    deadline = time.monotonic() + limits.build_seconds
    next_check = 0.0
    timed_out = False
    bytes_left = max_bytes
    # Bubblewrap holds both pipes open, so they close only when the sandbox has ended.
    while open_fds:
        for fd, _ in poller.poll(_POLL_MILLISECONDS):
            if not (chunk := os.read(fd, CHUNK_BYTES)):
                poller.unregister(fd)
                open_fds.remove(fd)
            elif fd == stdout_fd:
                output.write(chunk[: max(0, bytes_left)])
                bytes_left -= len(chunk)
            else:
                log.write(chunk)
        if open_fds and (now := time.monotonic()) >= next_check and process.exit_status() is None:
            next_check = now + _POLL_MILLISECONDS / 1000
            timed_out = now > deadline
            if timed_out or bytes_left < 0 or process.out_of_memory():
                process.kill()
    return RunResult(process.wait(), log.text(), timed_out, process.out_of_memory(), bytes_left < 0)
