from django.test import Client

from hotel_platform.accounts.models import User
from hotel_platform.accounts.selectors import get_confirmed_addresses
from hotel_platform.accounts.services.addresses import send_confirmation_mails
from tests.platform.accounts.helpers import PASSWORD, enable_rate_limits, log_in_with_password


def list_confirmed():
    return list(get_confirmed_addresses(User.objects.values_list("pk", flat=True)).values())


def change_email(browser, address):
    response = browser.post("/accounts/email/", {"email": address, "current": PASSWORD})
    send_confirmation_mails()
    return response


def test_only_the_account_that_gave_an_address_confirms_it_and_only_with_the_button(arena, mailbox, client):
    client.post("/accounts/signup/", {"username": "ann", "password": PASSWORD, "email": "ann@example.org"})
    send_confirmation_mails()
    send_confirmation_mails()
    assert [mail["To"] for mail in mailbox.mails] == ["ann@example.org"]
    link = mailbox.link("confirm")
    assert Client().post(link).url.startswith("/accounts/login/")
    assert log_in_with_password(arena, "bob", email="ann@example.org").post(link).status_code == 409
    assert (client.get(link).status_code, list_confirmed()) == (200, [])
    client.post(link)
    assert list_confirmed() == ["ann@example.org"]
    client.post("/accounts/delete/", {"current": PASSWORD})
    assert not User.objects.filter(email_is_confirmed=True).exists()


def test_a_new_address_needs_its_own_link(arena, mailbox):
    browser = log_in_with_password(arena, "ann")
    change_email(browser, "one@example.org")
    old = mailbox.link("confirm")
    browser.post(old)
    change_email(browser, "ONE@example.org")
    assert (list_confirmed(), len(mailbox.mails)) == (["ONE@example.org"], 1)
    change_email(browser, "two@example.org")
    assert (browser.post(old).status_code, list_confirmed()) == (409, [])
    browser.post(mailbox.link("confirm"))
    assert list_confirmed() == ["two@example.org"]


def test_an_account_cannot_flood_a_mailbox(arena, mailbox, settings, start_redis, socket_folder):
    enable_rate_limits(settings, start_redis, socket_folder)
    browser = log_in_with_password(arena, "ann", email="ann@example.org")
    statuses = [browser.post("/api/v1/me/email/confirm/").status_code for _ in range(6)]
    assert (statuses, change_email(browser, "x@example.org").status_code) == ([204] * 5 + [429], 429)
    assert [mail["To"] for mail in mailbox.mails] == ["ann@example.org"]
