import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from hotel_engine import HotelError
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.services.invitations import create_operator_link
from tests.platform.accounts.helpers import PASSWORD, enable_rate_limits, sign_up_operator


def post_sign_up(name, link="/accounts/signup/", **headers):
    return Client(**headers).post(link, {"username": name, "password": PASSWORD}).status_code


def invitations(browser, **form):
    page = browser.post("/organise/invitations/", {"count": 1, **form})
    return re.findall(r"http://\S+/signup/\w+/", page.text)


def test_the_first_link_is_offered_until_someone_can_log_in_as_operator(arena):
    arena.api("organiser")
    User.objects.create_superuser("scripted")
    assert create_operator_link()
    sign_up_operator()
    assert User.objects.get(username="olga").is_superuser
    assert create_operator_link() is None


def test_only_the_operator_makes_and_dismisses_organisers(arena):
    olga, ann = sign_up_operator(), arena.user("ann")
    dismiss = f"/organise/organisers/{ann.pk}/dismiss/"
    for name in ("ann", "organiser"):
        assert arena.browser(name).post("/organise/organisers/", {"username": "ann"}).status_code == 403
    assert arena.browser("ann").get("/organise/").status_code == 403
    assert "No account has that name" in olga.post("/organise/organisers/", {"username": "an"}).text
    olga.post("/organise/organisers/", {"username": "Ann"})
    (link,) = invitations(arena.browser("ann"))
    assert arena.browser("organiser").post(dismiss).status_code == 403
    assert arena.browser("ann").get("/organise/").status_code == 200
    olga.post(dismiss)
    assert (arena.browser("ann").get("/organise/").status_code, post_sign_up("bob", link)) == (403, 409)
    assert olga.post(f"/organise/organisers/{arena.user('olga').pk}/dismiss/").status_code == 400


def test_an_invited_organiser_is_no_operator_and_a_restart_keeps_the_invitation(arena):
    (link,) = invitations(sign_up_operator(), organiser="on")
    create_operator_link()
    post_sign_up("tom", link)
    assert User.objects.values_list("is_organiser", "is_superuser").get(username="tom") == (True, False)
    assert invitations(arena.browser("tom"), organiser="on") == invitations(arena.browser("ann")) == []


def test_by_invitation_each_link_admits_one_until_it_expires_or_is_revoked(arena, monkeypatch):
    monkeypatch.setattr(conf, "SIGN_UP", conf.SignUp.INVITATION)
    organiser = arena.browser("organiser")
    used, expired, revoked = invitations(organiser, count=3)
    assert [post_sign_up("ann"), post_sign_up("ann", used), post_sign_up("bob", used)] == [403, 302, 409]
    first = Invitation.objects.earliest("pk")
    Invitation.objects.filter(pk=first.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert (post_sign_up("bob", expired), Client().get(revoked).status_code) == (409, 200)
    organiser.post("/organise/invitations/revoke/")
    assert post_sign_up("bob", revoked) == 409


def test_closed_sign_up_admits_only_the_first_operator(arena, monkeypatch):
    (link,) = invitations(arena.browser("organiser"))
    monkeypatch.setattr(conf, "SIGN_UP", conf.SignUp.CLOSED)
    assert "Sign-up is closed" in Client().get("/accounts/signup/").text
    assert [post_sign_up("ann"), post_sign_up("ann", link), post_sign_up("olga", create_operator_link())] == [
        403,
        403,
        302,
    ]


def test_an_unknown_way_of_signing_up_stops_the_start(monkeypatch):
    monkeypatch.setenv("HOTEL_SIGN_UP", "invite")
    with pytest.raises(HotelError, match="HOTEL_SIGN_UP must be open, invitation or closed"):
        conf.read_sign_up_mode()


def test_a_class_signs_up_from_one_address_but_a_flood_does_not(
    arena, monkeypatch, settings, start_redis, socket_folder
):
    enable_rate_limits(settings, start_redis, socket_folder)
    assert {post_sign_up(f"student{number}") for number in range(40)} == {302}
    monkeypatch.setattr(conf, "SIGN_UPS_PER_HOUR", 40)
    assert (post_sign_up("late"), post_sign_up("late", REMOTE_ADDR="192.0.2.7")) == (429, 302)
