"""From the bots named on a command line to the referee's entrants."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from hotel_cli.terminal import warn
from hotel_engine import HotelError
from hotel_workers.builds import build
from hotel_workers.limits import Limits
from hotel_workers.packages import pack
from hotel_workers.referee import ByHand, Entrant
from hotel_workers.sandbox import Sandbox
from hotel_workers.seats import house_entrant, packaged_entrant

BY_HAND: Final = "debug:"


def entrants_of(bots: Sequence[str], scratch: Path, limits: Limits, sandbox: Sandbox | None) -> list[Entrant]:
    """Each bot checked and built as an upload would be, under a name of its own."""
    made = {
        bot: _entrant(bot, scratch / str(n), limits, sandbox) for n, bot in enumerate(dict.fromkeys(bots))
    }
    seen: Counter[str] = Counter()
    entrants = []
    for bot in bots:
        seen[bot] += 1
        entrants.append(made[bot] if seen[bot] == 1 else replace(made[bot], name=f"{bot} ({seen[bot]})"))
    return entrants


def _entrant(bot: str, folder: Path, limits: Limits, sandbox: Sandbox | None) -> Entrant:
    if bot.startswith("house:"):
        return house_entrant(bot.removeprefix("house:"))
    if bot.startswith(BY_HAND):
        return ByHand(bot, lambda variables: _invite(bot, variables))
    if not Path(bot).exists():
        raise HotelError(f"There is no bot at {bot}. Give a file, a folder, an archive or house:NAME.")
    built = build(pack(Path(bot), folder / "upload.zip", limits), folder / "program.zip", limits, sandbox)
    if built.program is None:
        raise HotelError(f"{bot} does not build. {built.error}\n$ {built.command}\n{built.log}")
    return packaged_entrant(bot, built.program, sandboxed=sandbox is not None)


def _invite(name: str, variables: Mapping[str, str]) -> None:
    settings = " ".join(f"{variable}={shlex.quote(value)}" for variable, value in variables.items())
    warn(f"Waiting for {name}, with its clock off. Start it with these variables:\n  {settings}", "cyan")
