"""Where the CPU time of a decision and of a bot's start goes: python -m benchmarks.referee.costs"""

import json
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.referee.table import INSTANT, sandboxed, sit
from hotel_contracts.limits import Limits
from hotel_workers.referee import PlayedGame, Program
from hotel_workers.sandbox import Sandbox
from hotel_workers.seats import house_entrant

_ROUNDS = 3
_STAGED = """\
import time
marks = [0, time.process_time()]
from hotel_bot import Bot, run
marks.append(time.process_time())

class Staged(Bot):
    def __init__(self):
        marks.append(time.process_time())

    def start_game(self, state):
        print([*marks, time.process_time()])

    def decide(self, state):
        return state.sensible_action()

run(Staged)
"""
_STAGES = (
    "The interpreter",
    "Importing the engine and the SDK",
    "Importing gRPC, protobuf and the messages",
    "Connecting, and reading the first game's ruleset",
)


def _decision(bot: Program) -> dict[str, float]:
    from benchmarks.referee.bare import round_trip  # After the referee, which sets gRPC up.

    readings: list[tuple[float, float]] = []
    thoughts: list[list[float]] = []

    def note(game: PlayedGame) -> None:
        readings.append((time.thread_time(), time.process_time()))
        thoughts.append([thought.cpu_ms for log in game.logs for thought in log.thoughts])

    sit([bot] * 4, 10, note)
    counted = [milliseconds for game in thoughts[1:-1] for milliseconds in game]
    own, whole = (1e6 * (b - a) / len(counted) for a, b in zip(readings[0], readings[-2], strict=True))
    bare = round_trip(1000)
    return {
        "The referee's own thread: gRPC calls, rules, the message, the clock": own,
        "gRPC's threads in the referee": whole - own,
        "The bot, with gRPC's threads": 1e3 * sum(counted) / len(counted),
        "Beside: a bare round trip, both ends": bare.server_cpu + bare.client_cpu,
    }


def _launch_seconds(bot: Program) -> float:
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as referee:
        referee.bind(address := f"{folder}/referee")
        command = replace(bot.install(Path(folder)), argv=("true",))
        with closing(Sandbox.open().start(command, Path(address), Limits())) as process:
            return process.cpu_seconds()


def _start(bot: Program) -> dict[str, float]:
    games: list[PlayedGame] = []
    sit([bot, house_entrant("builder")], 1, games.append)
    stages = [after - before for before, after in pairwise(json.loads(games[0].logs[0].output))]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", "import grpc"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = {
        "Making the sandbox": _launch_seconds(bot),
        **dict(zip(_STAGES, stages, strict=True)),
        'Beside: `python -c "import grpc"`': after.ru_utime
        + after.ru_stime
        - before.ru_utime
        - before.ru_stime,
    }
    return {name: 1e3 * figure for name, figure in seconds.items()}


def _show(heading: str, measure: Callable[[Program], dict[str, float]], source: str) -> None:
    with sandboxed(source) as bot:
        rounds = [measure(bot) for _ in range(_ROUNDS)]
    print(f"| {heading} |\n|---|--:|")
    for name in rounds[0]:
        print(f"| {name} | {median(each[name] for each in rounds):.0f} |")
    print(flush=True)


if __name__ == "__main__":
    _show("A start | CPU, ms", _start, _STAGED)
    _show("A decision | CPU, µs", _decision, INSTANT)
