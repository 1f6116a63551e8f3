"""What the referee adds to gRPC: python -m benchmarks decision start"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.comparison import Comparison, in_turns
from benchmarks.referee.table import INSTANT, sandboxed, sit
from hotel_contracts.limits import Limits
from hotel_workers.referee import PlayedGame, Program
from hotel_workers.referee.direct import listen
from hotel_workers.sandbox import Sandbox


def _decision_microseconds(bot: Program) -> float:
    """All that games cost, dice and rules too, over their decisions. The first and last are left out."""
    ends: list[tuple[float, int]] = []

    def note(game: PlayedGame) -> None:
        assert not game.faults
        ends.append((time.perf_counter(), sum(len(log.thoughts) for log in game.logs)))

    sit([bot] * 4, 24, note)
    return 1e6 * (ends[-2][0] - ends[0][0]) / sum(decisions for _, decisions in ends[1:-1])


async def _hello_milliseconds(bot: Program, sandbox: Sandbox) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = bot.install(Path(folder))
        connection = listen(Path(folder, "referee"))
        await connection.open()
        began = time.perf_counter()
        process = sandbox.start(command, connection.address, Limits())
        try:
            await asyncio.wait_for(connection.hello(), 60)
            return 1e3 * (time.perf_counter() - began)
        finally:
            process.close()
            await connection.close()


def _import_milliseconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import grpc"], check=True)
    return 1e3 * (time.perf_counter() - began)


def decision() -> Iterator[Comparison]:
    from benchmarks.referee.bare import round_trip  # After the referee, which sets gRPC up.

    with sandboxed(INSTANT) as bot:
        rounds = in_turns(lambda: _decision_microseconds(bot), lambda: round_trip().wall, 7)
    yield Comparison("A decision: referee, sandbox, SDK", "A bare gRPC round trip", "µs", rounds, 1.5, True)


def start() -> Iterator[Comparison]:
    sandbox = Sandbox.open()
    with sandboxed(INSTANT) as bot:
        rounds = in_turns(lambda: asyncio.run(_hello_milliseconds(bot, sandbox)), _import_milliseconds, 21)
    yield Comparison("A Python bot, spawn to hello", '`python -c "import grpc"`', "ms", rounds, 1.3, True)
