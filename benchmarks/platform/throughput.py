"""Games a second through a real arena: python -m benchmarks platform slots"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from benchmarks.comparison import Comparison, alternate
from benchmarks.platform.arena import running_arena, running_worker
from benchmarks.referee.sittings import INSTANT_BOT
from tests.e2e.arena import Arena

if TYPE_CHECKING:
    from hotel_platform.bots.models import Version

_ROUNDS = 3
_MATCHES = 3
"""For each slot, in each round."""
_GAMES = 32


def _arena_rate(table: Sequence["Version"], slots: int) -> float:
    """Each worker's games over the time from its first claim to its last result, added up."""
    from benchmarks.platform.workload import play

    jobs, rate = play(table, slots * _MATCHES), 0.0
    for worker in {job.worker for job in jobs}:
        own = [job for job in jobs if job.worker == worker]
        span = max(job.finished_at for job in own) - min(job.started_at for job in own)
        rate += _GAMES * len(own) / span.total_seconds()
    return rate


def _local_rate(arena: Arena) -> float:
    bots = [arena.folder / f"bot{seat}.py" for seat in range(4)]
    for bot in bots:
        bot.write_text(f"{INSTANT_BOT}# {bot.stem}\n")
    began = time.perf_counter()
    for _ in range(_MATCHES):
        assert json.loads(arena.hotel("play", *map(str, bots), "--sandbox", "--json"))["sandboxed"]
    return _GAMES * _MATCHES / (time.perf_counter() - began)


def one_slot() -> Iterator[Comparison]:
    with running_arena() as arena, running_worker(arena):
        from benchmarks.platform.workload import instant_bots

        table = instant_bots()
        rounds = alternate(lambda: _arena_rate(table, 1), lambda: _local_rate(arena), _ROUNDS)
    yield Comparison("The whole platform, one slot", "`hotel play --sandbox`", "games/s", rounds, 0.85)


def two_slots() -> Iterator[Comparison]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise SystemExit("The benchmark `slots` needs two cores.")
    with running_arena() as arena, running_worker(arena, core=cores[0]):
        from benchmarks.platform.workload import instant_bots

        table = instant_bots()

        def with_a_second() -> float:
            with running_worker(arena, core=cores[1]):
                return _arena_rate(table, 2)

        rounds = alternate(with_a_second, lambda: _arena_rate(table, 1), _ROUNDS)
    yield Comparison("Two slots, each pinned to a core", "One, pinned", "games/s", rounds, 1.6)
