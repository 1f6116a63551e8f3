"""Measure speed, memory and scale, and print the table. Exits with 1 if a target is missed."""

import argparse
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.comparison import HEADING, collect_rows

PARTS = {
    "engine": "benchmarks.engine.run:rows",
    "match": "benchmarks.referee.match:rows",
    "bridge": "benchmarks.referee.bridge:rows",
    "kits": "benchmarks.referee.kits:engine_rows",
    "builds": "benchmarks.referee.kits:build_rows",
    "author-kit": "benchmarks.author_kit:rows",
    "luck": "benchmarks.evaluator.cost:rows",
    "platform": "benchmarks.platform.throughput:one_slot",
    "slots": "benchmarks.platform.throughput:two_slots",
    "deals": "benchmarks.referee.scale:rows",
    "worker": "benchmarks.platform.footprint:worker_memory",
    "storage": "benchmarks.platform.footprint:stored_game",
    "pages": "benchmarks.platform.pages:rows",
    "site": "benchmarks.platform.site:crowds",
    "idle": "benchmarks.platform.site:idle",
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(PARTS)}; by default, all")
    names = parser.parse_args().names or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no benchmark {unknown[0]!r}. Choose from: {', '.join(PARTS)}")
    # The shell may be set up for a real arena, which the benchmarks must not fill with matches.
    for name in [name for name in os.environ if name.startswith("HOTEL_") and name != "HOTEL_CACHE"]:
        del os.environ[name]
    # Without bytecode, every start of Python would include compiling the source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(HEADING, flush=True)
    met, notes = True, []
    for name in names:
        began = time.monotonic()
        # Each part gets a new process, because Django can be set up only once and gRPC cannot be forked.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            for row in process.submit(collect_rows, PARTS[name]).result():
                print(row, flush=True)
                met &= row.met
        notes.append(f"{name} {time.monotonic() - began:.0f} s at load {os.getloadavg()[0]:.1f}")
    print(f"\nOn {len(os.sched_getaffinity(0))} cores: {'; '.join(notes)}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
