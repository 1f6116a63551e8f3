"""How to fix a machine that cannot create a sandbox.

`./dev` runs this file to try bubblewrap before it installs anything, so it imports only standard modules.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Final

_OLD_BUBBLEWRAP: Final = (
    "This bubblewrap is too old: the sandbox needs 0.8 or later, which Debian has from 12 on and Ubuntu from "
    "24.04 on. Upgrade the system, or put conda-forge's build first on the PATH: "
    'micromamba create -p ~/bubblewrap -c conda-forge bubblewrap && export PATH=~/bubblewrap/bin:"$PATH"'
)
_RESTRICTED: Final = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
_DEFAULT_PROFILES: Final = ("docker-default", "containers-default", "cri-containerd", "crio-default")
_REFUSED_CALL: Final = re.compile(
    r"No permissions to creat|(namespace|hostname|pivot_root).*(not permitted|not implemented)"
)
_MASKED_PROC: Final = re.compile(r"^(\S+ ){4}/proc/(sys|kcore|keys) ", re.MULTILINE)


def explain_failure(error: str) -> str:
    return f"No sandbox can be made ({error}). {suggest_fix(error)}"


def suggest_fix(error: str, root: Path = Path("/")) -> str:
    """Return advice for a test sandbox that failed with this error message."""
    if "Unknown option" in error:
        return _OLD_BUBBLEWRAP
    if "setuid" in error:
        return "The sandbox cannot use a setuid bubblewrap. Install the ordinary build."
    if _read(root, "proc/sys/user/max_user_namespaces") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl -w user.max_user_namespaces=15000"
    if _read(root, "proc/sys/kernel/unprivileged_userns_clone") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl -w kernel.unprivileged_userns_clone=1"
    if re.search("(root could not|setpriv).*(not permitted|Permission denied)", error):
        return "Root lacks capabilities here, as it does in a container. Run the worker as an ordinary user."
    is_filtered = "\nSeccomp:\t2" in _read(root, "proc/self/status") and bool(_REFUSED_CALL.search(error))
    is_masked = "mount proc" in error or bool(_MASKED_PROC.search(_read(root, "proc/self/mountinfo")))
    if is_in_container(root):
        fixes = _list_container_fixes(root, is_filtered=is_filtered, is_masked=is_masked)
    else:
        fixes = _list_host_fixes(root, is_filtered=is_filtered, is_masked=is_masked)
    return " ".join(fixes) or (
        "It needs Linux 5.14 or later with unprivileged user namespaces and seccomp, and no security module "
        "that denies them. The kernel's log may name the cause: see docs/sandbox.md."
    )


def is_in_container(root: Path = Path("/")) -> bool:
    signs = (".dockerenv", "run/.containerenv")
    return any((root / name).exists() for name in signs) or "KUBERNETES_SERVICE_HOST" in os.environ


def _list_container_fixes(root: Path, *, is_filtered: bool, is_masked: bool) -> list[str]:
    """Name only the options that the container was not given."""
    fixes = []
    if is_filtered:
        fixes.append(
            "The container's seccomp profile forbids new namespaces. "
            "Start it with --security-opt seccomp=deploy/seccomp.json."
        )
    profile = _read(root, "proc/self/attr/apparmor/current") or _read(root, "proc/self/attr/current")
    is_restricted = profile == "unconfined" and _read(root, _RESTRICTED) == "1"
    if is_restricted or profile.startswith(_DEFAULT_PROFILES):
        cause = "restricts user namespaces without a profile" if is_restricted else "forbids mounts"
        fixes.append(
            f"AppArmor {cause}. On the host, copy deploy/apparmor/hotel-worker to /etc/apparmor.d, and run: "
            "sudo apparmor_parser -r /etc/apparmor.d/hotel-worker. "
            "Then start the container with --security-opt apparmor=hotel-worker."
        )
    if _read(root, f"{_RESTRICTED}_force") == "1":
        fixes.append(
            "AppArmor is forced to restrict user namespaces under every older profile. On the host, run: "
            "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns_force=0"
        )
    if is_masked:
        fixes.append(
            "Parts of /proc are masked. Start the container with --security-opt systempaths=unconfined."
        )
    return fixes


def _list_host_fixes(root: Path, *, is_filtered: bool, is_masked: bool) -> list[str]:
    fixes = []
    if is_filtered:
        fixes.append(
            "A seccomp filter forbids new namespaces. In a systemd unit, remove RestrictNamespaces and "
            "SystemCallFilter. For a container, see docs/sandbox.md."
        )
    if is_masked:
        fixes.append(
            "Parts of /proc are masked, so no new one can be mounted. In a systemd unit, remove "
            "ProtectKernelTunables. For a container, see docs/sandbox.md."
        )
    if not fixes and _read(root, _RESTRICTED) == "1":
        program = os.path.realpath(shutil.which("bwrap") or "/usr/bin/bwrap")
        fixes.append(
            "AppArmor restricts user namespaces. Allow them for bubblewrap: "
            f"echo 'abi <abi/4.0>, profile bwrap \"{program}\" flags=(unconfined) {{ userns, }}' "
            "| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    return fixes


def _read(root: Path, name: str) -> str:
    try:
        return (root / name).read_text(errors="replace").strip()
    except OSError:
        return ""


def _try_bubblewrap() -> None:
    options = ("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox")
    argv = ("bwrap", *options, "--ro-bind", "/", "/", "--proc", "/proc", "true")
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(explain_failure(done.stderr.strip()))


if __name__ == "__main__":
    _try_bubblewrap()
