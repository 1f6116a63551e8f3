"""Seeing a sandboxed command through to its end."""

import io
import os
import select
import time
from dataclasses import dataclass
from typing import IO, Final

from hotel_workers.sandbox.process import CHUNK_BYTES, SandboxedProcess

_POLL_MILLISECONDS: Final = 20


@dataclass(frozen=True)
class Finished:
    exit_status: int
    """Its exit code, or minus the signal that ended it."""
    log: str
    """Its standard error. Of a long one, the start and the end."""
    timed_out: bool
    out_of_memory: bool
    output_too_large: bool

    @property
    def succeeded(self) -> bool:
        return self.exit_status == 0 and not (self.timed_out or self.out_of_memory or self.output_too_large)


class _Log:
    """A compiler's first error is at the start, and a traceback is at the end: it keeps both."""

    def __init__(self, most: int) -> None:
        self._half = most // 2
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - 2 * self._half) > 0:
            del self._kept[self._half : self._half + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode(errors="replace")


@dataclass
class Product:
    """The way of a command's standard output into the caller's file."""

    pipe: io.FileIO
    file: IO[bytes]
    room: int

    def add(self, chunk: bytes) -> None:
        self.file.write(chunk[: max(0, self.room)])
        self.room -= len(chunk)


def see_through(
    process: SandboxedProcess, product: Product | None, seconds: float, log_bytes: int
) -> Finished:
    log = _Log(log_bytes)
    sinks = {process.log_pipe: log.add}
    if product:
        sinks[product.pipe.fileno()] = product.add
    waiting = select.poll()
    for descriptor in sinks:
        waiting.register(descriptor, select.POLLIN)

    deadline = time.monotonic() + seconds
    next_check = 0.0
    timed_out = too_large = False
    # Bubblewrap holds both pipes, so they end when the sandbox does, and not before.
    while sinks:
        for descriptor, _ in waiting.poll(_POLL_MILLISECONDS):
            if chunk := os.read(descriptor, CHUNK_BYTES):
                sinks[descriptor](chunk)
            else:
                waiting.unregister(descriptor)
                del sinks[descriptor]
        too_large = product is not None and product.room < 0
        if sinks and (now := time.monotonic()) >= next_check and process.exit_status() is None:
            next_check = now + _POLL_MILLISECONDS / 1000
            timed_out = now > deadline
            if timed_out or too_large or process.out_of_memory():
                process.kill()
    return Finished(process.wait(), log.text(), timed_out, process.out_of_memory(), too_large)
