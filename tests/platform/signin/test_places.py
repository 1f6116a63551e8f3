"""Taking one's place on a roster."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.addresses import make_confirmation_code
from hotel_platform.classes.services.record import add_to_record
from hotel_platform.classes.services.retention import erase_expired_records
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.marks.services.schemes import erase_orphaned_overrides
from hotel_platform.teams.models import Team
from tests.platform.accounts.helpers import PASSWORD, can_log_in, log_in_with_password
from tests.platform.classes.driver import ClassDriver
from tests.platform.classes.helpers import pick, step
from tests.platform.marks.driver import MarksDriver
from tests.platform.signin.driver import ADA, START, get_user, whoami

ROSTER = "name,id,email\nAda Lovelace,1815,ADA@example.edu"
ROW = ("1815", "ADA@example.edu")


def list_invitations(browser):
    return browser.get("/api/v1/roster-invitations/").json()["results"]


def accept(browser):
    [invitation] = list_invitations(browser)
    assert browser.post(f"/api/v1/roster-invitations/{invitation['id']}/accept/").status_code == 204


def count_notices(browser):
    return browser.get("/api/v1/notifications/").text.count("invited to the class Algorithms")


@pytest.mark.parametrize("roster_is_first", [True, False])
def test_accepting_takes_the_place_whichever_came_first(site, course, roster_is_first):
    browser = None if roster_is_first else site.sign_in()
    [slip] = course.enrol(ROSTER)
    browser, place = browser or site.sign_in(), course.room.members.get()
    user = get_user(browser)
    assert (user != place.user, user.class_places.exists(), count_notices(browser)) == (True, False, 1)
    assert "accept its invitation" in browser.get(reverse("my-bots")).text
    club = create_ladder("club", {"invited": [place.user.username]}, by=course.arena.user("teacher"))
    accept(browser)
    member = course.room.members.get()
    assert (member.pk, member.user, member.name) == (place.pk, user, "Ada Lovelace")
    assert (member.has_joined, member.allows_reset, bool(member.keep_days)) == (True, False, True)
    assert (Client().get(slip).status_code, User.objects.get(pk=place.user_id).is_active) == (409, False)
    assert (list(club.invited.all()), list_invitations(browser)) == ([user], [])
    assert course.enrol(ROSTER) == []
    assert course.details() == [("ada.l", *ROW)]


def test_an_unverified_address_gets_nothing_until_it_is_confirmed(site, course):
    course.enrol(ROSTER)
    path = f"/accounts/roster-invitations/{course.room.members.get().pk}/"
    typed = log_in_with_password(course.arena, "ann", email="ada@example.edu")
    for browser in (site.sign_in(claims=ADA | {"email_verified": False}), typed):
        assert (list_invitations(browser), browser.post(path).status_code) == ([], 404)
    typed.post(reverse("confirm-email", args=[make_confirmation_code(get_user(typed))]))
    assert count_notices(typed) == 1
    accept(typed)
    assert course.details() == [("ann", *ROW)]
    assert list_invitations(site.sign_in()) == []


def test_an_address_that_two_members_share_invites_nobody(site, course):
    course.enrol(f"{ROSTER}\nByron Lovelace,1816,ada@example.edu")
    assert (len(course.details()), list_invitations(site.sign_in())) == (2, [])


def test_declining_leaves_the_roster_and_other_classes_alone(site, course):
    other = ClassDriver(course.arena, name="Logic")
    course.enrol(ROSTER)
    other.enrol(ROSTER)
    browser = site.sign_in()
    browser.post(f"/accounts/roster-invitations/{course.room.members.get().pk}/decline/")
    accept(browser)
    assert (course.details(), other.details()) == ([("ada.l", *ROW)], [(whoami(browser), *ROW)])


def test_someone_who_joined_by_code_keeps_one_row_in_the_class_and_in_its_record(site, course, arena):
    course.enrol(ROSTER)
    name = whoami(browser := site.sign_in())
    course.join(name, "Ada")
    version = arena.ready(name)
    step(arena, "close")
    accept(browser)
    assert course.details() == [("ada.l", *ROW)]
    [row] = course.results().values()
    assert pick(row, "name", "student_id", "digest") == ["Ada Lovelace", "1815", version.package_id]


def test_someone_who_accepts_after_the_deadline_can_be_added_to_its_record(site, course, arena):
    course.enrol(ROSTER)
    name = whoami(browser := site.sign_in())
    version = arena.ready(name)
    step(arena, "close")
    accept(browser)
    assert [pick(row, "student_id", "digest") for row in course.results().values()] == [["1815", ""]]
    add_to_record(course.room, arena.season, by=arena.user("teacher"))
    assert [row["digest"] for row in course.results().values()] == [version.package_id]


def test_a_used_account_is_not_entered_and_keeps_its_bots_and_its_sealed_work(site, course, arena, client):
    client.post(course.enrol(ROSTER)[0], {"password": PASSWORD})
    version = arena.ready("ada.l")
    step(arena, "close")
    browser = site.sign_in()
    assert "has been used" in browser.get(f"/accounts/roster-invitations/{course.member('ada.l').pk}/").text
    accept(browser)
    erase_expired_records()
    assert (course.details(), can_log_in("ada.l", PASSWORD)) == ([("ada.l2", *ROW)], True)
    assert add_to_record(course.room, arena.season, by=arena.user("teacher")) == []
    assert [pick(row, "student_id", "digest") for row in course.results().values()] == [
        ["1815", version.package_id]
    ]
    assert course.folders() == ["Ada Lovelace (ada.l)/eager v1"]


def test_linking_ends_an_organisers_way_in(site, course):
    browser = log_in_with_password(course.arena, "ann")
    course.join("ann", allows_reset="on")
    link = course.link_for("ann").context["links"][0].url
    site.link(browser, current=PASSWORD)
    assert (Client().get(link).status_code, course.link_for("ann").status_code) == (409, 403)


def test_a_rosters_account_is_never_linked_and_its_student_moves_with_passwords_off(site, course, client):
    client.post(course.enrol(ROSTER)[0], {"password": PASSWORD})
    User.objects.filter(username="ada.l").update(email="ada@example.edu", email_is_confirmed=True)
    site.configure(HOTEL_PASSWORDS="off")
    assert f"{START}link/" in client.get(reverse("my-bots")).text
    refusal = client.post(f"{START}link/", {"current": PASSWORD})
    assert (refusal.status_code, "Log out, and sign in" in refusal.text) == (403, True)

    arrival = site.attempt()
    assert "Run hotel login again" in arrival.client.post(arrival.url, follow=True).text
    assert (course.details(), list_invitations(client)) == ([("ada.l2", *ROW)], [])
    assert "has passed to another account" in client.get("/notifications/").text
    course.teacher.post(f"{course.path}delete/")
    assert client.post(f"{START}link/", {"current": PASSWORD}).status_code == 403


def test_the_upgrade_infers_which_accounts_a_roster_made(course):
    now = timezone.now()

    def add(username, seconds, last_login=now, **member):
        at = now - timedelta(seconds=seconds)
        user = User.objects.create(username=username, date_joined=at, last_login=last_login)
        if member:
            course.room.members.create(user=user, **member)

    add("invited", 600, email="old@example.edu")
    for number in range(3):
        add(f"left{number}", 500 - number / 5000)
    add("left3", 499.9)
    add("pair1", 400), add("pair2", 400)
    add("by-code", 4, name="Cy")
    add("listed", 3, student_id="1815")
    add("unused", 2, None, name="Di")
    import_module("hotel_platform.signin.migrations.0002_find_roster_accounts").find_roster_accounts(
        apps, None
    )
    found = User.objects.filter(is_from_roster=True).values_list("username", flat=True)
    assert sorted(found) == ["left0", "left1", "left2", "left3", "listed", "unused"]


def test_an_address_that_the_provider_verifies_later_gets_its_invitation_once(site, course):
    course.enrol(ROSTER)
    browser = site.sign_in(claims=ADA | {"email_verified": False})
    site.sign_in(), site.sign_in()
    assert count_notices(browser) == 1


def test_a_place_that_only_invited_an_account_leaves_that_account_alone(site, course):
    idle = course.arena.user("idle")
    course.enrol("username,email\nidle,ada@example.edu")
    accept(site.sign_in())
    assert (User.objects.named("idle"), [row[0] for row in course.details()]) == (idle, ["ada.l"])


@pytest.mark.parametrize("joins_by_code", [False, True])
def test_the_rosters_team_comes_with_the_place(site, course, joins_by_code):
    course.enrol("name,email,team\nAda Lovelace,ada@example.edu,Red\nBob Byte,bob@example.edu,Red")
    name = whoami(browser := site.sign_in())
    if joins_by_code:
        course.join(name)
    accept(browser)
    assert sorted(Team.objects.get().members.values_list("username", flat=True)) == ["ada.l", "bob.b"]


def test_a_new_student_sees_the_invitation_first_unless_a_terminal_is_waiting(site, course):
    course.enrol(f"{ROSTER}\nBob Byte,2,bob@example.edu")
    assert "roster-invitations" in site.attempt(page="/accounts/login/?next=/").url
    bob = {"email": "bob@example.edu", "email_verified": True}
    assert site.attempt("bob", bob, "/accounts/login/?next=/cli/AB/").url == "/cli/AB/"


@pytest.mark.parametrize("is_sealed", [False, True])
@pytest.mark.parametrize("joins_by_code", [False, True])
def test_an_override_comes_with_the_place(site, arena, joins_by_code, is_sealed):
    course = MarksDriver(arena)
    course.enrol(ROSTER)
    course.save_scheme()
    course.override("ada.l", 55)
    name = whoami(browser := site.sign_in())
    if joins_by_code:
        course.join(name)
    if is_sealed:
        step(arena, "freeze")
    accept(browser)
    erase_orphaned_overrides()
    assert list(course.points().values()) == [55]
