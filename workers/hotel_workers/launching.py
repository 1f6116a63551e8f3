"""What the referee needs of whatever starts a bot: the sandbox, or plain processes on an author's laptop."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from hotel_contracts.limits import Limits
from hotel_engine import HotelError


class LaunchError(HotelError):
    """The machine, not the bot, is at fault: the attempt ends and counts against nobody."""


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host that a sandbox shows read-only. With no `source`, an empty folder."""

    source: Path | None
    target: str


@dataclass(frozen=True)
class Command:
    """A program to run with `folder` as its working directory."""

    argv: tuple[str, ...]
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    """What the runtime needs beside the system's programs and libraries, in order. For a sandbox only."""


class BotProcess(Protocol):
    """A started bot, with all the processes that it starts in turn."""

    def read_output(self) -> bytes:
        """Some of what it wrote to standard output and error, or nothing if none is waiting. Never blocks."""

    def cpu_seconds(self) -> float:
        """All the CPU time used so far. It is read at every decision, and still answers after an exit."""

    def out_of_memory(self) -> bool:
        """Whether it has broken its memory limit. It is polled, and still answers after an exit."""

    def exit_status(self) -> int | None:
        """None while it runs, else its exit code, or minus the signal that ended it. Never blocks."""

    def kill(self) -> None:
        """End all its processes and wait for them. Output that it left can still be read."""

    def close(self) -> None:
        """`kill`, and give back all that it held. Safe to call twice."""


class Launcher(Protocol):
    sandboxed: bool

    def start(self, command: Command, referee: Path | str, limits: Limits) -> BotProcess:
        """Start a bot with HOTEL_REFEREE set. Raises `LaunchError`, but never for anything a bot did.

        `referee` is the Unix socket that the referee listens on for this bot alone, or, only where the
        launcher is not sandboxed, a gRPC address.
        """
