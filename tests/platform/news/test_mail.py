import re
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.news.models import Notification
from hotel_platform.news.services import mail
from hotel_platform.news.services.mail import send_mails
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import call_api
from tests.platform.news.helpers import announce, inbox


def subscribe(arena, *names, kinds=("announcement",), confirmed=True):
    for name in names:
        row = User.objects.filter(pk=arena.user(name).pk)
        row.update(email=f"{name}@example.org", email_is_confirmed=confirmed)
        assert call_api(arena, name, "put", "notifications/mail", kinds=kinds).status_code == 200


def send_later():
    waiting = Notification.objects.exclude(mail_due_at=None)
    assert not waiting.filter(mail_due_at__gt=timezone.now() + timedelta(minutes=30)).exists()
    waiting.update(mail_due_at=timezone.now())
    send_mails()


def test_only_chosen_kinds_go_to_confirmed_addresses_once(arena, smtp):
    subscribe(arena, "ann")
    subscribe(arena, "other-kind", kinds=["build"])
    subscribe(arena, "unconfirmed", confirmed=False)
    subscribe(arena, "too-late", kinds=[])
    announce(arena, "Première =?utf-8?q?x?=\r\nBcc: eve@example.org", body="Read **this**.")
    arena.browser("too-late").post("/notifications/mail/", {"kinds": ["announcement"]})
    assert smtp.messages == []
    send_mails(), send_later()
    [message] = smtp.messages
    assert (message["To"], message["Bcc"]) == ("ann@example.org", None)
    assert (
        message["Subject"].strip()
        == "[Hotel Arena] Main ladder: Première = ?utf-8?q?x?= Bcc: eve@example.org"
    )
    assert "Read **this**." in message.get_content()
    assert not Notification.objects.exclude(mail_due_at=None).exists()


def test_the_stop_link_needs_a_post_but_no_log_in(arena, smtp, monkeypatch):
    monkeypatch.setattr(conf, "REQUIRE_LOG_IN", True)
    subscribe(arena, "ann", "bob", "cy")
    announce(arena), send_mails(), announce(arena, "Again")
    anns, bobs, _ = smtp.messages
    browser = Client(enforce_csrf_checks=True)
    link = re.search(r"/notifications/stop/\w+/", anns.get_content())[0]
    page = browser.get(link)
    assert call_api(arena, "ann", "get", "notifications/mail").json()["kinds"] == ["announcement"]
    stopped = browser.post(link, {"csrfmiddlewaretoken": str(page.context["csrf_token"])}, follow=True)
    assert "The mails have stopped" in stopped.text

    assert bobs["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    one_click = re.fullmatch(r"\s*<http://[^/]+(/\S+)>", dict(bobs.raw_items())["List-Unsubscribe"])[1]
    program = Client(enforce_csrf_checks=True)
    assert "Stop the mails?" in program.get(one_click, follow=True).text
    assert program.post(one_click, {"List-Unsubscribe": "One-Click"}).status_code == 204
    assert program.post("/api/v1/notifications/stop/wrong/").status_code == 404
    send_mails()
    assert smtp.recipients == ["ann", "bob", "cy", "cy"]
    assert len(inbox(arena, "ann")) == 2


def test_what_changed_during_an_outage_decides_what_is_sent(arena, smtp):
    course = ClassDriver(arena)
    course.join("ann"), course.join("leaver")
    subscribe(arena, "ann", "leaver")
    made = [
        announce(arena, title, "teacher", **{"class": course.pk})["id"] for title in ("Typo", "Wrong", "Old")
    ]
    smtp.stop()
    send_mails()
    smtp.start()
    send_mails()
    assert smtp.messages == []
    course.leave("leaver")
    call_api(arena, "teacher", "patch", f"announcements/{made[0]}", title="Fixed")
    call_api(arena, "teacher", "delete", f"announcements/{made[1]}")
    Notification.objects.filter(announcement=made[2]).update(created_at=timezone.now() - timedelta(days=4))
    send_later(), send_later()
    assert [(m["To"], m["Subject"][-5:]) for m in smtp.messages] == [("ann@example.org", "Fixed")]


def test_a_refused_mail_holds_up_no_other_and_is_retried_unless_its_address_is_bad(arena, smtp, caplog):
    subscribe(arena, "gone", "full", "unlucky", "ann")
    smtp.refusals = {"gone@example.org": "550 No such user", "full@example.org": "452 Mailbox full"}
    answers = iter(["451 Try later"])
    smtp.on_data = lambda: next(answers, "250 OK")
    announce(arena), send_mails()
    assert smtp.recipients == ["ann"]
    smtp.refusals = {}
    send_later()
    assert smtp.recipients == ["ann", "full", "unlucky"]
    assert "@example.org" not in caplog.text


@pytest.mark.parametrize("has_sent", [False, True])
def test_a_crash_before_or_after_a_mail_is_sent_neither_loses_nor_repeats_it(arena, smtp, has_sent):
    subscribe(arena, "ann", "bob")
    announce(arena)
    owner, name = (mail.EmailBackend, "send_messages") if has_sent else (mail, "_build_message")
    step = getattr(owner, name)

    def crash(*arguments):
        step(*arguments)
        raise SystemExit

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, crash)
        with pytest.raises(SystemExit):
            send_mails()
    send_later()
    assert smtp.recipients == ["ann", "bob"]


def test_two_schedulers_that_have_read_the_same_mail_send_it_once(committed_arena, smtp, monkeypatch):
    subscribe(committed_arena, "ann", "bob", "cy")
    announce(committed_arena)
    build, met, both = mail._build_message, set(), threading.Barrier(2, timeout=60)

    def build_together(*arguments):
        if threading.get_ident() not in met:
            met.add(threading.get_ident())
            both.wait()
        return build(*arguments)

    def run():
        send_mails()
        connection.close()

    monkeypatch.setattr(mail, "_build_message", build_together)
    schedulers = [threading.Thread(target=run) for _ in range(2)]
    [each.start() for each in schedulers], [each.join() for each in schedulers]
    assert smtp.recipients == ["ann", "bob", "cy"]


def test_without_a_mail_server_nothing_piles_up(arena):
    assert conf.MAIL_SERVER is None
    subscribe(arena, "ann")
    announce(arena), send_mails()
    assert Notification.objects.get().mail_due_at is None
    assert "no mail server" in arena.browser("ann").get("/notifications/mail/").text
