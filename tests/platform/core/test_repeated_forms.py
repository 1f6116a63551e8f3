import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from knox.models import AuthToken

from hotel_platform.accounts import views as account_views
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.services import users
from hotel_platform.bots.models import Upload
from hotel_platform.core.models import FormSubmission
from hotel_platform.core.periodic import delete_old_form_submissions
from hotel_platform.matches.models import Match
from hotel_platform.teams.models import Team
from tests.platform.arena import make_bot_file
from tests.platform.page_forms import copy_browser, find_form

PASSWORD = "a long night at the Royal"
TOKENS = "/accounts/tokens/"


def open_form(arena, user, path):
    browser = copy_browser(arena.browser(user))
    return browser, find_form(browser.get(path))


def age_submissions(**age):
    FormSubmission.objects.update(started_at=F("started_at") - timedelta(**age))


def get_new_token(response):
    return re.search(r'id="new-token">(\w+)', response.text)[1]


@pytest.mark.parametrize("has_first_cookies", [False, True])
@pytest.mark.parametrize("path", ["/accounts/signup/", "/accounts/login/"])
def test_the_second_click_on_a_form_that_logs_in_is_logged_in(arena, path, has_first_cookies):
    if "login" in path:
        users.sign_up("dora", PASSWORD)
    browser, form = open_form(arena, None, path)
    second = browser if has_first_cookies else copy_browser(browser)
    responses = [form.send(each, username="dora", password=PASSWORD) for each in (browser, second)]
    assert [response.status_code for response in responses] == [302, 302]
    page = second.get(responses[1]["Location"])
    assert page.wsgi_request.user == User.objects.get(username="dora")
    assert ("Welcome, dora" in page.text) == ("signup" in path)
    assert find_form(second.get(TOKENS)).send(second).status_code == 200


def test_the_second_click_keeps_the_session_that_a_new_password_replaced(arena):
    users.sign_up("dora", PASSWORD)
    browser, form = open_form(arena, "dora", "/accounts/password/")
    twin = copy_browser(browser)
    for each in (browser, twin):
        assert form.send(each, current=PASSWORD, password=f"not {PASSWORD}")["Location"] == "/accounts/"
    assert "Your password is changed" in twin.get("/accounts/").text


def test_reloading_shows_the_same_token_which_is_not_stored_and_a_fresh_form_makes_another(arena):
    browser, form = open_form(arena, "ann", TOKENS)
    first, reloaded = form.send(browser), form.send(browser)
    assert get_new_token(first) == get_new_token(reloaded)
    assert "no-store" in reloaded["Cache-Control"]
    stored = repr([(row.pk, row.request_digest, bytes(row.response)) for row in FormSubmission.objects.all()])
    assert get_new_token(first) not in stored
    assert dict(form.values)["form_id"] not in stored
    assert AuthToken.objects.count() == 1
    assert get_new_token(find_form(reloaded).send(browser)) != get_new_token(first)


def test_a_response_is_not_repeated_after_logging_out_or_to_another_browser(arena):
    browser, form = open_form(arena, "ann", TOKENS)
    form.send(browser)
    find_form(browser.get(TOKENS), "/accounts/logout/").send(browser)
    assert form.send(browser)["Location"].startswith("/accounts/login/")

    browser, form = open_form(arena, None, "/accounts/signup/")
    form.send(browser, username="dora", password=PASSWORD)
    stranger = Client(enforce_csrf_checks=True)
    assert form.send(stranger, username="dora", password=PASSWORD).status_code == 403
    assert "hotel_session" not in stranger.cookies


def test_other_values_are_a_new_request_even_if_they_were_sent_before_the_last(arena):
    browser, form = open_form(arena, "organiser", "/organise/invitations/")
    for count in (1, 1, 10, 10, 1):
        form.send(browser, count=count)
    assert Invitation.objects.filter(created_by__username="organiser").count() == 12


def test_an_upload_is_a_repeat_only_if_its_file_is_the_same(arena):
    browser, form = open_form(arena, "ann", "/bots/upload/")
    for mark in "aab":
        assert form.send(browser, name="eager", package=make_bot_file(mark)).status_code == 302
    assert [upload.version.number for upload in Upload.objects.order_by("pk")] == [1, 2]


def test_a_post_without_a_form_id_is_done_each_time_and_stores_nothing(arena):
    browser, form = open_form(arena, "ann", TOKENS)
    form.values = [pair for pair in form.values if pair[0] != "form_id"]
    assert get_new_token(form.send(browser)) != get_new_token(form.send(browser))
    assert not FormSubmission.objects.exists()


def test_a_refused_form_can_be_sent_again_once_the_cause_has_ended(arena):
    user = arena.user("owls")
    browser, form = open_form(arena, "ann", "/teams/")
    assert "already called" in form.send(browser, name="Owls").text
    users.delete_account(user)
    assert form.send(browser, name="Owls")["Location"] == Team.objects.get().get_absolute_url()


def test_a_late_repeat_says_that_it_did_nothing_and_is_forgotten_after_a_day(arena):
    browser, form = open_form(arena, "ann", "/teams/")
    form.send(browser, name="Owls")
    age_submissions(hours=23)
    delete_old_form_submissions()
    assert "it was not done again" in browser.get(form.send(browser, name="Owls")["Location"]).text
    age_submissions(hours=2)
    delete_old_form_submissions()
    assert not FormSubmission.objects.exists()


def test_a_form_costs_two_writes_and_its_repeat_none(arena):
    browser, form = open_form(arena, "ann", TOKENS)
    with CaptureQueriesContext(connection) as queries:
        form.send(browser)
        counted = [query["sql"] for query in queries]
    assert sum("formsubmission" in sql and not sql.startswith("SELECT") for sql in counted) == 2
    with CaptureQueriesContext(connection) as queries:
        form.send(browser)
        assert [query["sql"].split()[0] for query in queries] == ["SELECT"]


def send_in_thread(form, browser, **typed):
    try:
        return form.send(browser, **typed)
    finally:
        connection.close()


def test_simultaneous_clicks_make_one_challenge(committed_arena):
    arena = committed_arena
    typed = {"version": arena.ready().pk, "opponent": arena.house("random")[0].pk, "ladder": "main"}
    browser, form = open_form(arena, "ann", "/challenges/")
    barrier = threading.Barrier(4)

    def click(twin):
        barrier.wait()
        return send_in_thread(form, twin, **typed)

    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(click, [copy_browser(browser) for _ in range(4)]))
    assert {response["Location"] for response in responses} == {Match.objects.get().get_absolute_url()}


def test_a_repeat_does_not_wait_long_for_a_slow_request_and_takes_over_from_a_dead_one(
    committed_arena, monkeypatch
):
    browser, form = open_form(committed_arena, "ann", TOKENS)
    started, may_finish, create = threading.Event(), threading.Event(), users.create_api_token

    def create_slowly(user):
        started.set()
        assert may_finish.wait(60)
        return create(user)

    monkeypatch.setattr(account_views.users, "create_api_token", create_slowly)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(send_in_thread, form, copy_browser(browser))
        assert started.wait(60)
        started_at = FormSubmission.objects.get().started_at
        age_submissions(seconds=4.8)
        began, busy = time.monotonic(), form.send(browser)
        waited = time.monotonic() - began
        FormSubmission.objects.update(started_at=started_at)
        may_finish.set()
        assert get_new_token(first.result()) == get_new_token(form.send(browser))
    assert (busy.status_code, "still working on it" in busy.text, waited < 4) == (429, True, True)

    FormSubmission.objects.update(response=None)
    age_submissions(minutes=3)
    assert get_new_token(form.send(browser)) != get_new_token(first.result())
