"""One sandbox's cgroups, and clearing away those whose maker has died."""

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

from hotel_workers.sandbox.allowance import Allowance
from hotel_workers.sandbox.hierarchies import Hierarchy, own_hierarchies

_NAME: Final = re.compile(r"hotel-(?P<namespace>\d+)-(?P<pid>\d+)-(?P<started>\d+)-[0-9a-f]{8}")
_REMOVAL_SECONDS: Final = 5.0


class Cgroup:
    """A child of our own cgroup in each hierarchy. It is the `Meter` of the sandbox inside."""

    def __init__(self, hierarchies: Sequence[Hierarchy], allowance: Allowance, *, extra_tasks: int) -> None:
        self.entrances: list[Path] = []
        """A process joins by writing 0 to each of these files."""
        self._held = contextlib.ExitStack()
        self._unified = hierarchies[0].version == 2
        # The name says who made it, so that anyone can tell when it has been left behind.
        name = f"hotel-{_pid_namespace()}-{os.getpid()}-{_start_time(os.getpid())}-{os.urandom(4).hex()}"
        try:
            for tree in hierarchies:
                folder = tree.folder / name
                folder.mkdir()
                self._held.callback(_remove, folder)
                self._set_up(folder, tree, allowance.memory_bytes, allowance.tasks + extra_tasks)
        except BaseException:
            self.close()
            raise

    def _set_up(self, folder: Path, tree: Hierarchy, memory_bytes: int, tasks: int) -> None:
        # A thread that moves itself through `tasks` skips a global lock that costs milliseconds.
        self.entrances.append(folder / ("cgroup.procs" if self._unified else "tasks"))
        if "pids" in tree.controllers:
            (folder / "pids.max").write_text(str(tasks))
        if self._unified:
            (folder / "memory.max").write_text(str(memory_bytes))
            _set_if_present(folder / "memory.swap.max", 0)
            self._memory_events = self._open(folder / "memory.events")
            self._cpu = self._open(folder / "cpu.stat")
            return
        if "memory" in tree.controllers:
            (folder / "memory.limit_in_bytes").write_text(str(memory_bytes))
            _set_if_present(folder / "memory.memsw.limit_in_bytes", memory_bytes)
            _set_if_present(folder / "memory.swappiness", 0)
            self._memory_events = self._open(folder / "memory.oom_control")
        if "cpuacct" in tree.controllers:
            self._cpu = self._open(folder / "cpuacct.usage")

    def _open(self, path: Path) -> int:
        descriptor = os.open(path, os.O_RDONLY)
        self._held.callback(os.close, descriptor)
        return descriptor

    def cpu_seconds(self) -> float:
        text = os.pread(self._cpu, 64, 0)
        return int(text.split(None, 2)[1]) / 1e6 if self._unified else int(text) / 1e9

    def out_of_memory(self) -> bool:
        return not os.pread(self._memory_events, 256, 0).partition(b"\noom_kill ")[2].startswith(b"0")

    def ended(self, reaped_seconds: float) -> float:
        return self.cpu_seconds()

    def close(self) -> None:
        self._held.close()


def _set_if_present(path: Path, value: int) -> None:
    if path.exists():
        path.write_text(str(value))


def clear_leftovers() -> int:
    """Remove the cgroups, and any processes in them, that dead workers left. Returns how many sandboxes."""
    if sys.platform != "linux":
        return 0
    cleared = set()
    for tree in own_hierarchies():
        if os.access(tree.folder, os.W_OK):
            for folder in tree.folder.glob("hotel-*"):
                if _is_abandoned(folder.name) and _remove(folder):
                    cleared.add(folder.name)
    return len(cleared)


def _is_abandoned(name: str) -> bool:
    maker = _NAME.fullmatch(name)
    # A process id from another namespace says nothing here.
    if maker is None or int(maker["namespace"]) != _pid_namespace():
        return False
    return _start_time(int(maker["pid"])) != int(maker["started"])


def _pid_namespace() -> int:
    return Path("/proc/self/ns/pid").stat().st_ino


def _start_time(pid: int) -> int | None:
    """What tells a living process from a later one with its id. None if it is dead."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if fields[0] in b"ZX" else int(fields[19])


def _remove(folder: Path) -> bool:
    """Kill what is in a cgroup and remove it. One that will not go stays for `clear_leftovers`."""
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
                # A process of another namespace is listed as 0, which `kill` would take for our own group.
                if pid > 0:
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
