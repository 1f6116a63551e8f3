"""Signing up, logging in and linking with an OpenID provider."""

import socket
from io import StringIO
from urllib.parse import parse_qs, urlsplit

import pytest
from allauth.socialaccount.models import SocialAccount
from django.core.management import call_command
from django.test import Client
from flask import Flask

from hotel_engine import HotelError
from hotel_platform.accounts.models import User
from hotel_platform.accounts.selectors import get_confirmed_addresses
from hotel_platform.accounts.services.invitations import create_invitations, create_operator_link
from hotel_platform.accounts.services.passwords import issue_password_link
from tests.platform.accounts.helpers import (
    NEW_PASSWORD,
    PASSWORD,
    can_log_in,
    enable_rate_limits,
    log_in_with_password,
)
from tests.platform.page_forms import find_form
from tests.platform.signin.driver import ADA, START, get_user, grow_stale, whoami
from tests.services.openid import OpenIdProvider, serve

BOB = {"email": "bob@example.edu", "email_verified": True, "name": "Bob Byte"}


def test_the_first_sign_in_makes_an_account_and_the_next_enters_it(site):
    user = get_user(site.sign_in())
    assert (user.username, user.has_usable_password(), user.first_name) == ("ada.l", False, "")
    assert get_confirmed_addresses([user.pk]) == {user.pk: "ada@example.edu"}
    again = site.attempt(claims=ADA | {"email": "king@example.edu"}, page="/accounts/login/?next=/teams/")
    assert (again.url, whoami(again.client)) == ("/teams/", "ada.l")
    assert SocialAccount.objects.get().extra_data == {"addresses": ["king@example.edu"], "nickname": ""}
    assert whoami(site.sign_in("namesake", BOB | {"name": "Ada Lin"})) == "ada.l2"


@pytest.mark.parametrize("target", ["https://elsewhere.test/", "//elsewhere.test/", "my-bots"])
def test_only_a_path_of_this_site_is_followed_afterwards(site, client, target):
    assert site.come_back(client, site.press(client, next=target)).url == "/bots/upload/"


def test_the_secret_goes_in_the_body_if_the_client_is_registered_so(site):
    site.configure(**site.provider.register("http://testserver", "client_secret_post"))
    assert whoami(site.sign_in()) == "ada.l"


@pytest.mark.parametrize(
    ("claims", "is_admitted"),
    [
        ({"email": "a@EXAMPLE.edu", "email_verified": True}, True),
        ({"email": "a@cs.uni.test", "email_verified": "true"}, True),
        ({"email": "a@example.edu", "xms_edov": True}, True),
        ({"email": "a@trusted.uni.test"}, True),
        ({"email": "a@trusted.uni.test", "email_verified": False}, False),
        ({"email": "a@example.edu", "email_verified": "false"}, False),
        ({"email": "a@example.edu"}, False),
        ({"email": "a@cs.example.edu", "email_verified": True}, False),
        ({"email": "a@myuni.test", "email_verified": True}, False),
        ({}, False),
    ],
)
def test_only_a_verified_address_in_an_allowed_domain_gets_in(site, claims, is_admitted):
    site.configure(
        HOTEL_SIGN_IN_DOMAINS="@Example.edu, *.uni.test", HOTEL_OIDC_TRUSTED_DOMAINS="trusted.uni.test"
    )
    response = site.attempt(claims=claims)
    assert (bool(whoami(response.client)), User.objects.exists()) == (is_admitted, is_admitted)
    assert is_admitted or "a verified address at example.edu or *.uni.test" in response.text


def test_allowed_domains_bind_old_users_and_leave_no_way_round_by_password(site, client):
    site.sign_in()
    site.configure(HOTEL_SIGN_IN_DOMAINS="other.test")
    assert site.attempt().status_code == 403
    assert client.post("/accounts/signup/", {"username": "eve", "password": PASSWORD}).status_code == 403


@pytest.mark.parametrize(
    ("mode", "admitted"),
    [
        ("open", ["plain", "old code", "code", "link", "roster"]),
        ("invitation", ["code", "link", "roster"]),
        ("closed", ["roster"]),
    ],
)
def test_each_mode_of_sign_up_holds_for_a_provider(site, course, mode, admitted):
    course.enrol("name,email\nR,roster@example.edu")
    [link] = create_invitations(1, organiser=False, by=course.arena.user("teacher"))
    site.configure(HOTEL_SIGN_UP=mode)
    ways = {"plain": "", "old code": "/join/AAAA-AAAA/", "code": f"/join/{course.room.code}/"}
    ways |= {"link": urlsplit(link).path, "roster": ""}
    entered = []
    for way, path in ways.items():
        subject = way.replace(" ", "")
        claims = {"email": f"{subject}@example.edu", "email_verified": True}
        if whoami(site.attempt(subject, claims, f"/accounts/login/?next={path}").client):
            entered.append(way)
    assert entered == admitted
    assert (Client().get(link).status_code == 409) == ("link" in admitted)


def test_an_address_never_enters_an_existing_account_but_its_owner_can_link(site, arena):
    owner = log_in_with_password(arena, "ann", email="ada@example.edu", email_is_confirmed=True)
    stranger = site.attempt()
    assert (stranger.url, whoami(stranger.client)) == ("/accounts/sign-in/new/", None)
    assert "not your password" in owner.post(f"{START}link/", {"current": "guess"}).text
    site.link(owner, current=PASSWORD)
    assert (whoami(site.sign_in()), can_log_in("ann", PASSWORD)) == ("ann", True)
    assert stranger.client.post(stranger.url).status_code == 409
    assert not User.objects.filter(username="ada.l").exists()
    taken = site.link(log_in_with_password(arena, "bob"), current=PASSWORD)
    assert (taken.status_code, whoami(site.sign_in())) == (409, "ann")


def test_a_link_ends_if_another_user_logs_in_meanwhile(site, arena):
    browser = log_in_with_password(arena, "ann")
    onward = site.press(browser, f"{START}link/", f"{START}link/", current=PASSWORD)
    browser.force_login(arena.user("bob"), backend="django.contrib.auth.backends.ModelBackend")
    assert site.come_back(browser, onward).status_code == 400
    assert not SocialAccount.objects.exists()


def test_a_sign_in_works_once_and_only_in_the_browser_that_began_it(site, client):
    form = find_form(client.get("/accounts/login/"), START)
    path = form.send(client).url
    assert "another browser" in Client().get(path).text
    site.provider.add_person("ada", **ADA)
    url = client.get(path).context["url"]
    assert parse_qs(urlsplit(url).query)["code_challenge_method"] == ["S256"]
    assert "another browser" in Client().get(site.provider.authorize(url, sub="ada")).text
    assert "cancelled" in client.get(site.provider.authorize(url, action="deny")).text
    callback = site.provider.authorize(url, sub="ada")
    client.get(callback)
    client.post("/accounts/logout/")
    assert "out of date" in client.get(callback).text
    # The Back button shows the same form again.
    site.come_back(client, client.get(form.send(client).url))
    assert whoami(client) == "ada.l"


def test_the_only_way_in_cannot_be_unlinked(site):
    browser = site.sign_in()
    [sign_in] = browser.get("/api/v1/me/sign-ins/").json()["results"]
    path = f"/api/v1/me/sign-ins/{sign_in['id']}/"
    assert "only way to log in" in browser.delete(path).json()["detail"]
    browser.post("/accounts/password/", {"password": PASSWORD})
    site.configure(HOTEL_PASSWORDS="off")
    assert browser.delete(path).status_code == 409
    site.configure(HOTEL_PASSWORDS="on")
    assert (browser.delete(path).status_code, can_log_in("ada.l", PASSWORD)) == (204, True)


def test_someone_without_a_password_signs_in_again_to_delete_their_account(site):
    site.sign_in("bob", BOB)
    browser = site.sign_in()
    user = get_user(browser)
    grow_stale(browser)
    for path in ("/accounts/delete/", "/accounts/email/", "/accounts/password/", f"{START}link/"):
        assert "Sign in again first" in browser.post(path, {"password": PASSWORD, "email": ""}).text
    wrong = site.attempt("bob", BOB, "/accounts/delete/", browser)
    assert (wrong.status_code, whoami(browser)) == (403, "ada.l")
    assert "prompt=login" in site.press(browser, "/accounts/delete/").context["url"]
    assert site.attempt(page="/accounts/delete/", browser=browser).url == "/accounts/delete/"
    browser.post("/accounts/delete/")
    assert not SocialAccount.objects.filter(user=user).exists()
    assert get_user(site.sign_in()).pk != user.pk


def test_a_disabled_account_is_not_entered(site):
    site.sign_in()
    User.objects.update(is_active=False)
    response = site.attempt()
    assert ("disabled" in response.text, whoami(response.client)) == (True, None)


def test_a_reset_unlinks_whoever_had_the_account(site, client):
    browser = site.sign_in()
    client.post(issue_password_link(get_user(browser)), {"password": NEW_PASSWORD})
    assert (whoami(client), whoami(browser), whoami(site.attempt().client)) == ("ada.l", None, None)


def test_a_providers_address_is_confirmed_whenever_it_is_chosen(site):
    browser = site.sign_in()
    for address, is_confirmed in [("me@home.test", False), ("ADA@example.edu", True)]:
        browser.post("/accounts/email/", {"email": address})
        assert browser.get("/api/v1/me/email/").json() == {"email": address, "is_confirmed": is_confirmed}


def test_the_same_subject_at_another_issuer_is_another_person_unless_the_operator_moves_it(site):
    old = site.provider.url
    site.sign_in()
    site.sign_in("bob", BOB)
    with OpenIdProvider("http://testserver") as site.provider:
        site.configure(**site.provider.environment)
        assert whoami(site.sign_in("bob", {"name": "Cy Other"})) == "cy.o"
        with pytest.raises(HotelError, match=f"The issuers are: .*{old}"):
            call_command("move_issuer", "https://typo.test")
        call_command("move_issuer", f"{old}/", stdout=StringIO())
        assert (whoami(site.sign_in()), whoami(site.sign_in("bob", BOB))) == ("ada.l", "cy.o")


def test_with_passwords_off_none_opens_or_makes_an_account(site, course, client):
    browser = log_in_with_password(course.arena, "ann", email="ann@example.edu")
    [slip] = course.enrol("name\nAlan Turing")
    site.configure(HOTEL_PASSWORDS="off")
    users = list(User.objects.values_list("username", "password"))
    form = {"username": "new", "password": NEW_PASSWORD, "name": "New", "current": PASSWORD}
    for path in ("/accounts/login/", "/accounts/signup/", f"/join/{course.room.code}/", slip):
        assert 'type="password"' not in client.get(path).text
        client.post(path, form)
    assert browser.post("/accounts/password/", form).status_code == 403
    assert "uses no passwords" in client.post("/accounts/forgotten/", {"account": "ann"}).text
    assert (can_log_in("ann", PASSWORD), whoami(client)) == (False, None)
    assert list(User.objects.values_list("username", "password")) == users
    assert course.send("name\nGrace Hopper", apply=True)["links"] == []
    assert course.api.post(f"/api/v1{course.path}links/").status_code == 409
    assert ("nothing to hand out" in course.page(), "Log-in link" in course.page()) == (True, False)
    site.link(browser, current=PASSWORD)
    assert whoami(site.sign_in()) == "ann"


def test_with_passwords_off_the_servers_link_lets_an_owner_in_to_link(site, arena, client):
    log_in_with_password(arena, "ann")
    site.configure(HOTEL_PASSWORDS="off")
    find_form(client.get(issue_password_link(arena.user("ann")))).send(client)
    site.link(client)
    assert whoami(site.sign_in()) == "ann"


@pytest.mark.parametrize("has_account", [False, True])
def test_the_operators_link_works_with_a_provider_and_is_then_not_printed(site, has_account):
    if has_account:
        site.sign_in()
    site.configure(HOTEL_PASSWORDS="off", HOTEL_SIGN_UP="closed")
    link = create_operator_link()
    user = get_user(site.sign_in(page=link))
    assert (user.is_superuser, user.is_organiser, Client().get(link).status_code) == (True, True, 409)
    assert create_operator_link() is None


def test_a_provider_that_is_down_is_named(site, client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        site.configure(HOTEL_OIDC_URL=url)
        response = site.press(client)
    assert (response.status_code, f"cannot reach {url}" in response.text) == (502, True)


@pytest.mark.parametrize("answer", ["<p>Welcome</p>", {"issuer": "x"}, [], ("Gone", 404)])
def test_an_address_that_is_no_issuer_points_to_the_settings(site, client, answer):
    app = Flask(__name__)
    app.get("/<path:anything>")(lambda anything: answer)
    with serve(app) as url:
        site.configure(HOTEL_OIDC_URL=url)
        response = site.press(client)
    assert (response.status_code, "HOTEL_OIDC_" in response.text) == (502, True)


def test_a_wrong_secret_is_logged_without_it(site, caplog):
    site.configure(HOTEL_OIDC_CLIENT_SECRET="not-the-secret")
    response = site.attempt()
    assert (response.status_code, "invalid_client" in caplog.text) == (502, True)
    assert "not-the-secret" not in caplog.text + response.text


def test_the_limits_on_log_ins_and_sign_ups_apply(site, settings, start_redis, socket_folder, monkeypatch):
    enable_rate_limits(settings, start_redis, socket_folder)
    settings.HOTEL_LOG_INS_PER_MINUTE = 2
    monkeypatch.setattr("hotel_platform.accounts.conf.SIGN_UPS_PER_HOUR", 1)
    site.sign_in()
    assert "Too many sign-ups" in site.attempt("bob", BOB).text
    assert "Too many log-ins" in site.press(Client()).text


@pytest.mark.parametrize(
    ("variables", "error"),
    [
        ({"HOTEL_OIDC_CLIENT_SECRET": ""}, "also needs HOTEL_OIDC_CLIENT_SECRET"),
        ({"HOTEL_GITHUB_CLIENT_SECRET": "x"}, "also needs HOTEL_GITHUB_CLIENT_ID"),
        ({"HOTEL_OIDC_URL": "http://login.example.edu"}, "Only a server on this machine"),
        ({"HOTEL_OIDC_URL": "login.example.edu"}, "must be an address"),
        ({"HOTEL_SIGN_IN_DOMAINS": "ada@example.edu"}, "must list domains"),
        ({"HOTEL_PASSWORDS": "never"}, "on or off"),
        (
            {f"HOTEL_OIDC_{name}": "" for name in ("URL", "CLIENT_ID", "CLIENT_SECRET")}
            | {"HOTEL_PASSWORDS": "off"},
            "needs a provider",
        ),
    ],
)
def test_a_bad_setting_is_named(site, variables, error):
    with pytest.raises(HotelError, match=error):
        site.configure(**variables)


@pytest.mark.parametrize("suffix", ["/", "/.well-known/openid-configuration"])
def test_another_spelling_of_the_issuer_is_the_same_issuer(site, suffix):
    site.sign_in()
    site.configure(HOTEL_OIDC_URL=site.provider.url + suffix)
    assert whoami(site.attempt().client) == "ada.l"
