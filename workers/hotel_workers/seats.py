"""From house bots and packages to the referee's entrants."""

from pathlib import Path

from hotel_bot.house import house_bot
from hotel_contracts.packages import Package, unpack
from hotel_workers.launching import Command
from hotel_workers.referee import InProcess, Program
from hotel_workers.runtimes import run_command


def house_entrant(name: str) -> InProcess:
    """`name` is given without `house:`."""
    return InProcess(f"house:{name}", house_bot(name).make)


def packaged_entrant(name: str, program: Package, *, sandboxed: bool) -> Program:
    """`program` is what `builds.build` made."""

    def install(folder: Path) -> Command:
        unpack(program, folder / "bot")
        return run_command(program.manifest, folder / "bot", sandboxed=sandboxed)

    return Program(name, install)
