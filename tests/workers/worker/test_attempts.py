"""One attempt at a job, with a real referee process."""

import threading
from dataclasses import replace

import msgspec
import psutil
import pytest

from hotel_contracts.jobs import (
    BuildSpec,
    GiveUp,
    HouseEntrant,
    MatchSpec,
    PackagedEntrant,
    Report,
    ReviewSpec,
)
from hotel_contracts.limits import Limits
from hotel_contracts.packages import open_package, pack
from hotel_engine import load_ruleset, replay_to_dict, ruleset_to_dict
from hotel_viewer.chances import read_chances
from hotel_workers.worker.attempts import Outcome, run_attempt
from hotel_workers.worker.platform_client import PlatformConfig
from tests.contracts.packages.uploads import BOT
from tests.example_bot import EAGER
from tests.platform.waiting import wait_until
from tests.viewer.games import SEED, play_game

LEASE = {"attempt": 1, "lease_seconds": 0.4, "limits": Limits()}


def match(*entrants, deals=1):
    return MatchSpec(ruleset_to_dict(load_ruleset()), [SEED] * deals, list(entrants), **LEASE)


LONG_MATCH = match(HouseEntrant("search"), HouseEntrant("search"), deals=1000)


@pytest.fixture
def attempt(platform, workspace):
    """However it ends, an attempt leaves no process and no scratch space."""

    def make(spec, status=200):
        platform.responses["claim"] = [(status, msgspec.json.encode(spec))]
        before = set(psutil.Process().children())
        outcome = run_attempt(7, PlatformConfig(platform.url, "token", "w"), workspace, [])
        assert set(psutil.Process().children()) <= before
        assert {path.name for path in workspace.root.iterdir()} <= {"packages", "stopping"}
        return outcome

    return make


def get_give_ups(platform):
    assert platform.bodies("report") == []
    return [msgspec.json.decode(body, type=GiveUp) for body in platform.bodies("give-up")]


def test_a_job_that_another_worker_has_is_left_alone(platform, attempt):
    assert attempt(LONG_MATCH, status=409) is Outcome.DROPPED
    assert [route for route, _ in platform.requests] == ["claim"]


def test_a_review_is_computed_and_its_report_sent_again_after_a_503(platform, attempt):
    replay = play_game(replace(load_ruleset(), max_turns=1), "ab")
    platform.responses["report"] = [(503, b""), (204, b"")]
    assert attempt(ReviewSpec(replay_to_dict(replay), **LEASE)) is Outcome.REPORTED
    first, second = platform.bodies("report")
    chances = msgspec.json.decode(second, type=Report).chances
    assert (first, read_chances(chances, replay), platform.bodies("give-up")) == (second, chances, [])


def test_a_lost_lease_drops_the_work(platform, attempt):
    platform.responses["heartbeat"] = [(204, b""), (409, b"")]
    assert attempt(LONG_MATCH) is Outcome.DROPPED
    assert (get_give_ups(platform), len(platform.bodies("heartbeat"))) == ([], 2)


def test_a_heartbeat_that_gets_no_answer_does_not_hold_up_the_next(platform, attempt):
    followed, waits = threading.Event(), []

    def hang_once():
        if len(platform.bodies("heartbeat")) == 1:
            waits.append(followed.wait(40))
        followed.set()

    platform.on_heartbeat, platform.responses["heartbeat"] = hang_once, [(409, b"")]
    attempt(LONG_MATCH)
    assert wait_until(lambda: waits) == [True]


@pytest.mark.parametrize(("spec", "status"), [(LONG_MATCH, 401), ({"type": "of a later release"}, 200)])
def test_a_worker_that_can_do_no_job_has_failed(attempt, spec, status):
    assert attempt(spec, status) is Outcome.FAILED


def test_a_stopping_worker_hands_the_job_back(platform, attempt, workspace):
    platform.on_heartbeat = workspace.stop
    assert attempt(LONG_MATCH) is Outcome.DROPPED
    assert [message.stopping for message in get_give_ups(platform)] == [True]


@pytest.mark.parametrize(("length", "complaint"), [(None, "damaged"), (100, "zip")], ids=["other", "cut"])
def test_a_damaged_download_gives_up_and_is_not_cached(
    platform, attempt, workspace, tmp_path, length, complaint
):
    (tmp_path / "bot.py").write_bytes(BOT)
    digest = pack(tmp_path / "bot.py", tmp_path / "bot.zip", Limits()).digest
    platform.responses["packages"] = [(200, (tmp_path / "bot.zip").read_bytes()[:length])]
    spec = match(PackagedEntrant(digest if length else "0" * 64), HouseEntrant("random"))
    assert attempt(spec) is Outcome.FAILED
    (message,) = get_give_ups(platform)
    assert (complaint in message.reason, message.stopping) == (True, False)
    assert list((workspace.root / "packages").iterdir()) == []


def test_what_a_build_makes_is_uploaded_before_the_report_that_names_it(attempt, platform, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "bot.py").write_text(EAGER)
    (source / "bot.toml").write_text('build = "echo 1 > made.txt"\n')
    package = pack(source, tmp_path / "package.zip", Limits())
    platform.responses["packages"] = [(200, package.path.read_bytes())]
    attempt(BuildSpec(package.digest, **LEASE))
    assert [route for route, _ in platform.requests if route in ("program", "report")] == [
        "program",
        "report",
    ]
    (tmp_path / "program.zip").write_bytes(platform.bodies("program")[0])
    report = msgspec.json.decode(platform.bodies("report")[0], type=Report)
    assert open_package(tmp_path / "program.zip", Limits()).digest == report.program != package.digest
