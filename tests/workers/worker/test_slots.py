import shutil
from itertools import chain
from types import SimpleNamespace

import pytest

from hotel_workers.worker.attempts import Outcome
from hotel_workers.worker.slots import Slot


@pytest.fixture
def cached(workspace):
    with workspace.scratch() as folder:
        workspace.fetch("abc", folder / "bot.zip", lambda path: path.write_bytes(b"PK"))
    return workspace.root / "packages" / "abc"


def measure_backoffs(workspace, *outcomes):
    """Return the seconds for which a slot waits after each outcome."""
    slept, waits = [], []
    remaining = chain(outcomes, [Outcome.IDLE])

    def attempt():
        waits.append(sum(slept) - sum(waits))
        return next(remaining)

    Slot(attempt, workspace, slept.append).run()
    return waits[1:]


def claim_nothing(events):
    return lambda: events.append("claim") or Outcome.IDLE


def test_each_failure_in_a_row_doubles_the_backoff_up_to_five_minutes(workspace):
    assert measure_backoffs(workspace, *[Outcome.FAILED] * 8) == [5, 10, 20, 40, 80, 160, 300, 300]


def test_only_a_result_resets_the_backoff(workspace):
    outcomes = Outcome.FAILED, Outcome.DROPPED, Outcome.FAILED, Outcome.REPORTED, Outcome.FAILED
    assert measure_backoffs(workspace, *outcomes) == [5, 0, 10, 0, 5]


def test_a_failure_empties_the_cache(workspace, cached):
    measure_backoffs(workspace, Outcome.REPORTED)
    assert cached.exists()
    measure_backoffs(workspace, Outcome.FAILED)
    assert not cached.exists()


def test_a_stop_ends_the_backoff(workspace):
    slept = []
    Slot(lambda: Outcome.FAILED, workspace, lambda seconds: slept.append(workspace.stop())).run()
    assert len(slept) == 1


def test_no_job_is_claimed_until_the_disk_has_room(workspace, monkeypatch, caplog):
    events = []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=len(events) * 6 << 20))
    Slot(claim_nothing(events), workspace, lambda _: events.append("wait")).run()
    assert events == ["wait", "wait", "wait", "claim"]
    assert caplog.text.count("less than 16 MiB free. See HOTEL_SCRATCH.") == 1


def test_a_disk_that_the_cache_has_filled_is_cleared_at_once(workspace, cached, monkeypatch):
    events = []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=(not cached.exists()) << 30))
    Slot(claim_nothing(events), workspace, pytest.fail).run()
    assert events == ["claim"]


def test_a_worker_can_be_stopped_while_its_disk_is_full(workspace, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    claimed = []
    Slot(claim_nothing(claimed), workspace, lambda _: workspace.stop()).run()
    assert claimed == []
