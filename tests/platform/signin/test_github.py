"""Signing in with GitHub, for which a server on loopback stands in."""

import runpy
from urllib.parse import parse_qs, urlsplit

import pytest
from allauth.socialaccount.providers.github import views
from django.test import Client
from flask import Flask, request

from tests.platform.signin.driver import get_user, whoami
from tests.services.openid import serve

ADDRESSES = [
    {"email": "octo@home.test", "primary": True, "verified": True},
    {"email": "octo@example.edu", "primary": False, "verified": True},
    {"email": "octo@other.test", "primary": False, "verified": False},
]


def make_github():
    app = Flask(__name__)

    @app.post("/login/oauth/access_token")
    def token():
        # GitHub reports an error with the status 200, and answers as a form unless JSON is asked for.
        is_right = (request.form["client_secret"], request.form["code"]) == ("secret", "code")
        return "access_token=token&token_type=bearer" if is_right else "error=incorrect_client_credentials"

    @app.get("/api/v3/<path:route>")
    def api(route):
        assert request.headers["Authorization"] == "token token"
        return {"user": {"id": 7, "login": "Octo", "name": None, "email": None}, "user/emails": ADDRESSES}[
            route
        ]

    return app


@pytest.fixture
def sign_in(site, monkeypatch):
    def attempt():
        browser = Client()
        page = urlsplit(site.press(browser, action="/accounts/sign-in/github/").context["url"])
        query = {name: value for name, [value] in parse_qs(page.query).items()}
        assert (page.path, query["scope"]) == ("/login/oauth/authorize", "user:email")
        return browser.get(query["redirect_uri"], {"code": "code", "state": query["state"]})

    with serve(make_github()) as url:
        site.configure(HOTEL_GITHUB_URL=url, HOTEL_GITHUB_CLIENT_ID="id", HOTEL_GITHUB_CLIENT_SECRET="secret")
        # allauth reads GITHUB_URL when it is imported.
        fresh = runpy.run_path(views.__file__)["GitHubOAuth2Adapter"]
        for name in ("access_token_url", "authorize_url", "profile_url", "emails_url"):
            assert getattr(fresh, name).startswith(url)
            monkeypatch.setattr(views.GitHubOAuth2Adapter, name, getattr(fresh, name))
        yield attempt


def test_github_gives_its_username_and_any_verified_address_counts_for_a_roster(sign_in, course):
    course.enrol("name,email\nA,octo@example.edu\nB,octo@other.test")
    browser = sign_in().client
    assert (whoami(browser), get_user(browser).email) == ("Octo", "octo@home.test")
    assert [each["name"] for each in browser.get("/api/v1/roster-invitations/").json()["results"]] == ["A"]
    assert whoami(sign_in().client) == "Octo"


def test_an_allowed_domain_needs_a_verified_address_and_picks_it(site, sign_in):
    site.configure(HOTEL_SIGN_IN_DOMAINS="other.test")
    assert sign_in().status_code == 403
    site.configure(HOTEL_SIGN_IN_DOMAINS="example.edu")
    assert get_user(sign_in().client).email == "octo@example.edu"


def test_a_wrong_secret_points_to_githubs_settings(site, sign_in):
    site.configure(HOTEL_GITHUB_CLIENT_SECRET="wrong")
    assert "HOTEL_GITHUB_" in sign_in().text
