from datetime import timedelta

import pytest
from auditlog.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.services.seasons import set_schedule
from hotel_platform.news.models import Announcement, Notification
from hotel_platform.news.services import announcements
from hotel_platform.news.services.chat import post_to_chat
from hotel_platform.news.services.reminders import remind_of_deadlines
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import call_api, create_team, get_list
from tests.platform.news.helpers import announce, inbox, told
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


def test_an_announcement_is_posted_corrected_and_deleted_everywhere(arena):
    ann, organiser = arena.browser("ann"), arena.browser("organiser")
    assert "inbox of 1 other person" in organiser.get("/ladders/main/announcements/new/").text
    text = {"title": "<b>Week\n1</b>", "body": "Read **this**.\r\n\r\n<script>x</script>"}
    path = organiser.post("/ladders/main/announcements/new/", text).url

    board = ann.get("/ladders/main/").text
    assert "&lt;b&gt;Week 1&lt;/b&gt;" in board
    assert "<strong>this</strong>" in board
    assert "&lt;script&gt;x" in arena.browser().get(path).text
    assert inbox(arena, "ann") == ["Main ladder: <b>Week 1</b>"]
    assert "<b>Week" not in ann.get("/notifications/").text

    organiser.post(f"{path}edit/", text)
    assert Announcement.objects.get().edited_at is None
    changed = call_api(arena, "organiser", "patch", path.strip("/"), title="Week 2").json()
    assert (changed["title"], changed["body"]) == ("Week 2", "Read **this**.\n\n<script>x</script>")
    assert inbox(arena, "ann") == ["Main ladder: Week 2"]
    assert "unread" not in ann.get(path).text

    organiser.post(f"{path}delete/")
    assert (inbox(arena, "ann"), ann.get(path).status_code) == ([], 404)
    actions = [row.additional_data["action"] for row in LogEntry.objects.order_by("pk")]
    assert actions[-3:] == ["announcement.create", "announcement.edit", "announcement.delete"]


def test_bad_announcements_are_refused_with_the_cause(arena, monkeypatch):
    for body, cause in [
        ({"ladder": None}, "exactly one"),
        ({"ladder": "main", "class": 1}, "exactly one"),
        ({"class": "main"}, "class: A valid integer"),
        ({"title": "\x1b\x07"}, "needs a title"),
        ({"title": "x" * 201}, "title: Ensure"),
        ({"body": "x" * 20_001}, "body: Ensure"),
        ({"body": "\0"}, "Null"),
        ({"text": "Hi"}, "cannot be set"),
    ]:
        assert cause in announce(arena, status=400, **body)["detail"]
    announce(arena, status=404, tournament="none")
    monkeypatch.setattr(announcements, "MAX_PER_DAY", 1)
    announce(arena)
    announce(arena, status=429)
    assert Announcement.objects.count() == 1


def test_a_thousand_users_are_notified_in_few_queries(arena):
    User.objects.bulk_create(User(username=f"user{n}") for n in range(1000))
    ladder, organiser = arena.season.ladder, arena.user("organiser")
    with CaptureQueriesContext(connection) as queries:
        announcements.announce(ladder, "Hello", by=organiser)
    assert Notification.objects.count() == 1000
    assert len(queries) < 40


def test_an_open_event_reaches_its_organisers_students_and_a_closed_one_its_guests(arena):
    ClassDriver(arena, "organiser").join("student")
    ClassDriver(arena, "teacher").join("stranger")
    team = create_team(arena, "Crew", "guest", "mate")
    bot = create_ready_bot(arena, "guest", "ours", team_id=team)
    call_api(arena, "organiser", "post", "ladders", slug="open")
    call_api(arena, "organiser", "post", "ladders", slug="closed", by_invitation=True, invited=["guest"])
    assert call_api(arena, "mate", "put", f"ladders/closed/places/{bot.pk}").status_code < 300
    cup = TournamentDriver(arena, 1)

    def reached(**event):
        return told("announcement", announcement=announce(arena, **event)["id"])

    assert reached(ladder="open") == ["student"]
    assert reached(ladder="closed") == ["guest", "mate"]
    assert reached(tournament=cup.slug) == []  # It is a draft.
    cup.send("open/")
    assert reached(tournament=cup.slug) == ["owner-01", "student"]
    assert reached(ladder="main") == ["guest", "mate", "owner-01", "stranger", "student", "teacher"]


def test_a_private_ladder_tells_only_its_class_and_never_the_chat(arena, chat):
    course = ClassDriver(arena, "organiser")
    course.join("student"), arena.user("stranger")
    course.room.assistants.add(arena.user("helper"))
    call_api(arena, "organiser", "post", "ladders", slug="open")
    call_api(arena, "organiser", "post", "ladders", slug="club", is_private=True)
    club = Ladder.objects.get(slug="club")
    course.room.ladders.add(club)
    set_schedule(
        club.latest_season(), {"deadline": timezone.now() + timedelta(hours=5)}, by=arena.user("organiser")
    )
    announce(arena, ladder="club"), post_to_chat(), remind_of_deadlines()
    assert chat.posts == []
    announce(arena, ladder="open")
    assert (told("announcement"), told("deadline")) == (["helper", "student"], ["student"])
    assert inbox(arena, "student", "announcement") == inbox(arena, "helper") == ["club: Hello"]
    assert [row["ladder"] for row in get_list(arena, "announcements", "stranger")] == ["open"]

    course.room.ladders.clear()
    assert inbox(arena, "student", "announcement") == []


def test_whoever_leaves_a_class_no_longer_sees_its_announcements(arena):
    course = ClassDriver(arena)
    course.join("ann"), course.join("bob"), arena.user("invited")
    course.enrol("username\ninvited")
    made = announce(arena, "Quiz", "teacher", **{"class": course.pk})
    assert (made["class"], told("announcement")) == (course.pk, ["ann", "bob"])
    ann = arena.browser("ann")
    assert "Quiz" in ann.get(f"/accounts/classes/{course.member('ann').pk}/").text

    course.leave("ann")
    assert (inbox(arena, "ann"), get_list(arena, "announcements", "ann")) == ([], [])
    assert ann.get(f"/announcements/{made['id']}/").status_code == 404
    assert ["1 unread" in each.get("/teams/").text for each in (ann, arena.browser("bob"))] == [False, True]
    assert "Quiz" not in ann.get("/notifications/").text
    assert inbox(arena, "bob") == ["Algorithms: Quiz"]


@pytest.mark.parametrize("kind", ["ladder", "tournament", "class"])
def test_announcements_go_with_their_event(arena, kind):
    call_api(arena, "organiser", "post", "ladders", slug="cup")
    TournamentDriver(arena)
    key = ClassDriver(arena, "organiser").pk if kind == "class" else "cup"
    announce(arena, **{kind: key})
    if kind == "class":
        arena.browser("organiser").post(f"/classes/{key}/delete/")
    else:
        call_api(arena, "organiser", "delete", f"{kind}s/{key}")
    assert not Announcement.objects.exists()
