"""Plays sandboxed Python bots for the referee's benchmarks."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_engine import load_ruleset
from hotel_scoring.seatings import deal_seeds
from hotel_workers.referee import Entrant, PlayedGame, Program, Referee
from hotel_workers.referee.entrants import packaged_entrant
from hotel_workers.runtimes.kits.python import PythonKit
from hotel_workers.sandbox import Sandbox

INSTANT_BOT = """\
from hotel_bot import Bot, run

class Instant(Bot):
    def decide(self, state):
        return state.sensible_action()

if __name__ == "__main__":
    run(Instant)
"""


@contextmanager
def sandboxed_bot(source: str) -> Iterator[Program]:
    PythonKit().warm_up()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(source)
        package = pack(Path(folder, "bot.py"), Path(folder, "bot.zip"), Limits())
        yield packaged_entrant("bot", package, sandboxed=True)


def play_sitting(
    entrants: Sequence[Entrant], deals: int, on_game: Callable[[PlayedGame], None], seed: str = "be"
) -> None:
    """Play one sitting of `classic`, under the default limits."""
    referee = Referee(Sandbox.open(), Limits(), load_ruleset("classic"), on_game)
    referee.play_sitting(entrants, deal_seeds(seed, deals))
