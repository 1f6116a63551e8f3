"""Which bot an upload goes to, and what its author is told."""

import pytest

from hotel_platform.bots.models import Bot, Upload
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import create_team
from tests.platform.page_forms import find_form


def upload(browser, name, mark, **more):
    return browser.post("/bots/upload/", {"name": name, "package": make_bot_file(mark), **more}, follow=True)


def send(arena, name, mark, **more):
    return arena.api("ann").post("/api/v1/bots/", {"name": name, "package": make_bot_file(mark), **more})


def get_current_number():
    return Bot.objects.get(name="eager").current.number


@pytest.fixture
def first(arena):
    first, *_ = [arena.ready(mark=mark) for mark in "123"]
    return first


@pytest.mark.parametrize("name", ["brand new", "other"])
def test_the_form_asks_before_an_old_file_under_another_name_replaces_the_newest(arena, first, name):
    arena.ready(name="other")
    browser = arena.browser("ann")
    page = upload(browser, name, "ann eager 1")
    assert "uploaded these files before, as eager v1" in page.text
    assert "Go back from v3 to eager v1" in page.text
    page = find_form(page).send(browser, name=name, same_as=first.pk + 1)
    assert (get_current_number(), Upload.objects.count()) == (3, 4)
    page = browser.get(find_form(page).send(browser, name=name, same_as=first.pk).url)
    assert "eager v1 replaces v3" in page.text
    assert get_current_number() == 1


def test_an_old_file_under_its_own_name_needs_no_question(arena, first):
    assert "eager v1 replaces v3" in upload(arena.browser("ann"), "EAGER", "ann eager 1").text
    assert get_current_number() == 1


def test_the_api_goes_back_at_once_and_says_so(arena, first):
    response = send(arena, "fresh", "ann eager 1")
    assert (response.status_code, response.json()["id"], get_current_number()) == (200, first.pk, 1)
    assert response.json()["notice"] == (
        "No bot called fresh was made or changed. eager v1 replaces v3 as that bot's newest upload."
    )
    assert send(arena, "eager", "ann eager 1").json()["notice"] == ""


def test_team_none_on_the_form_means_a_bot_of_ones_own_and_no_team_field_means_the_apis_rule(arena):
    create_team(arena, "Owls", "ann")
    browser, shared = arena.browser("ann"), send(arena, "shared", "1", team="Owls").json()["bot"]
    assert "for the team Owls" in send(arena, "Shared", "2").json()["notice"]
    assert "for the team Owls" in upload(browser, "shared", "3").text
    assert "for a bot of your own" in upload(browser, "SHARED", "experiment", team="").text
    assert Bot.objects.get(pk=shared).versions.count() == 3
    assert Bot.objects.get(owner__username="ann", team=None).versions.count() == 1
