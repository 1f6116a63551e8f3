"""One attempt at a job, with a real referee process."""

import threading
from dataclasses import replace

import msgspec
import psutil
import pytest

from hotel_contracts.jobs import GiveUp, HouseEntrant, MatchSpec, PackagedEntrant, Report, ReviewSpec
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_engine import load_ruleset, replay_to_dict, ruleset_to_dict
from hotel_viewer.chances import read_chances
from hotel_workers.worker.attempts import Ending, attempt_job
from hotel_workers.worker.platform_client import Platform
from tests.contracts.packages.uploads import BOT
from tests.platform.waiting import wait_until
from tests.viewer.games import SEED, played

TERMS = {"attempt": 1, "lease_seconds": 0.4, "limits": Limits()}


def match(*entrants, deals=1):
    return MatchSpec(ruleset_to_dict(load_ruleset()), [SEED] * deals, list(entrants), **TERMS)


LONG_MATCH = match(HouseEntrant("search"), HouseEntrant("search"), deals=1000)


@pytest.fixture
def attempt(stage, workspace):
    """However it ends, an attempt leaves no process and no scratch space."""

    def make(order, status=200):
        stage.answers["claim"] = [(status, msgspec.json.encode(order))]
        before = set(psutil.Process().children())
        ending = attempt_job(7, Platform(stage.url, "token", "w"), workspace, [])
        assert set(psutil.Process().children()) <= before
        assert {path.name for path in workspace.root.iterdir()} <= {"packages", "stopping"}
        return ending

    return make


def given_up(stage):
    assert stage.bodies("report") == []
    return [msgspec.json.decode(body, type=GiveUp) for body in stage.bodies("give-up")]


def test_a_job_that_is_anothers_is_left_alone(stage, attempt):
    assert attempt(LONG_MATCH, status=409) is Ending.DROPPED
    assert [route for route, _ in stage.heard] == ["claim"]


def test_a_review_is_worked_out_and_its_report_sent_again_after_a_503(stage, attempt):
    replay = played(replace(load_ruleset(), max_turns=1), "ab")
    stage.answers["report"] = [(503, b""), (204, b"")]
    assert attempt(ReviewSpec(replay_to_dict(replay), **TERMS)) is Ending.REPORTED
    first, second = stage.bodies("report")
    chances = msgspec.json.decode(second, type=Report).chances
    assert (first, read_chances(chances, replay), stage.bodies("give-up")) == (second, chances, [])


def test_a_lost_lease_drops_the_work(stage, attempt):
    stage.answers["heartbeat"] = [(204, b""), (409, b"")]
    assert attempt(LONG_MATCH) is Ending.DROPPED
    assert (given_up(stage), len(stage.bodies("heartbeat"))) == ([], 2)


def test_a_heartbeat_that_gets_no_answer_does_not_hold_up_the_next(stage, attempt):
    followed, waits = threading.Event(), []

    def hang_once():
        if len(stage.bodies("heartbeat")) == 1:
            waits.append(followed.wait(40))
        followed.set()

    stage.on_heartbeat, stage.answers["heartbeat"] = hang_once, [(409, b"")]
    attempt(LONG_MATCH)
    assert wait_until(lambda: waits) == [True]


@pytest.mark.parametrize(("order", "status"), [(LONG_MATCH, 401), ({"type": "of a later release"}, 200)])
def test_a_worker_that_can_do_no_job_has_failed(attempt, order, status):
    assert attempt(order, status) is Ending.FAILED


def test_a_stopping_worker_hands_the_job_back(stage, attempt, workspace):
    stage.on_heartbeat = workspace.stop
    assert attempt(LONG_MATCH) is Ending.DROPPED
    assert [message.stopping for message in given_up(stage)] == [True]


@pytest.mark.parametrize(("length", "complaint"), [(None, "damaged"), (100, "zip")], ids=["other", "cut"])
def test_a_damaged_download_gives_up_and_is_not_cached(
    stage, attempt, workspace, tmp_path, length, complaint
):
    (tmp_path / "bot.py").write_bytes(BOT)
    digest = pack(tmp_path / "bot.py", tmp_path / "bot.zip", Limits()).digest
    stage.answers["packages"] = [(200, (tmp_path / "bot.zip").read_bytes()[:length])]
    order = match(PackagedEntrant(digest if length else "0" * 64), HouseEntrant("random"))
    assert attempt(order) is Ending.FAILED
    (message,) = given_up(stage)
    assert (complaint in message.reason, message.stopping) == (True, False)
    assert list((workspace.root / "packages").iterdir()) == []
