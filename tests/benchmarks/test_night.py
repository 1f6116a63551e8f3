"""A small deadline night passes its checks, and each check fails when the night goes wrong."""

import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from benchmarks.night.__main__ import main
from benchmarks.night.checks import (
    CHECKS,
    check_entries,
    check_leases,
    check_matches,
    check_responses,
    check_waits,
)
from benchmarks.night.evidence import SMALL, Evidence, Job, Upload
from benchmarks.night.waits import measure_waits

DEADLINE = 1000


def make_night(*builds):
    """Each build takes 8 s, and is (owner, uploaded, started, works). Builds get 8/15 of the one slot."""
    uploads, jobs = [], []
    for number, (owner, at, started, works) in enumerate(builds, 1):
        uploads.append(Upload(owner, number, works, at, at, at))
        category, finished = ("build", started + 8) if started else ("superseded_build", None)
        jobs.append(
            Job(number, category, owner, number, False, bool(started), 0, at, started, finished, 8, 0)
        )
    return Evidence(replace(SMALL, slots=1), 0, DEADLINE, 2000, [], [], uploads, {}, jobs, [])


def test_the_fair_wait_is_the_time_that_an_equal_share_needs_for_one_build():
    waits = measure_waits(make_night(("ann", 10, 500, True), ("bob", 10, 20, True)), "build")
    # Ann has half of the share for 10 s, and then all of it. Bob would have gone on sharing with her.
    assert [(wait.owner, wait.seconds) for wait in waits] == [("ann", 490), ("bob", 10)]
    assert [wait.sharing_seconds for wait in waits] == pytest.approx([20, 30])
    assert waits[0].ratio == pytest.approx(490 / (20 + 18))


@pytest.mark.parametrize(
    ("newer", "expected"),
    [
        pytest.param((950, 960, True), [60], id="the newer upload takes over the wait"),
        pytest.param((950, 960, False), [60, 1032], id="the wait begins again if the newer upload fails"),
        pytest.param((1010, 1020, True), [120, 972], id="a late upload does not replace one in time"),
    ],
)
def test_an_owner_waits_while_they_need_a_queued_build(newer, expected):
    waits = measure_waits(make_night(("ann", 900, None, True), ("ann", *newer)), "build")
    assert [wait.seconds for wait in waits] == expected


@pytest.mark.parametrize(("newcomers_first", "is_fair"), [(False, True), (True, False)])
def test_a_busy_queue_is_fair_in_order_of_arrival_but_not_if_newcomers_go_first(newcomers_first, is_fair):
    arrivals = [1] * 5 + [15 * turn for turn in range(1, 50)]
    order = [4, *range(5, 54), *range(4)] if newcomers_first else list(range(54))
    night = make_night(*((f"s{n}", at, 2 + 15 * order.index(n), True) for n, at in enumerate(arrivals)))
    assert all(wait.ratio <= 2 for wait in measure_waits(night, "build")) == is_fair


def answer_with_503(night):
    night.requests[-1].problem = "status 503"


def log_an_error(night):
    night.logged_errors.append("ERROR django.request: Internal Server Error: /api/v1/worker/claim/")


def lose_a_lease(night):
    night.jobs[0].lost_attempts = 1


def drop_an_entry(night):
    night.entries.popitem()


def count_a_late_upload(night):
    late = next(upload for upload in night.uploads if upload.received_at > night.deadline)
    night.entries[late.student] = late.version


def count_a_broken_upload(night):
    broken = next(upload for upload in night.uploads if not upload.works)
    night.entries[broken.student] = broken.version


def misdate_a_receipt(night):
    night.uploads[0].received_at = night.uploads[0].sent_at - 1


def stop_the_ladder(night):
    night.ended_at += 3600


def starve_a_student(night):
    for job in night.jobs:
        if job.owner == "student-2":
            job.started_at = job.finished_at = None
    night.ended_at += 3600


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    path = tmp_path_factory.mktemp("night") / "evidence.json"
    command = [sys.executable, "-m", "benchmarks.night", "--small", "--keep", path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(": met\n") == len(CHECKS)
    return path.read_bytes()


@pytest.mark.slow
def test_a_small_night_passes_and_each_check_detects_its_faults(played, tmp_path):
    """This is one test, so that parallel test processes do not each play a night."""
    faults = {
        check_responses: [answer_with_503, log_an_error],
        check_leases: [lose_a_lease],
        check_entries: [drop_an_entry, count_a_late_upload, count_a_broken_upload, misdate_a_receipt],
        check_matches: [stop_the_ladder],
        check_waits: [starve_a_student],
    }
    for check in CHECKS.values():
        for falsify in faults[check]:
            night = msgspec.json.decode(played, type=Evidence)
            falsify(night)
            assert check(night).failures, falsify.__name__
            (path := tmp_path / "falsified.json").write_bytes(msgspec.json.encode(night))
            assert main(["--check", str(path)]) == 1
