"""An arena with HOTEL_REQUIRE_LOG_IN."""

import pytest
from django.test import Client
from django.urls import get_resolver

from hotel_platform.accounts import conf
from hotel_platform.accounts.middleware import is_open_to_visitors
from hotel_platform.accounts.services.passwords import issue_password_link
from tests.platform.accounts.helpers import PASSWORD, can_log_in
from tests.platform.trust.client import every_route

OPEN = (
    *("accounts/login/", "accounts/logout/", "accounts/signup/", "accounts/forgotten/", "accounts/sign-in/"),
    *("key/", "join/", "api/v1/logins/", "api/v1/worker/", "kit/", "healthz", "livez", "readyz", "metrics"),
    *("branding/", "privacy/", "notifications/stop/", "api/v1/notifications/stop/"),
)


@pytest.fixture(autouse=True)
def closed(monkeypatch):
    monkeypatch.setattr(conf, "REQUIRE_LOG_IN", True)


def test_only_these_routes_are_open():
    routes = [route for route, view in every_route(get_resolver().url_patterns) if is_open_to_visitors(view)]
    assert [route for route in routes if not (route.startswith(OPEN) or route.endswith("key>.ics"))] == []
    assert [start for start in OPEN if not any(route.startswith(start) for route in routes)] == []


def test_a_visitor_is_sent_to_log_in_and_a_script_is_asked_for_a_token(arena, client):
    for path in ("/", "/ladders/main/", "/guide/", "/api/docs/"):
        assert client.get(path).url == f"/accounts/login/?next={path}"
    assert arena.browser("ann").get("/ladders/main/").status_code == 200
    callers = [client, Client(headers={"Authorization": "Token 0"}), arena.api("ann"), arena.browser("ann")]
    assert [each.get("/api/v1/ladders/").status_code for each in callers] == [401, 401, 200, 200]
    assert client.get("/api/v1/schema/").status_code == 401


def test_workers_probes_pip_and_the_ways_in_still_work(arena, client):
    assert arena.ready().is_ready
    for path in ("/livez", "/kit/", "/kit/requirements.txt", "/static/core/base.css", "/accounts/signup/"):
        assert client.get(path).status_code == 200, path
    client.post(issue_password_link(arena.user("ann")), {"password": PASSWORD})
    assert can_log_in("ann", PASSWORD)
