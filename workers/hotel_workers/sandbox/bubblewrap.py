"""The command line of a sandbox. It is a chain of programs, none in Python, which is slow to start.

sh (joins the cgroups) -> [setpriv (drops root)] -> bwrap -> prlimit -> sh -> bot
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

from hotel_contracts.limits import MIB
from hotel_workers.launching import SYSTEM_PATH, LaunchError
from hotel_workers.sandbox.mounts import SCRATCH
from hotel_workers.sandbox.quota import Quota

READY: Final = b"\0"
"""Written to standard error once the sandbox is set up. Any later failure is the bot's own."""

CHAIN_TASKS: Final = 2
"""The largest number of tasks that the chain itself keeps in a sandbox's cgroup."""

_STACK_BYTES: Final = 8 * MIB
_ISOLATION: Final = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup", "--disable-userns", "--new-session", "--as-pid-1"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--cap-drop", "ALL"),
)
# With the raised score, a machine that runs out of memory kills a bot before it kills the worker.
_JOIN_CGROUPS: Final = """
echo 1000 > /proc/self/oom_score_adj
while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done
shift; unset PWD; exec "$@"
"""
_SIGNAL_READY: Final = r"unset PWD OLDPWD SHLVL; printf '\0' >&2 || exit; "


@dataclass(frozen=True)
class Programs:
    bwrap: str
    prlimit: str
    setpriv: str

    @classmethod
    def find(cls) -> Self:
        return cls(
            bwrap=_find_program("bwrap", "bubblewrap", os.environ.get("PATH", SYSTEM_PATH)),
            # prlimit runs inside the sandbox, which has only the system's programs.
            prlimit=_find_program("prlimit", "util-linux", SYSTEM_PATH),
            setpriv=_find_program("setpriv", "util-linux", SYSTEM_PATH),
        )


def _find_program(program: str, package: str, search_path: str) -> str:
    if found := shutil.which(program, path=search_path):
        return str(Path(found).absolute())
    raise LaunchError(
        f"The sandbox needs {program}, which is missing. Install it: sudo apt install {package}"
    )


def join_cgroups_args(join_files: Sequence[Path]) -> list[str]:
    return ["/bin/sh", "-c", _JOIN_CGROUPS, "sandbox", *map(str, join_files), "--"]


def drop_root_args(programs: Programs, uid: int) -> list[str]:
    """Bubblewrap's own --uid would only rename root."""
    ids = (f"--reuid={uid}", f"--regid={uid}", "--clear-groups")
    return [programs.setpriv, *ids, "--inh-caps=-all", "--no-new-privs", "--"]


def isolation_args(programs: Programs, env: Mapping[str, str], fd_args: Sequence[str]) -> list[str]:
    variables = {"PATH": SYSTEM_PATH, "HOME": SCRATCH, "LANG": "C.UTF-8", **env}
    return [
        *(programs.bwrap, *_ISOLATION, *fd_args, "--clearenv"),
        *(arg for name, value in variables.items() for arg in ("--setenv", name, value)),
    ]


def entrypoint_args(
    programs: Programs, quota: Quota, *, allow_fork: bool, has_cgroup: bool, has_input: bool
) -> list[str]:
    """The first programs to run inside the sandbox. The bot's command follows them."""
    import resource

    rlimits = [
        # Unlike 0, a limit of 1 also stops a crash from reaching the host's core-dump handler.
        ("core", resource.RLIMIT_CORE, 1),
        ("nofile", resource.RLIMIT_NOFILE, 1024),
        ("sigpending", resource.RLIMIT_SIGPENDING, 1024),
        ("stack", resource.RLIMIT_STACK, _STACK_BYTES),
    ]
    if not has_cgroup:
        # This limit also counts memory that is never touched, so it is only a backstop between two polls.
        data_bytes = 2 * quota.memory_bytes + max(quota.tasks * _STACK_BYTES, 1024 * MIB)
        rlimits += [
            ("data", resource.RLIMIT_DATA, data_bytes),
            ("nproc", resource.RLIMIT_NPROC, quota.tasks + allow_fork),
        ]
    options = []
    for name, kind, value in rlimits:
        hard_limit = resource.getrlimit(kind)[1]
        limit = value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit)
        # The stack limit is soft: a deep search may raise it, and that memory counts like any other.
        options.append(f"--{name}={limit}:" if kind == resource.RLIMIT_STACK else f"--{name}={limit}")
    # If it can fork, the shell stays as process 1. It reaps orphans, and signals reach the bot as usual.
    run = '"$@"; exit $?' if allow_fork else 'exec "$@"'
    script = ("" if has_input else "exec </dev/null; ") + _SIGNAL_READY + run
    return ["--", programs.prlimit, *options, "--", "/bin/sh", "-c", script, "sandbox"]
