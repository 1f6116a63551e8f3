from datetime import UTC, datetime

import icalendar
import pytest

from hotel_platform.classes.services.membership import create_class, join_class, remove_member
from hotel_platform.ladders.services.extensions import grant_extension
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.ladders.services.seasons import set_schedule
from hotel_platform.tournaments.services.configuration import create_tournament
from hotel_platform.tournaments.services.lifecycle import apply_action
from hotel_platform.tournaments.services.registration import invite

NAME = "Cup; 1,\\ é"
YEAR = datetime.now(UTC).year + 2


def day(number):
    return datetime(YEAR, 1, number, 12, tzinfo=UTC)


def read(client, url):
    answer = client.get(url)
    assert answer["Content-Type"] == "text/calendar; charset=utf-8"
    return {
        str(each["uid"]): (str(each["summary"]), each.start)
        for each in icalendar.Calendar.from_ical(answer.content).events
    }


@pytest.fixture
def organiser(arena):
    return arena.user("organiser")


@pytest.fixture
def season(arena, organiser):
    settings = {
        "name": NAME,
        "invited": [arena.user("ann").username],
        "description": "A *short* one.\n\nMore.",
    }
    ladder = create_ladder("cup", settings, by=organiser)
    return set_schedule(ladder.latest_season(), {"deadline": day(10)}, by=organiser)


def test_a_ladders_page_has_the_first_paragraph_and_its_own_page_has_it_all(arena, season):
    board, about = (arena.browser().get(path).text for path in ("/ladders/cup/", "/ladders/cup/about/"))
    assert ("A <em>short</em> one." in board, "More." in board, "/ladders/cup/about/" in board) == (
        True,
        False,
        True,
    )
    assert "<p>More.</p>" in about
    assert f"10 Jan {YEAR}, 12:00 UTC" in about
    answer = arena.api().get("/api/v1/ladders/cup/about/").json()
    assert [(each["title"], each["at"]) for each in answer["dates"]] == [
        ("Deadline of season 1", f"{YEAR}-01-10T12:00:00Z")
    ]


def test_a_moved_deadline_keeps_its_id_so_that_a_calendar_moves_it(arena, season, organiser):
    [(uid, before)] = read(arena.browser(), "/ladders/cup/calendar.ics").items()
    set_schedule(season, {"deadline": day(11)}, by=organiser)
    assert before == (f"{NAME}: Deadline of season 1", day(10))
    assert read(arena.browser(), "/ladders/cup/calendar.ics") == {uid: (before[0], day(11))}


def test_an_extension_is_only_in_its_own_calendar(arena, season, organiser):
    grant_extension(season, day(12), user="ann", by=organiser)
    links = [
        arena.api(name).get("/api/v1/ladders/cup/about/").json()["calendar_url"]
        for name in ("ann", "bob", None)
    ]
    days = [[at.day for _, at in read(arena.browser(), link).values()] for link in links]
    assert days == [[10, 12], [10], [10]]


def test_a_class_has_the_dates_of_its_ladders_and_its_members_tournaments(arena, season, organiser):
    room = create_class("AI", by=organiser)
    set_schedule(arena.season, {"deadline": day(1)}, by=organiser)
    url = f"/classes/{room.pk}/calendar.ics"
    assert [at.day for _, at in read(arena.browser("organiser"), url).values()] == [1]

    room.ladders.add(season.ladder)
    member = join_class(room, arena.user("ann"), name="Ann", allows_reset=False)
    for slug, number in (("draft", 20), ("final", 21), ("other", 22)):
        made = create_tournament({"name": slug, "format": "swiss", "starts_at": day(number)}, by=organiser)
        if slug != "other":
            invite(made, ["ann"], by=organiser)
        if slug != "draft":
            apply_action(made, "open", by=organiser)
    assert [title for title, at in read(arena.browser("ann"), url).values() if at.year == YEAR] == [
        *(f"{NAME}: Deadline of season 1", "final: Deadline", "final: Start")
    ]
    assert "Deadline of season 1" in arena.browser("ann").get(f"/accounts/classes/{member.pk}/").text


def test_a_subscription_ends_with_a_new_password_or_on_leaving(arena, organiser):
    room, ann = create_class("AI", by=organiser), arena.user("ann")
    member = join_class(room, ann, name="Ann", allows_reset=False)

    def subscribe():
        return arena.api("ann").get(f"/api/v1/classes/{room.pk}/about/").json()["calendar_url"]

    first = subscribe()
    ann.set_password("another password")
    ann.save()
    second = subscribe()
    assert [arena.browser().get(link).status_code for link in (first, second)] == [404, 200]
    remove_member(member, by=organiser)
    assert arena.browser().get(second).status_code == 404
