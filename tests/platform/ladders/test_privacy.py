"""Private ladders over time. The table of routes checks each route for what one gives away."""

import pytest

from hotel_platform.ladders.models import Ladder
from hotel_platform.matches.models import Match
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import call_api, get_list, get_message, get_standings, run_ladders
from tests.platform.tournaments.driver import TournamentDriver


@pytest.fixture
def club(arena):
    """A public ladder, and the only one that plays."""
    arena.season.ladder.seasons.update(is_paused=True)
    call_api(arena, "organiser", "post", "ladders", slug="club", name="Secret Society", seats=2, deals=1)
    return Ladder.objects.get(slug="club")


def edit(arena, **changes):
    assert call_api(arena, "organiser", "patch", "ladders/club", **changes).status_code == 200


def join(arena, version):
    return call_api(arena, version.bot.owner.username, "put", f"ladders/club/places/{version.bot_id}")


def sees(arena, who):
    """The ladder and its matches, which must agree."""
    is_shown = call_api(arena, who, "get", "ladders/club").status_code == 200
    assert bool(get_list(arena, "matches", who, ladder="club")) == is_shown
    return is_shown


def get_players(club):
    run_ladders()
    return set(club.latest_season().entries.values_list("version__bot__owner__username", flat=True)) - {None}


def test_a_student_is_led_to_the_ladder_of_the_class_until_they_have_joined(arena, club):
    course = ClassDriver(arena, "organiser")
    course.room.ladders.add(club)
    browser, stranger = course.join("ann"), arena.ready("bob")
    version, link = arena.ready("ann"), f"{club.get_absolute_url()}#join"

    def get_reminders():
        pages = [
            browser.get(path) for path in ("/bots/mine/", f"/accounts/classes/{course.member('ann').pk}/")
        ]
        return [*(link in page.text for page in pages), "have not joined" in get_message(arena, version)]

    assert "have not joined" not in get_message(arena, stranger, "bob")
    edit(arena, is_private=True)
    assert get_reminders() == [True] * 3
    club.seasons.update(phase="frozen")
    assert get_reminders() == [False] * 3
    club.seasons.update(phase="open")
    join(arena, version)
    assert get_reminders() == [False] * 3


def test_past_results_follow_the_setting_and_entrants_keep_playing(arena, club):
    join(arena, arena.ready("ann"))
    run_ladders(2)
    edit(arena, is_private=True)
    assert [sees(arena, who) for who in (None, "bob", "ann", "organiser")] == [False, False, True, True]
    played = sum(row["matches"] for row in get_standings(arena, "club", who="ann"))
    assert get_players(club) == {"ann"}
    assert sum(row["matches"] for row in get_standings(arena, "club", who="ann")) > played
    assert "club" not in arena.browser().get("/metrics").text
    edit(arena, invited=[])
    assert (get_players(club), sees(arena, "ann")) == (set(), True)
    edit(arena, is_private=False)
    assert sees(arena, None)


def test_a_change_of_rules_and_a_final_run_are_private_too(arena, club):
    edit(arena, is_private=True, seats=3)
    for step in ("freeze", "close"):
        assert call_api(arena, "organiser", "post", "ladders/club/seasons", step=step).status_code == 200
    assert [contest.is_private for contest in club.contests] == [True] * 3


def test_a_stranger_cannot_tell_it_from_a_ladder_that_does_not_exist(arena, club):
    edit(arena, is_private=True)
    version, bob = arena.ready("bob"), arena.api("bob")
    for method, end in [
        ("get", "seasons/9/"),
        ("get", "archive/"),
        ("delete", f"places/{version.bot_id}/"),
        ("delete", "extensions/1/"),
        ("post", "rulings/1/lift/"),
    ]:
        answers = [getattr(bob, method)(f"/api/v1/ladders/{slug}/{end}") for slug in ("club", "none")]
        assert [(each.status_code, each.content) for each in answers] == [(404, answers[1].content)] * 2


def test_someone_who_may_read_a_bot_is_not_told_of_its_private_ladders(arena, club):
    version = arena.ready("ann")
    join(arena, version)
    edit(arena, is_private=True)
    call_api(arena, "organiser", "post", "ladders/club/rulings", version=version.pk, reason="No.")
    ClassDriver(arena).join("ann")
    assert "Secret Society" in get_message(arena, version)
    assert "Secret Society" not in get_message(arena, version, "teacher")


def test_a_class_is_invited_as_it_is_at_any_time_and_its_assistant_only_watches(arena, club):
    course = ClassDriver(arena, "organiser")
    edit(arena, is_private=True)
    call_api(
        arena, "organiser", "post", f"classes/{course.pk}/assistants", username=arena.user("aid").username
    )
    arena.user("bob")
    course.enrol("username\nbob")
    course.teacher.post("/ladders/club/classes/", {"id": course.pk})
    version = arena.ready("ann")
    assert join(arena, version).status_code == 404
    course.join("ann")
    assert join(arena, version).status_code == 200
    assert get_players(club) == {"ann"}
    assert [sees(arena, who) for who in ("ann", "aid", "bob")] == [True, True, False]
    assert join(arena, arena.ready("aid")).status_code == 403
    assert course.results()["ann"]["ladder"] == "club"
    course.leave("ann")
    assert get_players(club) == set()
    course.teacher.post(f"/ladders/club/classes/{course.pk}/remove/")
    assert not sees(arena, "aid")


def test_challenges_give_away_neither_its_rules_nor_its_entrants(arena, club):
    arena.ready("ann")
    entered, outsider, [house] = arena.ready("ann", "second"), arena.ready("bob"), arena.house("random")
    join(arena, entered)
    edit(arena, is_private=True)

    def challenge(version, opponent, ladder):
        body = {"version": version.pk, "opponents": [opponent.pk], "ladder": ladder}
        return call_api(arena, version.bot.owner.username, "post", "challenges", **body).status_code

    assert [challenge(outsider, house, "club"), challenge(outsider, entered, "main")] == [400, 400]
    assert challenge(entered, house, "club") == 201
    assert [len(get_list(arena, "matches", who)) for who in ("ann", "bob")] == [1, 0]


def test_deleting_it_publishes_none_of_its_matches(arena, club):
    edit(arena, is_private=True)
    run_ladders()
    assert call_api(arena, "organiser", "delete", "ladders/club").status_code == 204
    assert (Match.objects.exists(), get_list(arena, "matches")) == (True, [])


def test_only_a_private_tournament_of_its_organisers_is_seeded_from_it(arena, club):
    cup = TournamentDriver(arena, 2, seeding="ladder", ladder="club")
    edit(arena, is_private=True)
    assert "The ladder for the seeding is private" in cup.send("start/", status=409)["detail"]
    cup.send("", {"is_private": True}, method="patch")
    cup.send("start/")
    assert (cup.get(by="organiser")["ladder"], cup.get(by="owner-01")["ladder"]) == ("club", None)


def test_main_cannot_be_private(arena):
    refusal = call_api(arena, "organiser", "patch", "ladders/main", is_private=True)
    assert "cannot be private" in refusal.json()["detail"]
