"""The chain of programs that ends in a sandboxed command. None of them is Python, which starts slowly.

sh (joins the cgroups) -> [bwrap (stages files) -> setpriv (leaves root)] -> bwrap -> prlimit -> sh -> bot
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

from hotel_contracts.limits import MIB
from hotel_workers.launching import LaunchError
from hotel_workers.sandbox.allowance import Allowance
from hotel_workers.sandbox.view import SCRATCH

READY: Final = b"\0"
"""Written to standard error once the sandbox stands. Any failure after it is the bot's own."""

OWN_TASKS: Final = 3
"""How many of a sandbox's tasks are links of the chain, at most."""

_PATH: Final = "/usr/local/bin:/usr/bin:/bin"
_STACK_BYTES: Final = 8 * MIB
_ISOLATION: Final = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup", "--disable-userns", "--new-session", "--as-pid-1"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--cap-drop", "ALL"),
)
# The raised score makes a machine that runs out of memory end a bot before the worker.
_JOIN: Final = """
echo 1000 > /proc/self/oom_score_adj
while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done
shift; unset PWD; exec "$@"
"""
_ANNOUNCE: Final = r"exec </dev/null; unset PWD OLDPWD SHLVL; printf '\0' >&2 || exit; "


@dataclass(frozen=True)
class Programs:
    bwrap: str
    prlimit: str
    setpriv: str

    @classmethod
    def find(cls) -> Self:
        return cls(
            bwrap=_find("bwrap", "bubblewrap", os.environ.get("PATH", _PATH)),
            # It runs inside, where only the system's programs are.
            prlimit=_find("prlimit", "util-linux", _PATH),
            setpriv=_find("setpriv", "util-linux", _PATH),
        )


def _find(program: str, package: str, search_path: str) -> str:
    if found := shutil.which(program, path=search_path):
        return str(Path(found).absolute())
    raise LaunchError(
        f"The sandbox needs {program}, which is missing. Install it: sudo apt install {package}"
    )


def joining(entrances: Sequence[Path]) -> list[str]:
    return ["/bin/sh", "-c", _JOIN, "sandbox", *map(str, entrances), "--"]


def leaving_root(programs: Programs, user: int, staged: Sequence[tuple[Path, str]]) -> list[str]:
    """Bubblewrap's own --uid would only rename root. The staging mounts exist for this chain alone."""
    staging = [word for source, place in staged for word in ("--ro-bind", str(source), place)]
    return [
        *(programs.bwrap, "--dev-bind", "/", "/", "--tmpfs", "/tmp", *staging, "--chdir", "/", "--"),
        *(programs.setpriv, f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all", "--"),
    ]


def isolating(programs: Programs, env: Mapping[str, str], *, rules: int, info: int, gate: int) -> list[str]:
    """Bubblewrap reads its filter from `rules`, reports on `info`, and waits until `gate` is closed."""
    variables = {"PATH": _PATH, "HOME": SCRATCH, "LANG": "C.UTF-8", **env}
    return [
        *(programs.bwrap, *_ISOLATION, "--seccomp", str(rules), "--info-fd", str(info)),
        *("--block-fd", str(gate), "--clearenv"),
        *(word for name, value in variables.items() for word in ("--setenv", name, value)),
    ]


def entering(programs: Programs, allowance: Allowance, *, processes: bool, counted: bool) -> list[str]:
    """The first programs inside. The command follows them."""
    import resource

    wanted = [
        # Unlike 0, a limit of 1 also keeps a crash from the host's core-dump handler.
        ("core", resource.RLIMIT_CORE, 1),
        ("nofile", resource.RLIMIT_NOFILE, 1024),
        ("sigpending", resource.RLIMIT_SIGPENDING, 1024),
        ("stack", resource.RLIMIT_STACK, _STACK_BYTES),
    ]
    if not counted:
        # Only a backstop between two polls: this limit counts address space that is never touched.
        reserved = 2 * allowance.memory_bytes + max(allowance.tasks * _STACK_BYTES, 1024 * MIB)
        wanted += [
            ("data", resource.RLIMIT_DATA, reserved),
            ("nproc", resource.RLIMIT_NPROC, allowance.tasks + processes),
        ]
    limits = []
    for name, kind, value in wanted:
        ceiling = resource.getrlimit(kind)[1]
        most = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        # A deep search may raise its own stack limit: the memory counts like any other.
        limits.append(f"--{name}={most}:" if kind == resource.RLIMIT_STACK else f"--{name}={most}")
    # The shell stays as process 1 where it can: it reaps orphans, and signals work for the bot as usual.
    run = '"$@"; exit $?' if processes else 'exec "$@"'
    return ["--", programs.prlimit, *limits, "--", "/bin/sh", "-c", _ANNOUNCE + run, "sandbox"]
