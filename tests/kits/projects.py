"""Makes the kits' projects as `hotel new` does, and plays them in the sandbox."""

import re
from pathlib import Path

from hotel_cli.commands.new import Language, list_starter_files
from hotel_contracts.limits import Limits
from hotel_workers.referee import Referee
from hotel_workers.referee.entrants import packaged_entrant
from tests.workers.runtimes.helpers import get_sandbox, pack_and_build, write_files

KITS = [language for language in Language if language is not Language.PYTHON]
GRPC_BOTS = Path(__file__).parents[1] / "workers" / "runtimes" / "grpc_bots"
"""The starters of release 0.1.0, which use the gRPC SDKs."""
# The machine may be busy. With this much time the search example never cuts a search short.
LIMITS = Limits(startup_seconds=120, game_seconds=600, decision_seconds=0.25, log_kib=50_000)


def read_starter(language):
    return {name: path.read_text() for name, path in list_starter_files(language).items()}


def switch_to_search(files):
    """Make the one change that the README asks for."""
    switch, name = re.search(r"set\s+`(\w+)`\s+to\s+`true`\s+in\s+`(.+?)`", files["README.md"]).groups()
    source, changes = re.subn(rf"\b({switch}(: bool)? += )false", r"\1true", files[name])
    assert changes == 1
    return files | {name: source}


def build_entrant(files, folder):
    built = pack_and_build(write_files(folder / "bot", files), folder, get_sandbox())
    assert built.program, built.error + built.log
    return packaged_entrant("bot", built.program, sandboxed=True)


def play_sitting(entrants, ruleset, deals, *, may_fault=False):
    games = []
    Referee(get_sandbox(), LIMITS, ruleset, games.append).play_sitting(entrants, [f"{n:032x}" for n in deals])
    for game in games:
        assert may_fault or not game.faults, "".join(log.output[-2000:] for log in game.logs)
    return games
