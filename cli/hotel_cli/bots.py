"""From the bots named on a command line to the referee's entrants."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Final, Self

from hotel_bot.house import house_bot
from hotel_cli.guests import Guest
from hotel_cli.terminal import warn
from hotel_contracts.limits import Limits
from hotel_contracts.packages import Package, pack
from hotel_engine import HotelError
from hotel_workers.builds import build
from hotel_workers.referee import ByHand, Entrant, InProcess
from hotel_workers.sandbox import Sandbox
from hotel_workers.seats import house_entrant, packaged_entrant

HOUSE: Final = "house:"
BY_HAND: Final = "debug:"


class Housing(Enum):
    """Where an author's bots run."""

    PROCESS = auto()
    SANDBOX = auto()
    IN_PROCESS = auto()

    @classmethod
    def chosen(cls, *, sandbox: bool, in_process: bool) -> Self:
        if sandbox and in_process:
            raise HotelError(
                "A bot that plays in process cannot be confined. Give --sandbox or --in-process."
            )
        return cls["SANDBOX" if sandbox else "IN_PROCESS" if in_process else "PROCESS"]

    def open_sandbox(self) -> Sandbox | None:
        return Sandbox.open() if self is Housing.SANDBOX else None


@dataclass(frozen=True)
class Contender:
    """A bot that is ready to play. It can be sent to another process, as an entrant cannot."""

    given: str
    """As on the command line."""
    name: str
    program: Package | None

    def entrant(self, housing: Housing, *, heard: bool = False) -> Entrant:
        """`heard` lets a bot that plays in process print."""
        if self.given.startswith(HOUSE):
            return replace(house_entrant(self.given.removeprefix(HOUSE)), name=self.name)
        if self.program is None:
            return ByHand(self.name, partial(_invite, self.name))
        if housing is not Housing.IN_PROCESS:
            return packaged_entrant(self.name, self.program, sandboxed=housing is Housing.SANDBOX)
        if self.program.manifest.language != "python":
            raise HotelError(
                f"Only Python bots play in process, and {self.given} is not one. Leave that out."
            )
        return InProcess(self.name, partial(Guest, self.name, self.program, heard=heard))


def contenders_of(
    bots: Sequence[str], scratch: Path, limits: Limits, sandbox: Sandbox | None
) -> list[Contender]:
    """Each bot checked and built as an upload would be, under a name of its own."""
    programs = {
        bot: _program(bot, scratch / str(n), limits, sandbox) for n, bot in enumerate(dict.fromkeys(bots))
    }
    seen: Counter[str] = Counter()
    contenders = []
    for bot in bots:
        seen[bot] += 1
        contenders.append(Contender(bot, bot if seen[bot] == 1 else f"{bot} ({seen[bot]})", programs[bot]))
    return contenders


def _program(bot: str, folder: Path, limits: Limits, sandbox: Sandbox | None) -> Package | None:
    if bot.startswith(HOUSE):
        house_bot(bot.removeprefix(HOUSE))  # Refuses an unknown one.
        return None
    if bot.startswith(BY_HAND):
        return None
    if not exists(Path(bot)):
        raise HotelError(f"There is no bot at {bot}. Give a file, a folder, an archive or house:NAME.")
    built = build(pack(Path(bot), folder / "upload.zip", limits), folder / "program.zip", limits, sandbox)
    if built.program is None:
        raise HotelError(f"{bot} does not build. {built.error}\n$ {built.command}\n{built.log}")
    return built.program


def exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def _invite(name: str, variables: Mapping[str, str]) -> None:
    settings = " ".join(f"{variable}={shlex.quote(value)}" for variable, value in variables.items())
    warn(f"Waiting for {name}, with its clock off. Start it with these variables:\n  {settings}", "cyan")
