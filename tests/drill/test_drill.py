"""The short form of the drill. Its evidence is then falsified, to show that each check can fail."""

import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from tests.drill import audit, faults

pytestmark = pytest.mark.slow


def played(evidence):
    return next(m for m in evidence.matches if (m["status"], m["contest"]["kind"]) == ("done", "ladder"))


def its_game(evidence):
    return next(game for game in evidence.games if game["match"] == played(evidence)["id"])


FORGERIES = [
    (lambda e: setattr(e.jobs[0], "state", "running"), "is running"),
    (lambda e: setattr(e.jobs[0], "attempt", 99), "have ended"),
    (lambda e: e.attempts.update(done=e.attempts["done"] + 1), "results were accepted"),
    (lambda e: e.matches.remove(played(e)), "The API lists"),
    (lambda e: e.games.append(its_game(e)), "exactly one game"),
    (lambda e: e.games.remove(its_game(e)), "exactly one game"),
    (lambda e: its_game(e)["replay"]["steps"].pop(), "Match "),
    (lambda e: played(e).update(seeds=["0" * 32]), "committed to"),
    (lambda e: played(e)["entrants"][0].update(faults=1), "charged a fault"),
    (lambda e: played(e)["entrants"][0].update(points=7), "not that of the replays"),
    (lambda e: e.standings[0].update(low=e.standings[0]["low"] + 0.01), "row for"),
    (lambda e: e.standings.reverse(), "order"),
    (lambda e: e.tournaments[0].winners.append("nobody"), "was won by"),
    (lambda e: setattr(e.tournaments[0], "archive", b""), "cup-1"),
    (lambda e: e.benched_or_failed.append(7), "benched"),
]


@pytest.mark.timeout(900)
def test_nothing_is_lost_and_no_bot_is_blamed_through_every_kind_of_fault(tmp_path):
    command = [sys.executable, "-m", "tests.drill", "--rounds", "1", "--matches", "0", "--keep", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    def evidence():
        return msgspec.json.decode((tmp_path / "evidence.json").read_bytes(), type=audit.Evidence)

    kinds = sorted(kind.__name__ for kind in (*faults.WORKER_FAULTS, *faults.PLATFORM_FAULTS))
    assert sorted(evidence().faults) == kinds
    for forge, complaint in FORGERIES:
        forge(forged := evidence())
        assert any(complaint in problem for problem in audit.problems(forged)), complaint
