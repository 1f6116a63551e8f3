"""The three kinds of bot that the referee can seat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hotel_bot import Bot
from hotel_bot.house import house_bot
from hotel_contracts.packages import Package, unpack
from hotel_workers.launching import Command
from hotel_workers.runtimes import make_run_command, require_runtime


@dataclass(frozen=True)
class InProcess:
    """A trusted Python bot, such as a house bot. It has no clock, and its exceptions are not caught."""

    name: str
    make: Callable[[], Bot]


@dataclass(frozen=True)
class Program:
    """A bot that the referee's launcher starts."""

    name: str
    install: Callable[[Path], Command]
    """Copies the bot into an empty folder, and returns the command that runs it there."""
    can_preload: bool = False
    """Whether that command runs `hotel_bot.launch` in a sandbox. See `standby`."""
    uses_lines: bool = False
    """Whether it speaks the line protocol, and so needs a bridge."""


@dataclass(frozen=True)
class ManuallyStarted:
    """A bot that its author starts, perhaps under a debugger. Its clock is off."""

    name: str
    invite: Callable[[Mapping[str, str]], None]
    """Shows the author the environment variables to start it with."""


Entrant = InProcess | Program | ManuallyStarted


def house_entrant(name: str) -> InProcess:
    """`name` is given without `house:`."""
    return InProcess(f"house:{name}", house_bot(name).make)


def packaged_entrant(name: str, program: Package, *, sandboxed: bool) -> Program:
    """`program` is a package that has been built."""

    def install(folder: Path) -> Command:
        unpack(program, folder / "bot")
        return make_run_command(program.manifest, folder / "bot", sandboxed=sandboxed)

    runtime = require_runtime(program.manifest.language)
    if program.manifest.uses_lines:
        return Program(name, install, uses_lines=True)
    return Program(name, install, can_preload=sandboxed and runtime.is_plain_python)
