"""Finds the cgroups under which this process may create child cgroups."""

import contextlib
import errno
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Final

from hotel_workers.sandbox.delegation import is_delegated, move_to_delegated_scope

WORKERS_LEAF: Final = "hotel-workers"
"""With cgroup v2, the worker's own processes move to this child, so that bots can have cgroups beside it."""

_V1_REQUIRED: Final = frozenset({"memory", "pids", "cpuacct"})
_V2_REQUIRED: Final = frozenset({"memory", "pids"})
_OPTIONAL: Final = frozenset({"cpu"})


class NoCgroupsError(Exception):
    """No cgroup is delegated to this process. The message says why."""


@dataclass(frozen=True)
class Hierarchy:
    """This process's cgroup in one mounted hierarchy."""

    version: int
    folder: Path
    controllers: frozenset[str]
    is_top: bool = False
    """Whether it is the highest cgroup that this process can see, as in a container."""


def find_hierarchies(proc: Path = Path("/proc/self")) -> list[Hierarchy]:
    """Return the hierarchies that could hold a bot's cgroups, whether or not they are writable."""
    try:
        memberships = [line.split(":", 2) for line in (proc / "cgroup").read_text().splitlines()]
        mounts = list(_read_cgroup_mounts(proc))
    except OSError:
        return []
    found = []
    for _, names, path in memberships:
        version = 1 if names else 2
        controllers = frozenset(names.split(",")) if names else frozenset()
        if version == 1 and not controllers & (_V1_REQUIRED | _OPTIONAL):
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


def claim_hierarchies(hierarchies: list[Hierarchy]) -> tuple[Hierarchy, ...]:
    """Choose hierarchies that together limit memory and tasks and count CPU time, and prepare them."""
    writable_v1 = [tree for tree in hierarchies if tree.version == 1 and os.access(tree.folder, os.W_OK)]
    if {name for tree in writable_v1 for name in tree.controllers} >= _V1_REQUIRED:
        return tuple(writable_v1)
    if any("memory" in tree.controllers for tree in hierarchies):
        raise NoCgroupsError("this user may not write to the memory, pids and cpuacct cgroups (v1)")
    for tree in hierarchies:
        if tree.version == 2:
            try:
                return (_claim_v2(tree),)
            except OSError as error:
                raise NoCgroupsError(f"{tree.folder} cannot have child cgroups: {error.strerror}") from None
    raise NoCgroupsError("no cgroup file system is mounted")


def _claim_v2(tree: Hierarchy) -> Hierarchy:
    if not is_delegated(tree.folder, is_top=tree.is_top):
        if not move_to_delegated_scope(tree.folder):
            raise NoCgroupsError(f"{tree.folder} is not delegated to this process")
        tree = next(each for each in find_hierarchies() if each.version == 2)
        if not is_delegated(tree.folder, is_top=False):
            raise NoCgroupsError(f"systemd did not delegate {tree.folder}")
    available = frozenset((tree.folder / "cgroup.controllers").read_text().split())
    if missing := _V2_REQUIRED - available:
        raise NoCgroupsError(f"{tree.folder} is not given the controllers {', '.join(sorted(missing))}")
    controllers = available & (_V2_REQUIRED | _OPTIONAL)
    if not controllers <= set((tree.folder / "cgroup.subtree_control").read_text().split()):
        _enable_controllers(tree.folder, controllers)
    return Hierarchy(2, tree.folder, controllers, tree.is_top)


def _enable_controllers(folder: Path, controllers: frozenset[str]) -> None:
    """A v2 cgroup cannot both hold processes and give controllers to children, so they move to a leaf."""
    request = " ".join(f"+{name}" for name in sorted(controllers))
    # Try more than once, because a process may fork while it is being moved.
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


def _read_cgroup_mounts(proc: Path) -> Iterator[_CgroupMount]:
    # The latest mount comes first, because it covers any earlier one at the same path.
    for line in reversed(os.fsdecode((proc / "mountinfo").read_bytes()).split("\n")):
        fields, _, filesystem = (part.split(" ") for part in line.partition(" - "))
        if filesystem[0] in ("cgroup", "cgroup2"):
            root, point = (re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), text) for text in fields[3:5])
            version = 1 if filesystem[0] == "cgroup" else 2
            yield _CgroupMount(version, PurePosixPath(root), Path(point), frozenset(filesystem[2].split(",")))
