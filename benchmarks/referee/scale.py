"""Time at ten times the deals, and a referee's peak memory: python -m benchmarks deals"""

import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.comparison import Comparison, Row, Size, alternate
from benchmarks.referee.sittings import INSTANT_BOT
from hotel_contracts.jobs import HouseEntrant, MatchReport, MatchSpec, PackagedEntrant
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_engine import load_ruleset, ruleset_to_dict
from hotel_scoring.seatings import deal_seeds
from hotel_workers.runtimes.kits.python import PythonKit
from hotel_workers.worker.assignment import Assignment

# The process reports its own peak, because the figure from `wait4` includes its parent and its bots.
_REFEREE = """\
import atexit, sys
from hotel_workers.worker.referee_process import main
atexit.register(lambda: sys.stdout.write(open("/proc/self/status").read()))
main()
"""


def _children_seconds() -> float:
    """The CPU time of all the child processes that have ended: the referees and their bots."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class _Matches:
    """Four-seat matches, each played by the process that a worker starts for one."""

    def __init__(self, folder: Path, entrant: HouseEntrant | PackagedEntrant) -> None:
        self._folder, self._entrant = folder, entrant
        self.peak_mib = 0.0

    def seconds(self, deals: int) -> float:
        spec = MatchSpec(
            attempt=1,
            lease_seconds=60,
            limits=Limits(),
            ruleset=ruleset_to_dict(load_ruleset("classic")),
            seeds=list(deal_seeds("be", deals)),
            entrants=[self._entrant] * 4,
            match=1,
        )
        assignment, began = Assignment(spec, str(self._folder), []), _children_seconds()
        command = [sys.executable, "-P", "-c", _REFEREE]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as referee:
            assert referee.stdin is not None
            assert referee.stdout is not None
            referee.stdin.write(msgspec.json.encode(assignment) + b"\n")
            status = referee.stdout.read()
        elapsed = _children_seconds() - began
        games = msgspec.json.decode(assignment.report.read_bytes(), type=MatchReport).games
        assert len(games) == 4 * deals
        assert not any(game.faults for game in games)
        self.peak_mib = max(self.peak_mib, int(re.findall(rb"VmHWM:\s*(\d+)", status)[0]) / 1024)
        return elapsed

    def growth(self, players: str, deals: int) -> Comparison:
        rounds = alternate(lambda: self.seconds(10 * deals), lambda: self.seconds(deals), 2)
        return Comparison(
            f"A match of {players}, {10 * deals} deals", f"{deals} deals", "s", rounds, 11, True
        )


def rows() -> Iterator[Row]:
    PythonKit().warm_up()
    with tempfile.TemporaryDirectory(prefix="hotel-") as name:
        folder = Path(name)
        (folder / "bot.py").write_text(INSTANT_BOT)
        digest = pack(folder / "bot.py", folder / "bot.zip", Limits()).digest
        (folder / "bot.zip").rename(folder / f"{digest}.zip")
        sandboxed = _Matches(folder, PackagedEntrant(digest))
        yield sandboxed.growth("sandboxed bots", 8)
        # House bots have no start-up cost, which could hide a cost that grows with the deals.
        yield _Matches(folder, HouseEntrant("builder")).growth("house bots", 80)
        yield Size("A referee's peak memory, 80 deals of sandboxed bots", "MiB", sandboxed.peak_mib, 100)
