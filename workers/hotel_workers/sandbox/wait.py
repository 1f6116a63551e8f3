"""Waits for a sandboxed command to finish, while collecting its output and enforcing its limits."""

import io
import os
import select
import time
from dataclasses import dataclass
from typing import IO, Final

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

    @property
    def succeeded(self) -> bool:
        return self.exit_status == 0 and not (self.timed_out or self.out_of_memory or self.output_too_large)


class TruncatedLog:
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


@dataclass
class CappedOutput:
    """Copies a command's standard output from a pipe to the caller's file, up to a limit."""

    pipe: io.FileIO
    file: IO[bytes]
    bytes_left: int

    def write(self, chunk: bytes) -> None:
        self.file.write(chunk[: max(0, self.bytes_left)])
        self.bytes_left -= len(chunk)


def wait(process: SandboxedProcess, output: CappedOutput | None, timeout: float, log_bytes: int) -> RunResult:
    log = TruncatedLog(log_bytes)
    sinks = {process.log_fd: log.write}
    if output:
        sinks[output.pipe.fileno()] = output.write
    poller = select.poll()
    for fd in sinks:
        poller.register(fd, select.POLLIN)

    deadline = time.monotonic() + timeout
    next_check = 0.0
    timed_out = too_large = False
    # Bubblewrap holds both pipes open, so they close only when the sandbox has ended.
    while sinks:
        for fd, _ in poller.poll(_POLL_MILLISECONDS):
            if chunk := os.read(fd, CHUNK_BYTES):
                sinks[fd](chunk)
            else:
                poller.unregister(fd)
                del sinks[fd]
        too_large = output is not None and output.bytes_left < 0
        if sinks and (now := time.monotonic()) >= next_check and process.exit_status() is None:
            next_check = now + _POLL_MILLISECONDS / 1000
            timed_out = now > deadline
            if timed_out or too_large or process.out_of_memory():
                process.kill()
    return RunResult(process.wait(), log.text(), timed_out, process.out_of_memory(), too_large)
