"""Finds where a compiler is installed, and makes it visible in a sandbox wherever that is."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hotel_workers.launching import SYSTEM_PATH, LaunchError, Mount
from hotel_workers.runtimes.kits.base import KitSetup, is_in_every_sandbox, run_tool


def ask(program: str, *arguments: str, with_errors: bool = False) -> str:
    """Return what a program prints about itself. Raises `LaunchError`."""
    return _ask(shutil.which(program) or program, arguments, with_errors)


@cache
def _ask(program: str, arguments: tuple[str, ...], with_errors: bool) -> str:
    # A version manager would choose by the files in the current folder.
    return run_tool([program, *arguments], Path(Path(program).anchor), with_errors=with_errors).strip()


def describe_broken(program: str, *arguments: str) -> str:
    """A version manager's program can be on the path although it has no toolchain to start."""
    try:
        ask(program, *arguments)
    except LaunchError as error:
        return f"Its {program} does not work: {str(error).splitlines()[-1]}"
    return ""


def get_sandbox_home(name: str, home: Path) -> str:
    """Return the path at which a sandbox sees a toolchain."""
    return str(home) if is_in_every_sandbox(home / "bin") else f"/opt/hotel/{name}"


def expose(name: str, home: Path, parts: Sequence[str]) -> KitSetup:
    """Put a toolchain on a sandbox's path. Only these parts of its folder are visible, and nothing above."""
    inside = get_sandbox_home(name, home)
    present = [] if inside == str(home) else [part for part in parts if (home / part).exists()]
    mounts = tuple(Mount(home / part, f"{inside}/{part}") for part in present)
    return KitSetup({"PATH": f"{inside}/bin:{SYSTEM_PATH}"}, mounts)
