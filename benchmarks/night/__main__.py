"""Play deadline night against `hotel up`, and exit with 1 if a check fails. See docs/queue.md."""

import argparse
import os
import sys
from pathlib import Path

import msgspec

from benchmarks.night.checks import CHECKS, describe_latency
from benchmarks.night.clients import RequestFailedError
from benchmarks.night.evidence import FULL, SMALL, Evidence, scale_night
from benchmarks.night.run import play_night

_MAX_FAILURES_SHOWN = 10


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.night", description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--students", type=int, default=FULL.students, metavar="N", help="for a shorter night")
    size.add_argument("--small", action="store_true", help="6 students, as in the tests")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the evidence as JSON")
    parser.add_argument("--check", type=Path, metavar="FILE", help="check saved evidence, and play nothing")
    options = parser.parse_args(arguments)
    if options.students < SMALL.students:
        parser.error(f"--students must be at least {SMALL.students}.")
    if options.check:
        return _report(msgspec.json.decode(options.check.read_bytes(), type=Evidence))
    # The night is played with the default settings, whatever the shell is set up for.
    for name in [name for name in os.environ if name.startswith("HOTEL_") and name != "HOTEL_CACHE"]:
        del os.environ[name]
    # Without bytecode, every start of Python would include compiling the source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        night = play_night(SMALL if options.small else scale_night(options.students))
    except RequestFailedError as error:
        print(f"FAILED: the night cannot go on after {error}")
        return 1
    if options.keep:
        options.keep.write_bytes(msgspec.json.encode(night))
    print(f"On {len(os.sched_getaffinity(0))} cores, at load {os.getloadavg()[1]:.1f}.")
    return _report(night)


def _report(night: Evidence) -> int:
    failed = False
    for name, check in CHECKS.items():
        verdict = check(night)
        failed |= bool(verdict.failures)
        print(f"\n{name}: {f'FAILED in {len(verdict.failures)} cases' if verdict.failures else 'met'}")
        for line in verdict.figures + verdict.failures[:_MAX_FAILURES_SHOWN]:
            print(f"  {line}")
    print("", *describe_latency(night), sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
