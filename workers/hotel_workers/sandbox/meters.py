"""Measures a sandbox's CPU time and memory when there is no cgroup to do it."""

import contextlib
import mmap
import os
import time
from pathlib import Path
from typing import Protocol


class Meter(Protocol):
    def cpu_seconds(self) -> float: ...

    def out_of_memory(self) -> bool: ...

    def finish(self, reaped_seconds: float) -> float:
        """Return the final CPU time, given the time that the kernel reported with the exit status."""

    def close(self) -> None: ...


class ProcessMeter:
    """For a sandbox of one process with any number of threads. It reads nothing after the exit."""

    def __init__(self, pid: int, memory_bytes: int) -> None:
        self._pid = pid
        self._memory_bytes = memory_bytes
        self._statm_fd = os.open(f"/proc/{pid}/statm", os.O_RDONLY)
        # This is the result of clock_getcpuclockid(3), which Python does not expose.
        self._clock = ~pid << 3 | 2
        self._exited = False

    def cpu_seconds(self) -> float:
        if self._exited:
            return 0.0
        try:
            return time.clock_gettime(self._clock)
        except OSError:
            return 0.0

    def out_of_memory(self) -> bool:
        try:
            return not self._exited and self._resident_bytes() > self._memory_bytes
        except (FileNotFoundError, ProcessLookupError):
            return False

    def _resident_bytes(self) -> int:
        return _parse_rss(os.pread(self._statm_fd, 128, 0)) or _read_threads_rss(self._pid)

    def finish(self, reaped_seconds: float) -> float:
        self._exited = True
        return reaped_seconds

    def close(self) -> None:
        os.close(self._statm_fd)


class ProcessTreeMeter(ProcessMeter):
    """For a build. It adds up the memory of all the processes, which is much slower."""

    def _resident_bytes(self) -> int:
        import psutil

        try:
            children = psutil.Process(self._pid).children(recursive=True)
        except psutil.NoSuchProcess:
            return 0
        return sum(_read_threads_rss(child.pid) for child in children)


def _parse_rss(statm: bytes) -> int:
    return int(statm.split(None, 2)[1]) * mmap.PAGESIZE


def _read_threads_rss(pid: int) -> int:
    """A process whose first thread has exited reports no memory, but its other threads do."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if size := _parse_rss((thread / "statm").read_bytes()):
                    return size
    return 0
