"""What matches leave behind in a worker and in the database: python -m benchmarks worker storage"""

from collections.abc import Iterator

import psutil
from django.db import connection

from benchmarks.comparison import Comparison, Size
from benchmarks.platform.arena import running_arena, running_worker

_BATCH = 100
_STORED_MATCHES = 20


def _resident_mib(worker: int) -> float:
    """Of an idle worker's main process and its pool."""
    main = psutil.Process(worker)
    return sum(process.memory_info().rss for process in (main, *main.children())) / 2**20


def worker_memory() -> Iterator[Comparison]:
    with running_arena() as arena, running_worker(arena, slots=2) as worker:
        from benchmarks.platform.workload import house_bots, play

        table, sizes, pool = house_bots("builder", "builder"), [], psutil.Process(worker).children()
        for _ in range(1000 // _BATCH):
            play(table, _BATCH, deals=1)
            sizes.append(_resident_mib(worker))
        assert psutil.Process(worker).children() == pool, "A new process would hide what the old one leaked."
    rounds = [(sizes[-1], sizes[0])]
    yield Comparison("A worker's memory after 1,000 matches", f"After {_BATCH}", "MiB", rounds, 1.02, True)


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        pages, free, size = (
            cursor.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)


def stored_game() -> Iterator[Size]:
    """All that the database grows by, indexes and matches' rows included. House bots leave no logs."""
    with running_arena() as arena, running_worker(arena):
        from benchmarks.platform.workload import house_bots, play
        from hotel_platform.matches.models import Game

        before = _database_bytes()
        play(house_bots("random", "builder", "builder", "builder"), _STORED_MATCHES)
        mean = (_database_bytes() - before) / Game.objects.count()
    yield Size("A stored four-seat game, with its share of the match", "bytes", mean, 1536)
