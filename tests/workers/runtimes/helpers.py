"""Packs a bot, builds it, and plays it against house:random with the real referee."""

from functools import cache
from pathlib import Path

import hotel_cli
from hotel_bot.house import house_bot
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack, unpack
from hotel_engine import load_ruleset
from hotel_workers.builds import build
from hotel_workers.referee import InProcess, LocalLauncher, Program, Referee
from hotel_workers.runtimes import make_run_command
from hotel_workers.sandbox import Sandbox

STARTERS = Path(hotel_cli.__file__).parent / "starters"
# The machine may be busy, and no test here is about the clock.
GENEROUS_LIMITS = Limits(startup_seconds=120, game_seconds=30, wall_slack_seconds=60)


@cache
def get_sandbox():
    return Sandbox.open()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def pack_and_build(source, scratch, sandbox, limits=GENEROUS_LIMITS):
    return build(pack(source, scratch / "source.zip", limits), scratch / "program.zip", limits, sandbox)


def play(built, sandbox, deals=1):
    """The games of one sitting, with the bot at seat 0."""
    assert built.program, built.error + built.log

    def install(folder):
        unpack(built.program, folder)
        return make_run_command(built.program.manifest, folder, sandboxed=sandbox is not None)

    games = []
    referee = Referee(sandbox or LocalLauncher(), GENEROUS_LIMITS, load_ruleset(), games.append)
    entrants = [
        Program("bot", install, uses_lines=built.program.manifest.uses_lines),
        InProcess("random", house_bot("random").make),
    ]
    referee.play_sitting(entrants, [f"{deal:032x}" for deal in range(deals)])
    return games
