"""Finds out whether a v2 cgroup is this process's to divide, and asks systemd for one that is.

Write access proves nothing: a user can write to the cgroup of each of their terminals. But systemd still
manages that one, and stops everything in it when the kernel kills one process for lack of memory.
"""

import contextlib
import functools
import itertools
import os
import subprocess
import time
from pathlib import Path
from typing import Final

_SYSTEMD_IS_RUNNING: Final = Path("/run/systemd/system")
_UNIT_SUFFIXES: Final = (".scope", ".service", ".slice")
_OUR_MARK: Final = "user.hotel.delegate"
_MARKS: Final = ("user.delegate", "trusted.delegate", _OUR_MARK)
_TIMEOUT_SECONDS: Final = 30


def is_delegated(folder: Path, *, is_top: bool) -> bool:
    if not all(os.access(folder / name, os.W_OK) for name in ("", "cgroup.procs")):
        return False
    if is_top:
        # It is a container's own, unless systemd runs in it.
        return not (folder / "init.scope").exists()
    unit = next((each for each in (folder, *folder.parents) if each.name.endswith(_UNIT_SUFFIXES)), None)
    if unit != folder and os.geteuid() == 0:
        return False
    # Without systemd, an administrator delegates a cgroup by making a user its owner.
    return unit is None or _is_marked(unit) or _ask_systemd(unit)


def _is_marked(unit: Path) -> bool:
    for attribute in _MARKS:
        with contextlib.suppress(OSError):
            return os.getxattr(unit, attribute) == b"1"
    return False


def _ask_systemd(unit: Path) -> bool:
    """A user's own systemd marks no cgroups. Its answer is kept, so that a match never has to wait for it."""
    manager = "--user" if any(each.name.startswith("user@") for each in unit.parents) else "--system"
    if _run("systemctl", manager, "show", "--property=Delegate", "--value", "--", unit.name) != "yes":
        return False
    with contextlib.suppress(OSError):
        os.setxattr(unit, _OUR_MARK, b"1")
    return True


def move_to_delegated_scope(folder: Path) -> bool:
    """Move this process from a terminal's cgroup to a new scope with Delegate=yes. Return whether it moved.

    This is what `systemd-run --scope` does, but for a process that is running already.
    """
    if not (_SYSTEMD_IS_RUNNING.is_dir() and _may_leave(folder)):
        return False
    name = f"hotel-{os.urandom(4).hex()}.scope"
    properties = (
        ("Description", "s", "Hotel Arena"),
        ("PIDs", "au", "1", str(os.getpid())),
        ("Delegate", "b", "true"),
        ("CollectMode", "s", "inactive-or-failed"),
    )
    _keep_session_open()
    job = _run(
        *("busctl", "--system" if os.geteuid() == 0 else "--user", "call", "org.freedesktop.systemd1"),
        *("/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager", "StartTransientUnit"),
        *("ssa(sv)a(sa(sv))", name, "fail", str(len(properties))),
        *(word for each in properties for word in each),
        "0",
    )
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while job and time.monotonic() < deadline:
        if name in Path("/proc/self/cgroup").read_text():
            return True
        time.sleep(0.01)
    return False


def _may_leave(folder: Path) -> bool:
    """A service must still stop with its unit, and a limit that someone has set must still hold."""
    if not (folder.name.endswith(".scope") or folder.name.startswith("app-")):
        return False
    # The new scope will be in system.slice, or in the app.slice of the user's own systemd.
    uid = os.geteuid()
    shared = (f"user-{uid}.slice", f"user@{uid}.service", "app.slice") if uid else ("system.slice",)
    left = itertools.takewhile(lambda each: each.name.endswith(_UNIT_SUFFIXES), (folder, *folder.parents))
    left = itertools.takewhile(lambda each: each.name not in shared, left)
    limits = (each / name for each in left for name in ("memory.max", "memory.high", "cpu.max"))
    return all(path.read_text().startswith("max") for path in limits if path.exists())


@functools.cache
def _keep_session_open() -> tuple[int, int]:
    """Leave a process behind that lives as long as this one, and return its id and its pipe.

    A log-in session ends with its last process. The user's systemd would then stop, and take an arena that
    was started with nohup along.
    """
    read_fd, write_fd = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, read_fd, 0), (os.POSIX_SPAWN_CLOSE, 1), (os.POSIX_SPAWN_CLOSE, 2)]
    pid = os.posix_spawn("/bin/sh", ["sh", "-c", "trap '' HUP INT; read -r _"], {}, file_actions=streams)
    os.close(read_fd)
    return pid, write_fd


def _run(*argv: str) -> str:
    """Return what a program prints, or nothing if it fails."""
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
