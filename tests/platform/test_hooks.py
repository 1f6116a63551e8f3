from pathlib import Path

import pytest
from django.apps import apps
from django.template import Context, Template

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform import hooks
from hotel_platform.hooks import BuildOutcome
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES
from hotel_platform.ladders.models import Place


@pytest.fixture
def finished_builds(monkeypatch):
    """Each call of `on_build_finished`, as the version, the status that it had, and the outcome."""
    calls, hook = [], hooks.Hook()
    hook.register(lambda version, outcome: calls.append((version, version.status, outcome)))
    monkeypatch.setattr(hooks, "on_build_finished", hook)
    return calls


def test_receivers_are_called_in_the_order_of_registration():
    hook = hooks.Hook()
    hook.register(str.upper)
    hook.register(len)
    assert hook.call("ab") == ["AB", 2]


def test_a_successful_build_reports_its_own_version_even_if_a_newer_one_plays(arena, finished_builds):
    first = arena.upload(mark="1")
    second = arena.ready(mark="2")
    arena.worker.run(first.job_id)
    assert finished_builds == [(second, "ready", BuildOutcome.READY), (first, "ready", BuildOutcome.READY)]


def test_a_failed_build_reports_the_broken_version_and_not_the_previous_one(arena, finished_builds):
    good, broken = arena.ready(mark="1"), arena.upload(mark="2")
    arena.worker.run(broken.job_id, faults=[FaultReport(0, 0, FaultKind.NO_START, "")])
    assert finished_builds == [(good, "ready", BuildOutcome.READY), (broken, "failed", BuildOutcome.FAILED)]


def test_an_abandoned_build_is_reported_once_after_its_last_attempt(arena, finished_builds):
    version = arena.upload()
    arena.worker.fail(version.job_id, MAX_FAILURES - 1)
    assert finished_builds == []
    arena.worker.fail(version.job_id)
    assert finished_builds == [(version, "failed", BuildOutcome.ABANDONED)]


def test_uploading_a_ready_version_again_finishes_no_build(arena, finished_builds):
    version = arena.ready()
    assert arena.upload() == version
    assert len(finished_builds) == 1


def test_an_earlier_version_that_is_uploaded_again_plays_from_the_next_tick(arena):
    first = arena.ready(mark="1")
    arena.ready(mark="2")
    arena.play_ladder()
    arena.upload(mark="1")
    assert Place.objects.get(bot=first.bot).is_active
    arena.play_ladder()
    assert [entry.version for entry in arena.season.entries.filter(version__bot=first.bot)] == [first]


def test_an_unknown_slot_name_is_an_error():
    with pytest.raises(ValueError, match="'fotter' is not a valid Slot"):
        Template('{% slot "fotter" %}').render(Context())


def test_the_registered_slot_templates_are_exactly_those_that_exist():
    folders = [Path(app.path, "templates") for app in apps.get_app_configs()]
    existing = [path.relative_to(each).as_posix() for each in folders for path in each.glob("*/slots/*.html")]
    assert sorted(existing) == sorted(name for names in hooks.slot_templates.values() for name in names)
