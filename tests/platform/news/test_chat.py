import socket

import pytest
from django.utils import timezone
from markdown_it import MarkdownIt

from hotel_engine import HotelError
from hotel_platform.ladders.models import Ladder
from hotel_platform.news import conf
from hotel_platform.news.models import Announcement
from hotel_platform.news.services.chat import post_to_chat
from tests.platform.classes.driver import ClassDriver
from tests.platform.news.helpers import announce
from tests.platform.tournaments.driver import TournamentDriver

TITLE = r"@everyone <!channel> <@U1> <x|y> [a](b) **c** _d_ `e` ~~f~~ \* &lt;"


def post_later():
    Announcement.objects.exclude(chat_due_at=None).update(chat_due_at=timezone.now())
    post_to_chat()


def test_only_what_was_public_when_posted_and_still_is_goes_to_the_chat_once(arena, chat):
    cup = TournamentDriver(arena)
    announce(arena, "Draft", tournament=cup.slug)
    cup.send("open/")
    announce(arena, "Class", "teacher", **{"class": ClassDriver(arena).pk})
    public = announce(arena, "Week 1 is out!")
    assert chat.posts == []
    post_to_chat(), post_to_chat()
    announce(arena, "Now private", tournament=cup.slug)
    cup.send("", {"is_private": True}, method="patch")
    post_to_chat(), post_to_chat()
    assert chat.posts == [{"text": f"News from Main ladder: Week 1 is out!\n{public['url']}"}]


def test_a_title_stays_text_in_each_chat(arena, chat, monkeypatch):
    for path in ("/services/T0/B0/s3cret", "/api/webhooks/1/s3cret", "/hooks/s3cret"):
        monkeypatch.setattr(conf, "WEBHOOK_URL", chat.url + path)
        announce(arena, TITLE), post_to_chat()
    slack, discord, mattermost = chat.posts
    plain = slack["blocks"][0]["text"]
    assert (slack["mrkdwn"], plain["type"]) == (False, "plain_text")
    assert "&lt;!channel&gt;" in plain["text"]
    assert "<" not in slack["text"] + plain["text"] + mattermost["text"]
    assert discord["allowed_mentions"] == {"parse": []}
    parser = MarkdownIt("commonmark").enable("strikethrough")
    for text in (discord["content"], mattermost["text"]):
        [token] = parser.parseInline(text.partition("\n")[0])[0].children
        assert token.content == "News from Main ladder: " + TITLE.replace("@", "@\u200b")

    Ladder.objects.update(name="😀" * 100)
    monkeypatch.setattr(conf, "WEBHOOK_URL", f"{chat.url}/api/v10/webhooks/1/s3cret?thread_id=2")
    announce(arena, "<" * 200, body="x" * 20_000), post_to_chat()
    assert len(chat.posts[-1]["content"].encode("utf-16-le")) <= 2 * 2000


def test_a_post_is_retried_only_if_the_chat_did_not_take_it_and_the_url_is_never_logged(arena, chat, caplog):
    announce(arena)
    with socket.socket() as unused, pytest.MonkeyPatch.context() as patch:
        unused.bind(("127.0.0.1", 0))
        patch.setattr(conf, "WEBHOOK_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/hooks/s3cret")
        post_to_chat()
    post_to_chat()
    assert chat.posts == []
    chat.statuses = [429, 503, 200, 404, 302, 0]
    for _ in range(4):
        post_later()
    assert len(chat.posts) == 3
    for _ in range(3):
        announce(arena), post_later(), post_later()
    assert len(chat.posts) == 6
    assert (caplog.text.count("will try again"), caplog.text.count("has given up")) == (3, 3)
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize(
    "url", ["chat.example/s3cret", "ftp://x/s3cret", "https://x:y/s3cret", "https:///s3cret"]
)
def test_a_bad_webhook_is_refused_without_quoting_it(monkeypatch, url):
    monkeypatch.setenv("HOTEL_WEBHOOK_URL", url)
    with pytest.raises(HotelError, match="HOTEL_WEBHOOK_URL") as error:
        conf.read_webhook_url()
    assert "s3cret" not in str(error.value)
