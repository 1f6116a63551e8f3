"""How far a large ladder's leaderboard lags behind its results, from the database to stored standings.

    python -m benchmarks.platform.refit [MATCHES ...]

The ladder has 200 active bots and 4,000 versions in all, on SQLite. For each size of season, a scheduler
starts, and then refits after every 30 seconds' worth of matches at a million games a day. Exits with 1 if the
board could be 30 s behind, or differs from a fit from scratch. Times are CPU times. Linux only.
"""

import argparse
import resource
import time
from collections.abc import Callable
from typing import Any

from benchmarks.platform.arena import temporary_database

ACTIVE = 200
VERSIONS = 4000
MAX_LAG_SECONDS = 30
NEW_MATCHES = round(MAX_LAG_SECONDS * 1_000_000 / 32 / 86_400)
RUNS = 3


def timed_refit(tallies: dict[int, Any]) -> tuple[float, float]:
    """Return the time of a refit, and of its longest transaction."""
    from django.db import connection, transaction

    from hotel_platform.ladders.models import Season
    from hotel_platform.ladders.services.ratings import refit_season
    from hotel_platform.matches.services import mark_standings_stale

    season, transactions = Season.objects.get(), [0.0]

    def time_transactions(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if sql.startswith("BEGIN"):
            begun.append(time.process_time())
        elif begun:
            began = begun.pop()
            transaction.on_commit(lambda: transactions.append(time.process_time() - began))
        return execute(sql, *rest)

    begun: list[float] = []
    mark_standings_stale(season.contest_id)
    start = time.process_time()
    with connection.execute_wrapper(time_transactions):
        refit_season(season, tallies)
    return time.process_time() - start, max(transactions)


def measure(matches: int) -> bool:
    from django.conf import settings

    from benchmarks.platform.bulk_data import add_matches, add_turnover
    from hotel_platform.ladders.models import Season
    from hotel_platform.ladders.periodic import get_refit_pause

    season, tallies, runs = Season.objects.get(), dict[int, Any](), []
    add_turnover(season, VERSIONS, matches - season.contest.matches.count())
    first, _ = timed_refit(tallies)
    for run in range(RUNS):
        add_matches(season, NEW_MATCHES + run)
        runs.append(timed_refit(tallies))
    board = season.standings.leaderboard().values_list("version", "rating", "low", "high", "games")
    followed = list(board)
    tallies.clear()
    timed_refit(tallies)
    is_equal = bool(followed) and followed == list(board.all())
    refit, longest = (max(column) for column in zip(*runs, strict=True))
    # A result that just misses a refit waits for its end, the pause, and the whole of the next.
    lag = 2 * refit + get_refit_pause(refit) + settings.HOTEL_TICK_SECONDS
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{matches:,} matches: first refit {first:.1f} s, later ones {refit:.2f} s, "
        f"longest transaction {1000 * longest:.0f} ms, at most {lag:.1f} s behind, peak {peak:.0f} MiB, "
        f"{'equal to' if is_equal else 'DIFFERENT from'} a fit from scratch",
        flush=True,
    )
    return is_equal and lag < MAX_LAG_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", type=int, nargs="*", default=[10_000, 100_000])
    sizes = sorted(parser.parse_args().matches)
    with temporary_database():
        from benchmarks.platform.bulk_data import add_authors
        from hotel_platform.ladders.models import Season

        add_authors(Season.objects.get(), ACTIVE)
        results = [measure(matches) for matches in sizes]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
