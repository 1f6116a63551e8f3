"""An error page says what to do next, and has the link to do it."""

import re
from unittest.mock import Mock

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client


def get_links(response):
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return {label: address for address, label in re.findall(r'href="(.*?)">(.*?)</a>', main)}


def test_a_used_link_leads_to_the_log_in_page_or_to_the_account(arena, client):
    path = "/key/AAAA-AAAA-AAAA-AAAA-AAAA/"
    assert get_links(client.get(path)) == {"Home page": "/", "Log in": "/accounts/login/"}
    assert get_links(arena.browser("ann").get(path)) == {"Home page": "/", "Your account": "/accounts/"}


@pytest.mark.parametrize(
    ("referer", "is_offered"),
    [("http://testserver/teams/", True), ("http://elsewhere.test/", False), ("javascript:void(0)", False)],
)
def test_a_refused_form_leads_back_to_its_page_if_that_is_ours(arena, referer, is_offered):
    response = arena.browser("ann").post(
        "/teams/7/leave/", headers={"Host": "testserver", "Referer": referer}
    )
    assert (response.status_code, get_links(response).get("Go back")) == (
        404,
        referer if is_offered else None,
    )


@pytest.mark.parametrize("path", ["/accounts/logout/", "/teams/7/leave/"])
def test_opening_the_address_of_a_button_gives_a_page(arena, path):
    response = arena.browser("ann").get(path)
    assert (response.status_code, "POST" in response["Allow"]) == (405, True)
    assert "only answers a button, so nothing was done" in response.text
    assert int(response["Content-Length"]) == len(response.content)


def test_a_form_without_its_csrf_token_says_to_open_the_page_again(arena):
    response = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert (response.status_code, "The form has expired" in response.text) == (403, True)


@pytest.mark.parametrize(
    ("error", "status", "advice"),
    [(PermissionDenied, 403, "may not do this"), (KeyError, 500, "has logged why")],
)
def test_an_unhandled_error_gives_a_page_without_its_details(arena, monkeypatch, error, status, advice):
    monkeypatch.setattr("hotel_platform.ladders.views.get_season", Mock(side_effect=error("a secret")))
    response = Client(raise_request_exception=False).get("/ladders/main/")
    assert (response.status_code, advice in response.text, "a secret" in response.text) == (
        status,
        True,
        False,
    )
