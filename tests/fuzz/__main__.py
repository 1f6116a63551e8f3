"""Fuzzes the parsers of users' files: `python -m tests.fuzz [TARGET ...] [--cases N] [--seed N]`.

A parser must accept a file or raise `HotelError`, within the limits below. Inputs that fail are saved.
"""

import argparse
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

import psutil

from hotel_engine import HotelError
from tests.fuzz.targets import load_targets

EXTRA_MEMORY_BYTES = 128 * 1024 * 1024
CASE_CPU_SECONDS = 5


class TooSlow(BaseException):
    """Not an `Exception`, so that no parser can catch it."""


def _interrupt(*_):
    raise TooSlow


def fuzz(name, target, cases, seed, scratch, failures_folder):
    """Return how many different failures were found."""
    accepted, places = 0, set()
    for case in range(cases):
        rng = Random(f"{name} {seed} {case}")
        data = target.mutate(rng.choice(target.samples), rng)
        signal.setitimer(signal.ITIMER_PROF, CASE_CPU_SECONDS)
        try:
            target.read(data, scratch)
            accepted += 1
        except HotelError:
            pass
        except (Exception, TooSlow) as error:
            place = traceback.extract_tb(error.__traceback__)[-1][:2]
            if place not in places:
                places.add(place)
                path = failures_folder / f"hotel-fuzz-{name}-{seed}-{case}"
                path.write_bytes(data)
                print(f"{path}:\n{traceback.format_exc(-4)[-2000:]}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {cases:,} cases, {accepted:,} accepted, {len(places)} failures", flush=True)
    return len(places)


def main():
    targets = load_targets()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(targets))
    parser.add_argument("--cases", type=int, default=10_000, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--failures", type=Path, default=Path(tempfile.gettempdir()), metavar="DIR")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(targets):
        parser.error(f"There is no target {min(unknown)}.")
    chosen = {name: targets[name] for name in options.targets or targets}
    with tempfile.TemporaryDirectory() as folder:
        # The samples must be valid. Reading them also imports what the parsers need, before memory is capped.
        for target in chosen.values():
            for sample in target.samples:
                target.read(sample, Path(folder))
        limit = psutil.Process().memory_info().vms + EXTRA_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        signal.signal(signal.SIGPROF, _interrupt)
        return sum(
            fuzz(name, target, options.cases, options.seed, Path(folder), options.failures)
            for name, target in chosen.items()
        )


if __name__ == "__main__":
    sys.exit(1 if main() else 0)
