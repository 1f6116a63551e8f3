"""The cost of a refit for 1,000 versions, at 10,000 matches and at 100,000.

    python -m benchmarks.ladder.scale

Exits with 1 if ten times the matches take over 12 times the CPU time, or the process ever uses 1 GiB.
"""

import resource
import sys
import time
from collections.abc import Callable
from random import Random

from benchmarks.ladder.season import simulated_play
from hotel_scoring.matchmaking import Candidate, choose_tables
from hotel_scoring.ratings import fit_ratings, rank

VERSIONS = 1000
MATCHES = 100_000


def cpu_seconds(work: Callable[[], object]) -> float:
    """The fastest of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    rng = Random(0)
    play = simulated_play([rng.gauss(1500, 200) for _ in range(VERSIONS)], shared_luck=0.7, seed=0)
    # Random tables are the costly case: no two are alike, so none can be merged.
    matches = [play(rng.sample(range(VERSIONS), 4)) for _ in range(MATCHES)]

    tenth = cpu_seconds(lambda: rank(fit_ratings(matches[: MATCHES // 10], reference=0)))
    whole = cpu_seconds(lambda: rank(fit_ratings(matches, reference=0)))
    candidates = [
        Candidate(player, player, own.rating, own.margin, own.matches)
        for player, own in fit_ratings(matches, reference=0).items()
    ]
    choosing = cpu_seconds(lambda: choose_tables(candidates, seats=4, count=100, rng=rng))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    print(f"Refit: {tenth:.2f} s for a tenth, {whole:.2f} s for all: {whole / tenth:.1f} times (at most 12)")
    print(f"Peak memory, with all matches held as lists: {peak:.0f} MiB (under 1024)")
    print(f"Choosing 100 tables: {choosing:.3f} s")
    raise SystemExit(whole > 12 * tenth or peak >= 1024)


if __name__ == "__main__":
    main()
