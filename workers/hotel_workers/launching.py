"""The interface through which the referee starts bots, in a sandbox or as ordinary processes."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Protocol

from hotel_contracts.limits import Limits
from hotel_engine import HotelError

SYSTEM_PATH: Final = "/usr/local/bin:/usr/bin:/bin"
"""Where a sandbox looks for programs."""


class LaunchError(HotelError):
    """The machine failed, not the bot. The attempt ends, and does not count against any bot."""


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host, mounted read-only in a sandbox. With no `source`, an empty folder."""

    source: Path | None
    target: str


@dataclass(frozen=True)
class Command:
    """A program to run with `folder` as its working directory."""

    argv: tuple[str, ...]
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    """What a sandbox mounts for the runtime, in this order, besides the system's programs and libraries."""


@dataclass(frozen=True)
class Pipes:
    """A process's standard input and output. The launcher closes them once the process has its own."""

    stdin: io.FileIO
    stdout: io.FileIO


class BotProcess(Protocol):
    """A started bot, with all the processes that it starts in turn."""

    def read_output(self) -> bytes:
        """Return the next chunk of its standard output and error, which may be empty. Never blocks."""

    def cpu_seconds(self) -> float:
        """Return the CPU time used so far. This is called at every decision, and works after an exit."""

    def out_of_memory(self) -> bool:
        """Return whether it has exceeded its memory limit. This is polled, and works after an exit."""

    def exit_status(self) -> int | None:
        """Return None while it runs, then its exit code or minus the signal that killed it. Never blocks."""

    def kill(self) -> None:
        """Kill all its processes and wait for them. Its remaining output can still be read."""

    def close(self) -> None:
        """Kill it and release all its resources. This is safe to call twice."""


class Launcher(Protocol):
    sandboxed: bool

    def start(
        self, command: Command, referee: Path | str | None, limits: Limits, pipes: Pipes | None = None
    ) -> BotProcess:
        """Start a bot with HOTEL_REFEREE set. Raises `LaunchError`, but never for anything a bot did.

        `referee` is the Unix socket that the referee listens on for this bot alone. A launcher that is
        not sandboxed also accepts a gRPC address. With None, the bot has no way to the referee. With
        `pipes`, only its standard error is read as its output.
        """
