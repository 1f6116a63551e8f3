"""What the scheduler spends on a settled ladder at each tick, with 200 active bots and with 2,000.

    python -m benchmarks.platform.idle_ladder

Exits with 1 if the larger costs over 1.5 times the CPU time of the smaller.
"""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.platform.arena import temporary_database

SIZES = (200, 2000)
MATCHES_PER_BOT = 10
TICKS = 100


def get_milliseconds(work: Callable[[], object], times: int) -> float:
    def run() -> float:
        start = time.process_time()
        work()
        return 1000 * (time.process_time() - start)

    return median(run() for _ in range(times))


def measure(size: int) -> float:
    from django.utils import timezone

    from benchmarks.platform.bulk_data import add_authors, add_matches
    from hotel_platform.ladders import periodic
    from hotel_platform.ladders.models import Season
    from hotel_platform.matches.models import Match

    def tick() -> None:
        for job in periodic.JOBS:
            if not job.every_seconds:
                job.run()

    season = Season.objects.get()
    add_authors(season, size)
    add_matches(season, size * MATCHES_PER_BOT)
    periodic.refit_ratings()
    season.standings.update(matches=200)  # As if they were settled.
    Season.objects.update(matched_at=timezone.now())
    tick()
    idle, full = get_milliseconds(tick, TICKS), get_milliseconds(periodic.make_matches, 3)
    assert not Match.objects.unfinished().exists()
    print(f"{size:,} bots: an idle tick {idle:.1f} ms, a tick after a change {full:.0f} ms", flush=True)
    return idle


def main() -> None:
    with temporary_database():
        small, large = map(measure, SIZES)
    print(f"Ratio of idle ticks: {large / small:.2f} (at most 1.5)")
    raise SystemExit(large > 1.5 * small)


if __name__ == "__main__":
    main()
