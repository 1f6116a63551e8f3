"""What a language's kit does for the runtime that names it."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hotel_workers.launching import LaunchError, Mount

_TOOL_SECONDS = 900


@dataclass(frozen=True)
class Supplies:
    """What a command needs in order to find a kit."""

    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()


class Kit:
    """The empty kit, of a runtime that brings no libraries."""

    advice = ""
    """How to install the language's programs."""

    def lack(self) -> str:
        """What is missing and how to get it, or nothing."""
        return ""

    def install(self) -> None:
        """Fetch or compile it. Only this may use the network."""

    def warm_up(self) -> None:
        """Make its bots start sooner, if that can be done."""

    def for_running(self, *, sandboxed: bool) -> Supplies:
        return Supplies()

    def for_building(self, *, sandboxed: bool) -> Supplies:
        return self.for_running(sandboxed=sandboxed)


def outside_system(*paths: Path) -> tuple[Mount, ...]:
    """Mounts, each at its own path, of those that a sandbox does not show already."""
    return tuple(Mount(path, str(path)) for path in paths if not path.is_relative_to("/usr"))


def run_tool(argv: Sequence[str], folder: Path | None = None) -> str:
    """Run one of the machine's own programs, on none of a bot's files, and return its output."""
    try:
        done = subprocess.run(
            argv,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TOOL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LaunchError(f"Cannot run {argv[0]}: {error}") from None
    if done.returncode:
        raise LaunchError(f"{' '.join(argv)} failed:\n{done.stderr[-2000:].strip()}")
    return done.stdout
