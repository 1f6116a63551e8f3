"""Describes what a sandbox enforces on this machine, and how to get the guards that it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from hotel_workers.sandbox.advice import is_in_container
from hotel_workers.sandbox.hierarchies import Hierarchy

_DELEGATE_ADVICE: Final = (
    "Give the worker a cgroup of its own: Delegate=yes in its systemd unit, "
    "or start it with: systemd-run {}--scope -p Delegate=yes hotel ..."
)
_CONTAINER_ADVICE: Final = (
    "That is usual in a container, whose own limits on memory and tasks are then the hard ones. "
    "To give each bot a cgroup, run the worker under systemd: see docs/systemd.md."
)


@dataclass(frozen=True)
class Guard:
    name: str
    enforced: bool
    """False if a weaker fallback is used instead, which `detail` then describes."""
    detail: str
    fix: str = ""
    """How to enable the guard. Empty if it is enforced."""


def describe_guards(hierarchies: Sequence[Hierarchy], why_no_cgroups: str, *, as_root: bool) -> list[Guard]:
    user = "an unprivileged user, never root" if as_root else "the worker's unprivileged user"
    advice = _CONTAINER_ADVICE if is_in_container() else _DELEGATE_ADVICE.format("" if as_root else "--user ")
    return [
        Guard("namespaces", True, "its own users, processes, mounts, network, IPC, host name and cgroups"),
        Guard("files", True, "a read-only package and runtime, and capped scratch space"),
        Guard("system calls", True, "a seccomp list of what is allowed; Unix sockets only"),
        Guard("privileges", True, f"runs as {user}; no capabilities or new user namespaces"),
        *_describe_limits(hierarchies, why_no_cgroups, advice),
    ]


def _describe_limits(hierarchies: Sequence[Hierarchy], why_no_cgroups: str, delegate: str) -> list[Guard]:
    no_cpu_share = "a bot with many threads can slow others until its clock runs out"
    if not hierarchies:
        fix = f"There are no cgroups: {why_no_cgroups}. {delegate}"
        return [
            Guard("memory", False, "polled, with a resource limit as a backstop", fix),
            Guard("tasks", False, "a resource limit on threads, and no new processes", fix),
            Guard("CPU time", True, "the clock of the bot's one process"),
            Guard("CPU share", False, no_cpu_share, fix),
        ]
    cgroup = f"cgroup v{hierarchies[0].version}"
    if any("cpu" in hierarchy.controllers for hierarchy in hierarchies):
        share = Guard("CPU share", True, f"{cgroup}: equal for each bot, however many threads it has")
    else:
        share = Guard("CPU share", False, no_cpu_share, f"The cpu controller is not delegated. {delegate}")
    return [
        Guard("memory", True, f"{cgroup}: all its processes and its scratch space"),
        Guard("tasks", True, f"{cgroup}: processes and threads together"),
        Guard("CPU time", True, f"{cgroup}: all its processes"),
        share,
    ]
