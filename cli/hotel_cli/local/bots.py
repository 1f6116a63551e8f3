"""Turning the BOT arguments of a command into entrants for the referee."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final, Self

from hotel_bot.house import house_bot
from hotel_cli.local.in_process import InProcessBot
from hotel_cli.terminal import echo, echo_err
from hotel_contracts.limits import Limits
from hotel_contracts.packages import Package, pack
from hotel_contracts.packages.text import is_source
from hotel_contracts.shell import format_variables
from hotel_engine import HotelError
from hotel_workers.builds import build
from hotel_workers.referee import Entrant, InProcess
from hotel_workers.referee.entrants import ManuallyStarted, house_entrant, packaged_entrant
from hotel_workers.sandbox import Sandbox

HOUSE_PREFIX: Final = "house:"
DEBUG_PREFIX: Final = "debug:"


class RunMode(Enum):
    """Where an author's bots run."""

    PROCESS = auto()
    SANDBOX = auto()
    IN_PROCESS = auto()

    @classmethod
    def from_flags(cls, *, sandbox: bool, in_process: bool) -> Self:
        if sandbox and in_process:
            raise HotelError("A bot that plays in process cannot be confined. Use --sandbox or --in-process.")
        return cls["SANDBOX" if sandbox else "IN_PROCESS" if in_process else "PROCESS"]

    def open_sandbox(self) -> Sandbox | None:
        return Sandbox.open() if self is RunMode.SANDBOX else None


@dataclass(frozen=True)
class PreparedBot:
    """A bot that is built and ready to play. Unlike an entrant, it can be sent to another process."""

    argument: str
    """The bot as it was typed on the command line."""
    name: str
    program: Package | None = None
    upload: Package | None = None
    """What the program was built from."""

    def to_entrant(self, mode: RunMode, *, show_output: bool = False) -> Entrant:
        """`show_output` lets an in-process bot print to standard error."""
        if self.argument.startswith(HOUSE_PREFIX):
            return replace(house_entrant(self.argument.removeprefix(HOUSE_PREFIX)), name=self.name)
        if self.program is None:
            return ManuallyStarted(self.name, partial(_show_debug_variables, self.name))
        if mode is not RunMode.IN_PROCESS:
            return packaged_entrant(self.name, self.program, sandboxed=mode is RunMode.SANDBOX)
        if self.program.manifest.language != "python":
            raise HotelError(
                f"Only Python bots play in process, and {self.argument} is not one. Leave out --in-process."
            )
        if self.program.manifest.uses_lines:
            raise HotelError(
                f"{self.argument} uses the line protocol, which needs a process. Leave out --in-process."
            )
        return InProcess(self.name, partial(InProcessBot, self.name, self.program, show_output=show_output))


def prepare_bots(
    arguments: Sequence[str], scratch: Path, limits: Limits, sandbox: Sandbox | None
) -> list[PreparedBot]:
    """Validate and build each bot as an arena would, and give each a unique name."""
    prepared = {
        bot: _build(bot, scratch / str(n), limits, sandbox) for n, bot in enumerate(dict.fromkeys(arguments))
    }
    seen: Counter[str] = Counter()
    bots = []
    for bot in arguments:
        seen[bot] += 1
        bots.append(replace(prepared[bot], name=bot if seen[bot] == 1 else f"{bot} ({seen[bot]})"))
    return bots


def show_entries(bots: Sequence[PreparedBot]) -> None:
    """Say which file plays, for each bot that is a folder or an archive."""
    for argument, upload in {bot.argument: bot.upload for bot in bots}.items():
        if upload and not is_source(argument):
            echo(f"The entry of {argument} is {upload.describe_entry()}.", "dim")


def _build(bot: str, folder: Path, limits: Limits, sandbox: Sandbox | None) -> PreparedBot:
    if bot.startswith(HOUSE_PREFIX):
        house_bot(bot.removeprefix(HOUSE_PREFIX))  # Raises an error for an unknown name.
    if bot.startswith((HOUSE_PREFIX, DEBUG_PREFIX)):
        return PreparedBot(bot, bot)
    if not path_exists(Path(bot)):
        raise HotelError(f"There is no bot at {bot}. Give a file, a folder, an archive or house:NAME.")
    upload = pack(Path(bot), folder / "upload.zip", limits)
    built = build(upload, folder / "program.zip", limits, sandbox)
    if built.program is None:
        raise HotelError(f"{bot} does not build. {built.error}\n$ {built.command}\n{built.log}")
    return PreparedBot(bot, bot, built.program, upload)


def path_exists(path: Path) -> bool:
    """Unlike `Path.exists`, this does not raise an error for a name that is too long."""
    try:
        return path.exists()
    except OSError:
        return False


def _show_debug_variables(name: str, variables: Mapping[str, str]) -> None:
    lines = [f"Waiting for {name}, with its clock off. Start it with these variables."]
    for shell, commands in format_variables(variables).items():
        lines += [f"In {shell}:", *(f"  {command}" for command in commands)]
    echo_err("\n".join(lines), "cyan")
