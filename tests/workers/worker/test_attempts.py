"""One attempt at a job, with a real referee process."""

import threading
from dataclasses import replace
from itertools import groupby

import msgspec
import psutil
import pytest

from hotel_contracts.jobs import (
    BuildSpec,
    ClaimNext,
    GiveUp,
    HouseEntrant,
    MatchSpec,
    PackagedEntrant,
    Report,
    ReviewSpec,
)
from hotel_contracts.libraries.offers import Library
from hotel_contracts.limits import Limits
from hotel_contracts.packages import open_package, pack
from hotel_engine import load_ruleset, replay_to_dict, ruleset_to_dict
from hotel_viewer.chances import read_chances
from hotel_workers.libraries.installer import remove_libraries
from hotel_workers.runtimes.library_sets import Inventory, get_abi, get_current_link
from hotel_workers.worker import pauses
from hotel_workers.worker.attempts import Outcome, Runner
from hotel_workers.worker.platform_client import PlatformClient, PlatformConfig
from tests.contracts.packages.uploads import BOT
from tests.example_bot import EAGER
from tests.platform.waiting import wait_until
from tests.viewer.games import SEED, play_game
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, write_files

LEASE = {"attempt": 1, "lease_seconds": 0.4, "limits": Limits()}


def match(*entrants, deals=1):
    return MatchSpec(ruleset_to_dict(load_ruleset()), [SEED] * deals, list(entrants), **LEASE)


LONG_MATCH = match(HouseEntrant("search"), HouseEntrant("search"), deals=1000)


@pytest.fixture
def attempt(platform, workspace):
    """However it ends, an attempt leaves no process and no scratch space."""

    def make(spec, status=200, then=()):
        bodies = [
            msgspec.json.encode({"job": job, "spec": each}) for job, each in enumerate([spec, *then], 7)
        ]
        platform.responses["claim"] = [*((status, body) for body in bodies), (204, b"")]
        before = set(psutil.Process().children())
        outcome = Runner(PlatformConfig(platform.url, "token", "w"), ["python"], workspace, []).run_next()
        assert set(psutil.Process().children()) <= before
        assert {path.name for path in workspace.root.iterdir()} <= {"packages", "stopping"}
        return outcome

    return make


def get_give_ups(platform):
    assert platform.bodies("report") == []
    return [msgspec.json.decode(body, type=GiveUp) for body in platform.bodies("give-up")]


def test_a_slot_is_idle_if_no_job_is_waiting(platform, attempt):
    assert attempt(LONG_MATCH, status=204) is Outcome.IDLE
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


SLOW_BOT = """\
import threading, time
from hotel_bot import Bot, run

def spin():
    while True:
        pass

class Slow(Bot):
    def decide(self, state):
        if not hasattr(Slow, "has_slept"):
            Slow.has_slept = True
            time.sleep(0.5)
            threading.Thread(target=spin, daemon=True).start()
        return state.legal_actions()[0]

run(Slow)
"""


def test_a_long_match_lends_its_slot_and_its_bots_pay_only_for_their_own_time(
    attempt, platform, tmp_path, monkeypatch
):
    monkeypatch.setattr(pauses, "PAUSE_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(pauses, "SLOW_SITTING_SECONDS", 0)
    (tmp_path / "bot.py").write_text(SLOW_BOT)
    package = pack(tmp_path / "bot.py", tmp_path / "bot.zip", Limits())
    platform.responses["packages"] = [(200, package.path.read_bytes())]
    rules = replace(load_ruleset(), max_turns=6)
    entrants = [HouseEntrant("random"), PackagedEntrant(package.digest)]
    spec = MatchSpec(ruleset_to_dict(rules), [SEED] * 2, entrants, **LEASE)
    running_bots = []

    def list_running_bots():
        if len(platform.bodies("claim")) == 2 and not platform.bodies("report"):
            bots = [each for each in psutil.Process().children(recursive=True) if each.name() == "bwrap"]
            family = [process for bot in bots for process in bot.children(recursive=True)]
            running_bots.append((bool(family), any(each.status() == "running" for each in family)))

    platform.on_heartbeat = list_running_bots
    review = ReviewSpec(replay_to_dict(play_game(replace(rules, max_turns=1), "ab")), **LEASE)
    assert attempt(spec, then=[review]) is Outcome.REPORTED
    claims = [msgspec.json.decode(body, type=ClaimNext) for body in platform.bodies("claim")]
    pause_kinds = [kind for kind, _ in groupby((claim.paused, claim.builds_only) for claim in claims)]
    assert pause_kinds == [(None, False), (7, True), (7, False), (7, True)]
    assert running_bots[0] == (True, False)
    inner, outer = (msgspec.json.decode(body, type=Report) for body in platform.bodies("report"))
    assert inner.chances
    assert [game.faults for game in outer.games] == [[]] * 4
    assert outer.seconds[1] > 10 * outer.seconds[0] > 0


def test_a_job_keeps_the_libraries_that_it_was_claimed_with(platform, attempt, tmp_path, monkeypatch):
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    inventory = Inventory((Library("odds", "1.0", ("odds",)),), get_abi(), ())
    files = {"inventory.json": msgspec.json.encode(inventory), "packages/odds.py": ""}
    get_current_link().symlink_to(write_files(get_current_link().with_name("set-1"), files).name)
    bot = write_files(tmp_path / "bot", {"bot.py": "import odds\n" + EAGER})
    package = pack(bot, tmp_path / "bot.zip", Limits())

    def remove_them_and_download(client, job, attempt, digest, destination):
        remove_libraries()
        destination.write_bytes(package.path.read_bytes())

    monkeypatch.setattr(PlatformClient, "download", remove_them_and_download)
    spec = BuildSpec(package.digest, **LEASE | {"limits": GENEROUS_LIMITS})
    assert attempt(spec) is Outcome.REPORTED
    report = msgspec.json.decode(platform.bodies("report")[0], type=Report)
    assert (report.trial.faults, report.libraries) == ([], {"odds": "1.0"})
    attempt(spec, status=204)
    claims = [msgspec.json.decode(body, type=ClaimNext).runtimes for body in platform.bodies("claim")]
    assert claims == [["python", "py:odds"], ["python"]]
