import pytest
from django.test import Client

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.bots.models import Bot, Version
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.receivers import get_managed_versions
from hotel_platform.teams.models import Team
from tests.platform.accounts.helpers import PASSWORD, enable_rate_limits, log_in_with_password
from tests.platform.classes.driver import ClassDriver, find_links, read_csv


def test_a_code_is_read_however_it_is_typed_and_stops_working_when_revoked(course, client):
    first = course.room.code
    assert (
        "Algorithms"
        in client.get("/join/", {"code": f" {first.lower().replace('-', ' ')}"}, follow=True).text
    )
    course.teacher.post(f"{course.path}code/")
    second = course.room.code
    assert [client.get(f"/join/{code}/").status_code for code in (first, second)] == [404, 200]
    course.teacher.post(f"{course.path}code/", {"off": ""})
    assert [client.get(f"/join/{code}/").status_code for code in (second, "None", "-")] == [404] * 3


@pytest.mark.parametrize(("mode", "members"), [("open", 1), ("invitation", 1), ("closed", 0)])
def test_a_code_lets_a_visitor_sign_up_unless_sign_up_is_closed(course, client, monkeypatch, mode, members):
    monkeypatch.setattr(conf, "SIGN_UP", conf.SignUp(mode))
    client.post(f"/join/{course.room.code}/", {"username": "ann", "password": PASSWORD, "name": "Ann"})
    assert (course.room.members.count(), User.objects.count()) == (members, members + 1)


def test_a_guesser_is_stopped_and_their_classmates_are_not(
    course, arena, settings, start_redis, socket_folder
):
    enable_rate_limits(settings, start_redis, socket_folder)
    guesser, right = arena.browser("mal"), f"/join/{course.room.code}/"
    assert {guesser.get(f"/join/GUESS{number}/").status_code for number in range(30)} == {404}
    assert [each.get(right).status_code for each in (guesser, arena.browser("ann"), Client())] == [
        429,
        200,
        200,
    ]


def test_a_link_needs_the_members_consent_and_expires_when_that_is_withdrawn(course):
    ann = course.join("ann")
    place = f"/accounts/classes/{course.member('ann').pk}/"
    assert course.link_for("ann").status_code == 403
    ann.post(place, {"allows_reset": "on"})
    (link,) = find_links(course.link_for("ann"))
    assert Client().get(link).status_code == 200
    ann.post(place)
    assert Client().get(link).status_code == 409


def test_no_link_is_made_for_an_organiser(course):
    course.join("organiser", allows_reset="on")
    assert course.link_for("organiser").status_code == 403


@pytest.mark.parametrize(
    "change",
    [
        lambda course: get_or_create_user("ada.l", organiser=True),
        lambda course: User.objects.filter(username="ada.l").update(is_superuser=True),
        lambda course: User.objects.filter(username="teacher").update(is_organiser=False),
        lambda course: course.teacher.post(f"{course.path}members/{course.member('ada.l').pk}/remove/"),
        lambda course: course.teacher.post(f"{course.path}delete/"),
        lambda course: course.link_for("ada.l"),
    ],
    ids=["promoted", "operator", "teacher dismissed", "removed", "class deleted", "replaced"],
)
def test_a_link_expires_when_its_justification_ends(course, change):
    (link,) = course.enrol("name\nAda Lovelace\n")
    assert Client().get(link).status_code == 200
    change(course)
    assert Client().post(link, {"password": PASSWORD}).status_code == 409


def test_first_login_links_are_for_those_who_have_not_logged_in(course):
    ada, _ = course.enrol("name\nAda Lovelace\nAlan Turing\n")
    Client().post(ada, {"password": PASSWORD})
    (row,) = read_csv(course.teacher.post(f"{course.path}links/", {"csv": ""}))
    assert (row["username"], Client().get(row["link"]).status_code) == ("alan.t", 200)


def test_a_class_does_not_exist_for_anyone_but_its_organisers(course, arena):
    student, other = course.join("ann", allows_reset="on"), ClassDriver(arena, "rival")
    member, teacher, before = course.member("ann").pk, arena.user("teacher").pk, course.room.code
    reads = ["", "settings/", "projector/", "roster/", "results.csv", "sources.zip"]
    writes = ["settings/", "delete/", "code/", "roster/", "roster/confirm/", "links/"]
    writes += [f"members/{member}/link/", f"members/{member}/remove/", f"organisers/{teacher}/remove/"]
    for browser, status in [(student, 404), (other.teacher, 404), (Client(), 302)]:
        assert {browser.get(course.path + path).status_code for path in reads} == {status}
        assert {browser.post(course.path + path).status_code for path in writes} == {status}
    for api, status in [(arena.api("ann"), 404), (arena.api("rival"), 404), (arena.api(), 401)]:
        responses = [
            api.get(f"/api/v1{course.path}{path}") for path in ("", "members/", "results/", "sources/")
        ]
        responses += [api.post(f"/api/v1{course.path}{path}") for path in ("roster/", "links/")]
        assert {response.status_code for response in responses} == {status}
    assert other.teacher.post(f"{other.path}members/{member}/link/").status_code == 404
    assert {course.teacher.get(course.path + path).status_code for path in reads} == {200}
    assert (course.room.code, Member.objects.count()) == (before, 1)


def test_an_organisers_permissions_cover_members_bots_and_their_teams_until_they_leave(course, arena):
    ann, team = course.join("ann"), Team.objects.create(name="Pair")
    own, shared, _ = arena.upload("ann"), arena.upload("bob", "shared"), arena.upload("bob", "private")
    team.members.add(arena.user("ann"), arena.user("bob"))
    Bot.objects.filter(pk=shared.bot_id).update(team=team)
    ClassDriver(arena, "rival")

    def covered(name):
        return set(Version.objects.filter(get_managed_versions(arena.user(name))))

    assert (covered("teacher"), covered("rival")) == ({own, shared}, set())
    ann.post(f"/accounts/classes/{course.member('ann').pk}/leave/")
    assert covered("teacher") == set()


def test_a_class_always_keeps_an_organiser(course, arena):
    teacher = log_in_with_password(arena, "teacher")
    remove = f"{course.path}organisers/{arena.user('teacher').pk}/remove/"
    assert teacher.post(remove).status_code == 409
    assert "only organiser of the class" in teacher.post("/accounts/delete/", {"current": PASSWORD}).text
    arena.user("ann"), arena.user("organiser")
    assert "not an organiser" in teacher.post(f"{course.path}settings/", {"username": "ann"}).text
    teacher.post(f"{course.path}settings/", {"username": "organiser"})
    teacher.post("/accounts/delete/", {"current": PASSWORD})
    assert [str(user) for user in Classroom.objects.get().organisers.all()] == ["organiser"]


def test_deleting_an_account_deletes_its_real_name(course, arena):
    course.join("ann")
    log_in_with_password(arena, "ann").post("/accounts/delete/", {"current": PASSWORD})
    assert not Member.objects.exists()
