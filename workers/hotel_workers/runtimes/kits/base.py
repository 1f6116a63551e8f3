"""A kit provides the SDK and the libraries for the bots of one language."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hotel_workers.launching import LaunchError, Mount

_TOOL_SECONDS = 900


@dataclass(frozen=True)
class KitSetup:
    """The variables and mounts that a command needs in order to use a kit."""

    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()


class Kit:
    """The base class. It is also the kit of a runtime that has no libraries."""

    install_hint = ""
    """How to install the language's programs."""

    def describe_missing(self) -> str:
        """Say what is missing and how to get it. Empty if the kit is ready."""
        return ""

    def install(self) -> None:
        """Fetch or compile the kit. No other method may use the network."""

    def warm_up(self) -> None:
        """Prepare whatever makes its bots start faster."""

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        return KitSetup()

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        return self.get_run_setup(sandboxed=sandboxed)


def make_host_mounts(*paths: Path) -> tuple[Mount, ...]:
    """Return a mount for each path, at the same path inside, unless every sandbox has it already."""
    return tuple(Mount(path, str(path)) for path in paths if not path.is_relative_to("/usr"))


def run_tool(argv: Sequence[str], folder: Path | None = None) -> str:
    """Run a program of the host, and return its output. It has no sandbox, so never give it a bot's files."""
    try:
        result = subprocess.run(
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
    if result.returncode:
        raise LaunchError(f"{' '.join(argv)} failed:\n{result.stderr[-2000:].strip()}")
    return result.stdout
