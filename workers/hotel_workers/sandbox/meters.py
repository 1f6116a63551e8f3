"""Measuring a sandbox where no cgroup does it."""

import contextlib
import mmap
import os
import time
from pathlib import Path
from typing import Protocol


class Meter(Protocol):
    def cpu_seconds(self) -> float: ...

    def out_of_memory(self) -> bool: ...

    def ended(self, reaped_seconds: float) -> float:
        """The final CPU time, given what the kernel reported with the exit status."""

    def close(self) -> None: ...


class ProcessMeter:
    """For a sandbox of one process with any number of threads. It reads nothing once that has ended."""

    def __init__(self, pid: int, memory_bytes: int) -> None:
        self._pid = pid
        self._memory_bytes = memory_bytes
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY)
        # What clock_getcpuclockid(3) returns, which Python does not offer.
        self._clock = ~pid << 3 | 2
        self._ended = False

    def cpu_seconds(self) -> float:
        if self._ended:
            return 0.0
        try:
            return time.clock_gettime(self._clock)
        except OSError:
            return 0.0

    def out_of_memory(self) -> bool:
        try:
            return not self._ended and self._resident_bytes() > self._memory_bytes
        except (FileNotFoundError, ProcessLookupError):
            return False

    def _resident_bytes(self) -> int:
        return _resident(os.pread(self._statm, 128, 0)) or _resident_by_threads(self._pid)

    def ended(self, reaped_seconds: float) -> float:
        self._ended = True
        return reaped_seconds

    def close(self) -> None:
        os.close(self._statm)


class TreeMeter(ProcessMeter):
    """For a build: the memory of all its processes. Far slower to read."""

    def _resident_bytes(self) -> int:
        import psutil

        try:
            children = psutil.Process(self._pid).children(recursive=True)
        except psutil.NoSuchProcess:
            return 0
        return sum(_resident_by_threads(child.pid) for child in children)


def _resident(statm: bytes) -> int:
    return int(statm.split(None, 2)[1]) * mmap.PAGESIZE


def _resident_by_threads(pid: int) -> int:
    """A process whose first thread has ended shows no memory, but its other threads do."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if size := _resident((thread / "statm").read_bytes()):
                    return size
    return 0
