import json
import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from knox.models import AuthToken

from hotel_engine import HotelError
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.invitations import create_operator_link, get_invitation
from hotel_platform.accounts.services.users import create_api_token, sign_up
from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Ladder

PASSWORD = "a long night at the Royal"


def command(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def me(token):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Token {token}"})


def test_signing_up_logs_in_and_logging_out_ends_it(arena, client):
    client.post("/accounts/signup/", {"username": "José", "password": PASSWORD})
    assert client.get("/api/v1/me/").json() == {"username": "José"}
    assert not User.objects.get().is_organiser
    client.post("/accounts/logout/")
    assert client.get("/api/v1/me/").status_code == 401


@pytest.mark.parametrize(
    ("username", "password", "error"),
    [
        ("ANN", PASSWORD, "taken"),
        ("House", PASSWORD, "taken"),
        ("<b>", PASSWORD, "letters, digits"),
        ("b\0b", PASSWORD, "Null characters"),
        ("bob", "short", "too short"),
        ("bob", "password123", "too common"),
    ],
)
def test_a_bad_sign_up_says_why(arena, client, username, password, error):
    arena.user("ann")
    assert error in client.post("/accounts/signup/", {"username": username, "password": password}).text
    assert User.objects.count() == 1


def test_a_name_logs_in_whatever_its_capitals(arena, client):
    sign_up("ann", PASSWORD)
    assert client.post("/accounts/login/", {"username": "Ann", "password": PASSWORD}).url == "/bots/mine/"


def test_ten_wrong_passwords_lock_one_name_and_not_the_classmates(arena, client):
    sign_up("ann", PASSWORD)
    sign_up("bob", PASSWORD)
    for name in ["ann", "ANN"] * 5:
        client.post("/accounts/login/", {"username": name, "password": "wrong"})
    locked = client.post("/accounts/login/", {"username": "ann", "password": PASSWORD})
    assert (locked.status_code, "for ten minutes" in locked.text) == (429, True)
    assert client.post("/accounts/login/", {"username": "bob", "password": PASSWORD}).status_code == 302


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(arena):
    browser = arena.browser("ann")
    token = re.search(r'id="new-token">(\w+)<', browser.post("/accounts/tokens/").text)[1]
    assert me(token).json() == {"username": "ann"}
    assert token not in browser.get("/accounts/tokens/").text + str(AuthToken.objects.values())
    revoke = f"/accounts/tokens/{AuthToken.objects.get().token_key}/revoke/"
    arena.browser("bob").post(revoke)
    assert me(token).status_code == 200
    browser.post(revoke)
    assert me(token).status_code == 401


@pytest.mark.parametrize("token", ["nonsense", "caf\xe9", "two words", "a\0b"])
def test_a_mistyped_token_is_refused_plainly(arena, token):
    response = me(token)
    assert (response.status_code, list(response.json())) == (401, ["detail"])


def test_the_organiser_link_works_once(arena):
    link = create_operator_link()
    invitation = get_invitation(link.split("/")[-2])
    Client().post(link, {"username": "olga", "password": PASSWORD})
    assert Client().post(link, {"username": "late", "password": PASSWORD}).status_code == 409
    with pytest.raises(HotelError, match="just been used"):
        sign_up("racer", PASSWORD, invitation)
    assert list(User.objects.values_list("username", "is_organiser")) == [("olga", True)]
    assert create_operator_link() is None


def test_setup_can_be_repeated_and_replaces_its_token_and_link(committed_arena):
    first = json.loads(command("setup", "--json"))
    made = Version.objects.count(), Ladder.objects.count()
    second = json.loads(command("setup", "--json"))
    assert (Version.objects.count(), Ladder.objects.count()) == made
    assert [Client().get(each["organiser_link"]).status_code for each in (first, second)] == [409, 200]
    committed_arena.worker.token = first["worker_token"]
    assert committed_arena.worker.call("hello").status_code == 401
    committed_arena.worker.token = second["worker_token"]
    committed_arena.worker.hello()


def test_the_token_command_makes_the_user_and_never_demotes(arena):
    assert me(command("token", "olga", "--organiser")).json() == {"username": "olga"}
    command("token", "Olga")
    assert User.objects.get().is_organiser
    with pytest.raises(HotelError, match="no spaces"):
        command("token", "two words")


def test_tokens_are_limited_in_number(arena, monkeypatch):
    monkeypatch.setattr("hotel_platform.accounts.services.users.MAX_TOKENS", 1)
    create_api_token(arena.user("ann"))
    assert arena.browser("ann").post("/accounts/tokens/").status_code == 429


def test_the_worker_token_command_issues_and_revokes(arena):
    arena.worker.token = command("worker_token", "rack-1")
    arena.worker.hello()
    command("worker_token", "rack-1", "--revoke")
    assert arena.worker.call("hello").status_code == 401
    with pytest.raises(HotelError, match="already revoked"):
        command("worker_token", "rack-1", "--revoke")


def test_other_apps_add_their_links_to_the_account_pages(arena, client, monkeypatch):
    browser = arena.browser("ann")
    links = re.findall(r">(Your \w+)</a>", browser.get("/accounts/").text)
    assert links[:2] == ["Your bots", "Your teams"]
    assert """<a href="/bots/mine/">your bots' pages""" in browser.get("/accounts/delete/").text
    monkeypatch.setattr(conf, "SIGN_UP", conf.SignUp.CLOSED)
    assert '<a href="/matches/">watch the games' in client.get("/accounts/signup/").text
