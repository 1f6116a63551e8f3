import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from hotel_engine import HotelError
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import PasswordLink, ResetRequest
from hotel_platform.accounts.services.passwords import get_password_link, use_password_link
from hotel_platform.accounts.services.reset_mail import send_reset_mails
from tests.platform.accounts.helpers import (
    NEW_PASSWORD,
    PASSWORD,
    can_log_in,
    enable_rate_limits,
    is_logged_in,
    log_in_with_password,
)


def request_reset(account):
    page = Client().post("/accounts/forgotten/", {"account": account}, follow=True)
    send_reset_mails()
    return re.sub(r'name="(csrfmiddlewaretoken|form_id)" value="[^"]+"', "", page.text)


def make_password_link(name):
    output = StringIO()
    call_command("password_link", name, stdout=output)
    return output.getvalue().strip()


def test_changing_a_password_needs_the_old_one_and_logs_out_other_browsers(arena):
    here, elsewhere, link = (
        log_in_with_password(arena, "ann"),
        arena.browser("ann"),
        make_password_link("ann"),
    )
    wrong = here.post("/accounts/password/", {"current": "guess", "password": NEW_PASSWORD})
    assert "not your password" in wrong.text
    assert can_log_in("ann", PASSWORD)
    here.post("/accounts/password/", {"current": PASSWORD, "password": NEW_PASSWORD})
    assert (can_log_in("ann", NEW_PASSWORD), is_logged_in(here), is_logged_in(elsewhere)) == (
        True,
        True,
        False,
    )
    assert Client().get(link).status_code == 409


def test_a_reset_link_works_once_and_logs_out_whoever_had_the_account(arena, client):
    old, script, link = log_in_with_password(arena, "ann"), arena.api("ann"), make_password_link("Ann")
    code = link.split("/")[-2]
    racing = get_password_link(code)
    assert code not in str(PasswordLink.objects.values())
    assert "too short" in client.post(link, {"password": "x"}).text
    client.post(link.lower().replace("-", ""), {"password": NEW_PASSWORD})
    assert [is_logged_in(each) for each in (client, old, script)] == [True, False, False]
    assert Client().post(link, {"password": PASSWORD}).status_code == 409
    with pytest.raises(HotelError, match="has been used"):
        use_password_link(racing, PASSWORD)
    assert can_log_in("ann", NEW_PASSWORD)


def test_a_first_password_leaves_a_scripts_token_working(arena, client):
    script = arena.api("ann")
    client.post(make_password_link("ann"), {"password": PASSWORD})
    assert (can_log_in("ann", PASSWORD), is_logged_in(script)) == (True, True)


def test_an_expired_link_is_refused(arena, client):
    arena.user("ann")
    link = make_password_link("ann")
    PasswordLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "ask for a new link" in client.get(link).text


def test_without_a_mail_server_the_page_says_whom_to_ask(arena, client):
    page = client.post("/accounts/forgotten/", {"account": "ann"}).text
    assert ("sends no mail" in page, "<form" in page) == (True, False)


def test_a_mailed_link_resets_the_password_and_the_page_tells_nobody_who_has_an_account(arena, mailbox):
    Client().post("/accounts/signup/", {"username": "ann", "password": PASSWORD, "email": "ann@example.org"})
    assert request_reset("nobody@example.org") == request_reset("ANN@example.org")
    assert [mail["To"] for mail in mailbox.mails] == ["ann@example.org"]
    Client().post(mailbox.link(), {"password": NEW_PASSWORD})
    assert can_log_in("ann", NEW_PASSWORD)


def test_a_new_address_needs_the_password_and_ends_links_in_the_old_mailbox(arena, mailbox):
    browser = log_in_with_password(arena, "ann", email="old@example.org")
    browser.post("/accounts/email/", {"email": "thief@example.org", "current": "guess"})
    request_reset("ann")
    browser.post("/accounts/email/", {"email": "new@example.org", "current": PASSWORD})
    assert Client().get(mailbox.link()).status_code == 409
    request_reset("ann")
    assert [mail["To"] for mail in mailbox.mails] == ["old@example.org", "new@example.org"]


def test_a_mail_that_the_server_rejects_is_sent_later(arena, mailbox, caplog):
    log_in_with_password(arena, "ann", email="ann@example.org")
    mailbox.response = "451 Busy"
    request_reset("ann")
    assert ("HOTEL_MAIL_URL" in caplog.text, PasswordLink.objects.count()) == (True, 0)
    mailbox.response = "250 OK"
    ResetRequest.objects.update(due_at=timezone.now())
    send_reset_mails()
    send_reset_mails()
    assert (len(mailbox.mails), ResetRequest.objects.count()) == (1, 0)


def test_one_account_gets_three_mails_an_hour_and_its_classmates_still_get_theirs(
    arena, mailbox, settings, start_redis, socket_folder
):
    enable_rate_limits(settings, start_redis, socket_folder)
    for name in ("ann", "bob"):
        log_in_with_password(arena, name, email=f"{name}@example.org")
    for name in ["ann"] * 5 + ["bob"]:
        request_reset(name)
    assert [mail["To"][:3] for mail in mailbox.mails] == ["ann", "ann", "ann", "bob"]


@pytest.mark.parametrize(
    ("url", "sender", "error"),
    [
        ("smtp://mail.example", "", "HOTEL_MAIL_FROM"),
        ("imap://u:secret@mail.example", "a@example.org", "must look like"),
        ("smtp://u:secret@mail.example:port", "a@example.org", "must look like"),
    ],
)
def test_a_bad_mail_setting_is_named_without_its_password(monkeypatch, url, sender, error):
    monkeypatch.setenv("HOTEL_MAIL_URL", url)
    monkeypatch.setenv("HOTEL_MAIL_FROM", sender)
    with pytest.raises(HotelError, match=error) as refusal:
        conf.read_mail_server()
    assert "secret" not in str(refusal.value)
