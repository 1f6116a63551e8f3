"""How the cost of a refit grows with past versions and with matches, at 200 active bots and four seats.

    python -m benchmarks.ladder.scale [--weeks 4]

Exits with 1 if ten times either takes over 12 times the CPU time or memory. `--weeks` also times one refit
from a running tally, that far into a season of a million games a day.
"""

import argparse
import resource
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise
from random import Random

import numpy as np

from benchmarks.ladder.season import DEALS, SHARED_LUCK, VARIANCE_RATIOS, simulated_play
from hotel_scoring.ratings import MatchResult, Tally, fit_ratings, rank

ACTIVE = 200
SEATS = 4
MAX_GROWTH = 12
MATCHES_A_DAY = 1_000_000 // (DEALS * SEATS)
UPLOADS_A_DAY = 400
_LEVELS = (1300, 1420, 1500, 1580, 1700)
_play = simulated_play(_LEVELS, SHARED_LUCK, 0, VARIANCE_RATIOS[SEATS])


@cache
def _get_result(levels: tuple[int, ...], variant: int) -> MatchResult:
    """Results are reused, because simulating each match would take longer than all that is measured."""
    return _play(levels)


def play_season(active: list[int], past: int, matches: int) -> Iterator[MatchResult]:
    """Replace `past` of the `active` versions along the way. Version 0 is the reference, and stays.

    Tables are random, which is the costly case: hardly two are alike, so none can be merged.
    """
    rng, uploads = Random(0), 0
    for number in range(matches):
        while uploads < past * (number + 1) // matches:
            active[rng.randrange(1, ACTIVE)] = ACTIVE + uploads
            uploads += 1
        table = rng.sample(active, SEATS)
        levels = tuple(version % len(_LEVELS) for version in table)
        yield replace(_get_result(levels, rng.randrange(8)), entrants=table)


def cpu_seconds(work: Callable[[], object], runs: int = 2) -> float:
    """The fastest of the runs."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure_refit(past: int, count: int) -> tuple[float, float]:
    active = list(range(ACTIVE))
    matches = list(play_season(active, past, count))

    def refit() -> None:
        rank(fit_ratings(matches, 0, active), active)

    seconds = cpu_seconds(refit)
    tracemalloc.start()
    refit()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(f"{past:5,} past versions, {count:7,} matches: {seconds:5.2f} s, {peak:4.0f} MiB")
    return seconds, peak


def measure_margins() -> None:
    active = list(range(ACTIVE))
    tally = Tally(play_season(active, 2000, 20_000))
    sampled, exact = fit_ratings(tally, 0, active), fit_ratings(tally, 0, active, exact=True)
    pairs = list(pairwise(active))
    for name, ratios in (
        ("ratings", [sampled[each].margin / exact[each].margin for each in exact]),
        (
            "differences",
            [sampled.difference(*each).margin / exact.difference(*each).margin for each in pairs],
        ),
    ):
        errors = np.abs(np.array(ratios) - 1)
        print(f"Estimated margins of {name} are off by {errors.mean():.1%}, and at most {errors.max():.1%}")


def measure_long_season(weeks: int) -> None:
    active, count, recent = list(range(ACTIVE)), 7 * weeks * MATCHES_A_DAY, MATCHES_A_DAY // (24 * 60)
    matches = play_season(active, 7 * weeks * UPLOADS_A_DAY, count)
    tally = Tally(islice(matches, count - recent))
    tally.get_totals(())

    def refit() -> None:
        tally.add(matches)
        rank(fit_ratings(tally, 0, active), active)

    seconds = cpu_seconds(refit, runs=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Adding a minute's matches to {count:,} and refitting: {seconds:.1f} s. Peak: {peak:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description="How the cost of a refit grows.")
    parser.add_argument("--weeks", type=int, default=0, help="also refit a season of this length")
    weeks = parser.parse_args().weeks
    usual, growth = measure_refit(400, 10_000), []
    for name, size in ("versions", (4000, 10_000)), ("matches", (400, 100_000)):
        seconds, memory = np.divide(measure_refit(*size), usual)
        print(f"Ten times the {name}: {seconds:.1f} times the CPU time, {memory:.1f} times the memory")
        growth += [seconds, memory]
    measure_margins()
    if weeks > 0:
        measure_long_season(weeks)
    raise SystemExit(bool(max(growth) > MAX_GROWTH))


if __name__ == "__main__":
    main()
