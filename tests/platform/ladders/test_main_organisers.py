"""Who runs `main`, and so reads every author's source."""

import io

import pytest
from django.core.management import call_command

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import set_organiser
from hotel_platform.arena.services.setup import bootstrap
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.services.ladders import ensure_main_ladder
from tests.platform.ladders.helpers import call_api


@pytest.fixture
def operator(db):
    return User.objects.create_superuser("operator")


def issue_token(name):
    call_command("token", name, organiser=True, stdout=io.StringIO())


def runs_main(name):
    return ensure_main_ladder().is_run_by(User.objects.get(username=name))


def test_on_a_new_arena_only_the_server_gives_an_organiser_main(operator):
    issue_token("early")
    bootstrap()
    issue_token("late")
    set_organiser(User.objects.create_user("appointed"), True, by=operator)
    bootstrap()
    assert [runs_main(name) for name in ("operator", "early", "late", "appointed")] == [
        True,
        True,
        True,
        False,
    ]
    issue_token("appointed")
    assert runs_main("appointed")
    for is_organiser in (False, True):
        set_organiser(User.objects.get(username="late"), is_organiser, by=operator)
    assert not runs_main("late")


@pytest.mark.parametrize("is_run_by_all", [True, False])
def test_an_older_arena_keeps_what_its_operator_chose(operator, is_run_by_all):
    bootstrap()
    Ladder.objects.update(run_by_all_organisers=is_run_by_all, takes_server_organisers=False)
    bootstrap()
    issue_token("scripted")
    set_organiser(User.objects.create_user("appointed"), True, by=operator)
    assert runs_main("scripted") == runs_main("appointed") == is_run_by_all


def test_an_organisers_own_events_reach_no_source_without_its_authors_act(arena):
    Ladder.objects.update(run_by_all_organisers=False)
    version = arena.ready("ann")
    call_api(arena, "organiser", "post", "ladders", slug="mine", is_private=True, invited=["ann"])
    call_api(arena, "organiser", "post", "ladders/mine/seasons", step="freeze")
    extended = call_api(
        arena, "organiser", "post", "ladders/mine/extensions", user="ann", deadline="2090-01-01T00:00Z"
    )
    assert extended.status_code == 201
    assert call_api(arena, "organiser", "patch", "ladders/mine", enters_authors=True).status_code == 403
    assert call_api(arena, "organiser", "get", f"versions/{version.pk}/package").status_code == 404
