"""Describes what a sandbox enforces on this machine, and how to fix a machine that cannot create one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from hotel_workers.sandbox.hierarchies import Hierarchy

_DELEGATE_ADVICE: Final = (
    "Give the worker a cgroup of its own: Delegate=yes in its systemd unit, "
    "or start it with: systemd-run {}--scope -p Delegate=yes hotel ..."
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
    return [
        Guard("namespaces", True, "its own users, processes, mounts, network, IPC, host name and cgroups"),
        Guard("files", True, "a read-only package and runtime, and capped scratch space"),
        Guard("system calls", True, "a seccomp list of what is allowed; Unix sockets only"),
        Guard("privileges", True, f"runs as {user}; no capabilities or new user namespaces"),
        *_describe_limits(hierarchies, why_no_cgroups, _DELEGATE_ADVICE.format("" if as_root else "--user ")),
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


def suggest_fix(error: str, root: Path = Path("/")) -> str:
    """Return advice for a test sandbox that failed with this error message."""

    def read(name: str) -> str:
        try:
            return (root / name).read_text().strip()
        except OSError:
            return ""

    if "Unknown option" in error:
        return "This bubblewrap is too old. Install 0.8 or later, as Debian 12 and Ubuntu 24.04 have it."
    if "setuid" in error:
        return "The sandbox cannot use a setuid bubblewrap. Install the ordinary build."
    if read("proc/sys/user/max_user_namespaces") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl -w user.max_user_namespaces=15000"
    if read("proc/sys/kernel/unprivileged_userns_clone") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl -w kernel.unprivileged_userns_clone=1"
    if "mount proc" in error:
        return (
            "Parts of /proc are masked, so no new one can be mounted. Start a container with "
            "--security-opt systempaths=unconfined; in a systemd unit, remove ProtectKernelTunables."
        )
    in_container = any((root / name).exists() for name in (".dockerenv", "run/.containerenv"))
    if in_container or "\nSeccomp:\t2" in read("proc/self/status"):
        user = " Run the worker in it as an ordinary user, not as root." if os.geteuid() == 0 else ""
        return (
            "A container or service manager seems to forbid new namespaces. Start a container with "
            "--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
            f"--security-opt systempaths=unconfined; it need not be privileged.{user} "
            "In a systemd unit, remove RestrictNamespaces and SystemCallFilter."
        )
    if read("proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor restricts user namespaces. Allow them for bubblewrap: "
            "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' "
            "| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    return "It needs Linux 5.14 or later with unprivileged user namespaces and seccomp: see docs/sandbox.md."
