"""What a match costs, and a load test: python -m benchmarks.load. See docs/reliability.md."""

import argparse
import sys

from benchmarks.load.arena import running_arena


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--samples", type=int, default=5, help="matches for a real worker to play")
    parser.add_argument("--workers", type=int, default=200, help="simulated ones, which play two each")
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--match-seconds", type=float, default=90, help="how long a simulated match lasts")
    parser.add_argument("--season", type=int, default=10_000, help="matches in the season that is refitted")
    options = parser.parse_args()
    with running_arena() as arena:
        # These need Django, which the arena has started.
        from benchmarks.load import bots, clients, cost, sizing

        versions = bots.enter_bots(arena)
        match = cost.measure_match(arena, versions, options.samples)
        before = cost.stored(arena)
        problems = clients.run(arena, versions, options.workers, options.readers, options.match_seconds)
        stored = cost.stored(arena).each_since(before, clients.MATCHES_EACH * options.workers)
        sizing.show(match, stored, cost.measure_scheduler(arena, versions, options.season))
    print("\n".join(f"FAILED  {problem}" for problem in problems) or "\nNo error, and no lost result.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
