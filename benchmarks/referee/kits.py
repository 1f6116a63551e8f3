"""What the kits cost: using the engine from Rust, and building each starter. All of it is in the sandbox."""

import os
import statistics
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.comparison import Comparison, Row, Size
from benchmarks.referee.sittings import sandboxed_bot
from hotel_cli.commands.new import Language
from hotel_contracts.runtimes import known_runtimes
from hotel_engine import load_ruleset
from hotel_workers.referee import Entrant
from hotel_workers.referee.entrants import house_entrant
from tests.kits.projects import GRPC_BOTS, KITS, build_entrant, play_sitting, read_starter

# It runs the same playouts as engine_user.rs.
_PYTHON_BOT = """\
import time
from hotel_bot import Bot, run

class Timer(Bot):
    done = False

    def decide(self, state):
        if not self.done:
            self.done, began = True, time.perf_counter()
            for seed in range(50):
                state.win_shares(100, seed)
            self.note(f"5000 {time.perf_counter() - began}")
        return state.sensible_action()

run(Timer)
"""


class _Rate(NamedTuple):
    """How many a second: of wall time, and of the CPU time that the referee charged to the bot."""

    wall: float
    charged: float


def _measure_rates(bot: Entrant, tasks: int) -> list[_Rate]:
    (game,) = play_sitting([bot, *[house_entrant("builder")] * 3], load_ruleset("classic"), [0])
    rates = []
    for thought in game.logs[0].thoughts[:tasks]:
        count, seconds = map(float, thought.note.split())
        rates.append(_Rate(count / seconds, 1000 * count / thought.cpu_ms))
    return rates


def engine_rows() -> Iterator[Row]:
    source = Path(__file__).with_name("engine_user.rs").read_text()
    with TemporaryDirectory() as folder, sandboxed_bot(_PYTHON_BOT) as python:
        rust = build_entrant(read_starter(Language.RUST) | {"src/main.rs": source}, Path(folder))
        rounds = [(*_measure_rates(rust, 3), *_measure_rates(python, 1)) for _ in range(7)]
    for clock, name in enumerate(("wall time", "the bot's clock")):
        playouts, singles, batched, pythons = zip(
            *[[rate[clock] for rate in each] for each in rounds], strict=True
        )
        pairs = list(zip(playouts, pythons, strict=True))
        yield Comparison(f"Playouts from Rust, by {name}", "From Python", "a second", pairs, 0.9)
        # The targets are 20,000 and 200,000 steps a second.
        yield Size(f"A single step from Rust, by {name}", "µs", 1e6 / statistics.median(singles), 50)
        yield Size(f"A step in a batch of 50, by {name}", "µs", 1e6 / statistics.median(batched), 5)


def _time_build(files: Mapping[str, str]) -> float:
    """Return the CPU time of this process and of the sandbox, which depends little on other load."""
    with TemporaryDirectory() as folder:
        began = sum(os.times()[:4])
        build_entrant(files, Path(folder))
        return sum(os.times()[:4]) - began


def build_rows() -> Iterator[Row]:
    grpc_starter = {path.name: path.read_text() for path in (GRPC_BOTS / "cpp").iterdir()}
    projects = {"grpc": grpc_starter} | {language: read_starter(language) for language in KITS}
    rounds = [{name: _time_build(files) for name, files in projects.items()} for _ in range(6)]
    del rounds[0]  # It also opens the sandbox, and prepares each language's libraries.
    for language in KITS:
        measure = f"CPU time to build the {known_runtimes()[language].title} starter"
        pairs = [(seconds[language], seconds["grpc"]) for seconds in rounds]
        yield Comparison(measure, "The C++ starter for gRPC", "s", pairs, 0.5, at_most=True)
