"""Creates the cgroups of one sandbox, and removes those whose creator has died."""

import contextlib
import errno
import os
import re
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from hotel_workers.sandbox.hierarchies import Hierarchy, find_hierarchies

_NAME_PATTERN: Final = re.compile(r"hotel-(?P<namespace>\d+)-(?P<pid>\d+)-(?P<started>\d+)-[0-9a-f]{8}")
_REMOVAL_SECONDS: Final = 5.0


class Cgroup:
    """A child of this process's cgroup in each hierarchy. It is also the sandbox's `Meter`."""

    def __init__(self, hierarchies: Sequence[Hierarchy], memory_bytes: int, tasks: int) -> None:
        self.join_files: list[Path] = []
        """A process joins by writing 0 to each of these files."""
        self._stack = contextlib.ExitStack()
        self._is_v2 = hierarchies[0].version == 2
        # The name identifies its creator, so that any process can tell when the cgroup is stale.
        pid = os.getpid()
        name = f"hotel-{_get_pid_namespace()}-{pid}-{_read_start_time(pid)}-{os.urandom(4).hex()}"
        try:
            for hierarchy in hierarchies:
                folder = hierarchy.folder / name
                folder.mkdir()
                self._stack.callback(_remove_cgroup, folder)
                self._configure(folder, hierarchy, memory_bytes, tasks)
        except BaseException:
            self.close()
            raise

    def _configure(self, folder: Path, hierarchy: Hierarchy, memory_bytes: int, tasks: int) -> None:
        # A thread that moves itself through `tasks` skips a global lock that costs milliseconds.
        self.join_files.append(folder / ("cgroup.procs" if self._is_v2 else "tasks"))
        if "pids" in hierarchy.controllers:
            (folder / "pids.max").write_text(str(tasks))
        if self._is_v2:
            (folder / "memory.max").write_text(str(memory_bytes))
            _set_if_present(folder / "memory.swap.max", 0)
            self._memory_events_fd = self._open(folder / "memory.events")
            self._cpu_fd = self._open(folder / "cpu.stat")
            return
        if "memory" in hierarchy.controllers:
            (folder / "memory.limit_in_bytes").write_text(str(memory_bytes))
            _set_if_present(folder / "memory.memsw.limit_in_bytes", memory_bytes)
            _set_if_present(folder / "memory.swappiness", 0)
            self._memory_events_fd = self._open(folder / "memory.oom_control")
        if "cpuacct" in hierarchy.controllers:
            self._cpu_fd = self._open(folder / "cpuacct.usage")

    def _open(self, path: Path) -> int:
        fd = os.open(path, os.O_RDONLY)
        self._stack.callback(os.close, fd)
        return fd

    def cpu_seconds(self) -> float:
        text = os.pread(self._cpu_fd, 64, 0)
        return int(text.split(None, 2)[1]) / 1e6 if self._is_v2 else int(text) / 1e9

    def out_of_memory(self) -> bool:
        return not os.pread(self._memory_events_fd, 256, 0).partition(b"\noom_kill ")[2].startswith(b"0")

    def finish(self, reaped_seconds: float) -> float:
        return self.cpu_seconds()

    def close(self) -> None:
        self._stack.close()


def _set_if_present(path: Path, value: int) -> None:
    if path.exists():
        path.write_text(str(value))


def remove_stale_cgroups() -> int:
    """Remove the cgroups of dead workers, and kill any processes in them. Return the number of sandboxes."""
    if sys.platform != "linux":
        return 0
    removed = set()
    for hierarchy in find_hierarchies():
        if os.access(hierarchy.folder, os.W_OK):
            for folder in hierarchy.folder.glob("hotel-*"):
                if _is_stale(folder.name) and _remove_cgroup(folder):
                    removed.add(folder.name)
    return len(removed)


def _is_stale(name: str) -> bool:
    creator = _NAME_PATTERN.fullmatch(name)
    # A process id from another namespace has no meaning in this one.
    if creator is None or int(creator["namespace"]) != _get_pid_namespace():
        return False
    return _read_start_time(int(creator["pid"])) != int(creator["started"])


def _get_pid_namespace() -> int:
    return Path("/proc/self/ns/pid").stat().st_ino


def _read_start_time(pid: int) -> int | None:
    """The start time tells a process apart from a later one with the same id. None if it is dead."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if fields[0] in b"ZX" else int(fields[19])


def _remove_cgroup(folder: Path) -> bool:
    """Kill a cgroup's processes and remove it. If that fails, it is left for `remove_stale_cgroups`."""
    deadline = time.monotonic() + _REMOVAL_SECONDS
    while True:
        try:
            folder.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY or time.monotonic() > deadline:
                return False
        else:
            return True
        with contextlib.suppress(OSError):
            for pid in map(int, (folder / "cgroup.procs").read_text().split()):
                # A process of another namespace is listed as 0, which for `kill` means our own group.
                if pid > 0:
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
