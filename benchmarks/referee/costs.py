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

from benchmarks.referee.sittings import INSTANT_BOT, play_sitting, sandboxed_bot
from hotel_contracts.limits import Limits
from hotel_workers.referee import PlayedGame, Program
from hotel_workers.referee.entrants import house_entrant
from hotel_workers.sandbox import Sandbox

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


def _measure_decision(bot: Program) -> dict[str, float]:
    from benchmarks.referee.round_trip import measure_round_trip  # The referee must configure gRPC first.

    readings: list[tuple[float, float]] = []
    cpu_by_game: list[list[float]] = []

    def record(game: PlayedGame) -> None:
        readings.append((time.thread_time(), time.process_time()))
        cpu_by_game.append([decision.cpu_ms for log in game.logs for decision in log.thoughts])

    play_sitting([bot] * 4, 10, record)
    counted = [milliseconds for game in cpu_by_game[1:-1] for milliseconds in game]
    own, whole = (1e6 * (b - a) / len(counted) for a, b in zip(readings[0], readings[-2], strict=True))
    bare = measure_round_trip(1000)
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


def _measure_start(bot: Program) -> dict[str, float]:
    games: list[PlayedGame] = []
    play_sitting([bot, house_entrant("builder")], 1, games.append)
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


def _print_table(heading: str, measure: Callable[[Program], dict[str, float]], source: str) -> None:
    with sandboxed_bot(source) as bot:
        rounds = [measure(bot) for _ in range(_ROUNDS)]
    print(f"| {heading} |\n|---|--:|")
    for name in rounds[0]:
        print(f"| {name} | {median(each[name] for each in rounds):.0f} |")
    print(flush=True)


if __name__ == "__main__":
    _print_table("A start | CPU, ms", _measure_start, _STAGED)
    _print_table("A decision | CPU, µs", _measure_decision, INSTANT_BOT)
