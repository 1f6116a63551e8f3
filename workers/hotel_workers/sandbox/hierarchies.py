"""Finding the cgroups beneath which this process may make its own."""

import contextlib
import errno
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Final

WORKERS_LEAF: Final = "hotel-workers"
"""Under cgroup v2, where the worker's own processes move so that bots can have cgroups beside them."""

_V1_NEEDED: Final = frozenset({"memory", "pids", "cpuacct"})
_V2_NEEDED: Final = frozenset({"memory", "pids"})
_OPTIONAL: Final = frozenset({"cpu"})


class NoCgroupsError(Exception):
    """No cgroup is delegated to this process. The message says why."""


@dataclass(frozen=True)
class Hierarchy:
    """Our place in one mounted tree of cgroups."""

    version: int
    folder: Path
    controllers: frozenset[str]
    is_top: bool = False
    """Whether it is the root of all that this process can see, as in a container."""


def own_hierarchies(proc: Path = Path("/proc/self")) -> list[Hierarchy]:
    """The trees that could hold a bot's cgroups, whether or not we may write to them."""
    try:
        memberships = [line.split(":", 2) for line in (proc / "cgroup").read_text().splitlines()]
        mounts = list(_cgroup_mounts(proc))
    except OSError:
        return []
    found = []
    for _, names, path in memberships:
        version = 1 if names else 2
        controllers = frozenset(names.split(",")) if names else frozenset()
        if version == 1 and not controllers & (_V1_NEEDED | _OPTIONAL):
            continue
        own = PurePosixPath(path)
        if own.name == WORKERS_LEAF:
            own = own.parent
        for mount in mounts:
            matches = mount.version == version and controllers <= mount.options
            if matches and own.is_relative_to(mount.root) and ".." not in own.parts:
                folder = mount.point / own.relative_to(mount.root)
                found.append(Hierarchy(version, folder, controllers, is_top=not own.name))
                break
    return found


def claim(hierarchies: list[Hierarchy]) -> tuple[Hierarchy, ...]:
    """Those that together cap memory and tasks and count CPU time, made ready for child cgroups."""
    separate = [tree for tree in hierarchies if tree.version == 1 and os.access(tree.folder, os.W_OK)]
    if {name for tree in separate for name in tree.controllers} >= _V1_NEEDED:
        return tuple(separate)
    if any("memory" in tree.controllers for tree in hierarchies):
        raise NoCgroupsError("this user may not write to the memory, pids and cpuacct cgroups (v1)")
    for tree in hierarchies:
        if tree.version == 2:
            try:
                return (_claim_unified(tree),)
            except OSError as error:
                raise NoCgroupsError(f"{tree.folder} cannot be divided: {error.strerror}") from None
    raise NoCgroupsError("no cgroup file system is mounted")


def _claim_unified(tree: Hierarchy) -> Hierarchy:
    offered = frozenset((tree.folder / "cgroup.controllers").read_text().split())
    if missing := _V2_NEEDED - offered:
        raise NoCgroupsError(f"{tree.folder} is not given the controllers {', '.join(sorted(missing))}")
    if not _is_delegated(tree):
        raise NoCgroupsError(f"{tree.folder} is not delegated to this process")
    wanted = offered & (_V2_NEEDED | _OPTIONAL)
    if not wanted <= set((tree.folder / "cgroup.subtree_control").read_text().split()):
        enable_controllers(tree.folder, wanted)
    return Hierarchy(2, tree.folder, wanted, tree.is_top)


def _is_delegated(tree: Hierarchy) -> bool:
    if not all(os.access(tree.folder / name, os.W_OK) for name in ("", "cgroup.procs")):
        return False
    if os.geteuid() != 0 or tree.is_top or (tree.folder / WORKERS_LEAF).is_dir():
        return True
    # Root can write anywhere, so it goes by the mark that systemd leaves for Delegate=yes.
    for mark in ("trusted.delegate", "user.delegate"):
        with contextlib.suppress(OSError):
            return os.getxattr(tree.folder, mark) == b"1"
    return False


def enable_controllers(folder: Path, controllers: frozenset[str]) -> None:
    """A v2 cgroup can hold processes or hand controllers down, not both: its processes move to a leaf."""
    request = " ".join(f"+{name}" for name in sorted(controllers))
    # More than once, because a process may fork while it is being moved.
    for _ in range(10):
        try:
            (folder / "cgroup.subtree_control").write_text(request)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            _move_to_leaf(folder)
        else:
            return
    raise NoCgroupsError(f"{folder} holds processes that cannot be moved")


def _move_to_leaf(folder: Path) -> None:
    leaf = folder / WORKERS_LEAF
    leaf.mkdir(exist_ok=True)
    for pid in (folder / "cgroup.procs").read_text().split():
        with contextlib.suppress(ProcessLookupError):
            (leaf / "cgroup.procs").write_text(pid)


@dataclass(frozen=True)
class _CgroupMount:
    version: int
    root: PurePosixPath
    point: Path
    options: frozenset[str]


def _cgroup_mounts(proc: Path) -> Iterator[_CgroupMount]:
    # The latest first: it covers any earlier mount on the same place.
    for line in reversed(os.fsdecode((proc / "mountinfo").read_bytes()).split("\n")):
        place, _, system = (part.split(" ") for part in line.partition(" - "))
        if system[0] in ("cgroup", "cgroup2"):
            root, point = (re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), text) for text in place[3:5])
            version = 1 if system[0] == "cgroup" else 2
            yield _CgroupMount(version, PurePosixPath(root), Path(point), frozenset(system[2].split(",")))
