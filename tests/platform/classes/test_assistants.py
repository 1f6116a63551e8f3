"""The table of routes says what an assistant may do. These are the sequences that it cannot show."""

from hotel_platform.accounts.services.users import delete_account
from tests.platform.classes.driver import ClassDriver, find_links
from tests.platform.ladders.helpers import call_api


def appoint(course, username):
    course.arena.user(username)
    return call_api(course.arena, "teacher", "post", f"classes/{course.pk}/assistants", username=username)


def test_an_assistant_reads_sources_until_removed_and_students_are_told(arena, course):
    student, version = course.join("ann"), arena.ready("ann")
    package, helper = f"/versions/{version.pk}/package/", arena.browser("helper")
    assert helper.get(package).status_code == 404
    assistant = appoint(course, "helper").json()["id"]
    assert helper.get(package).status_code == 200
    assert "assisted by <b>helper</b>" in student.get(f"/accounts/classes/{course.member('ann').pk}/").text
    last = course.api.get(f"/api/v1{course.path}audit/").json()["results"][0]
    assert last["action"] == "source.download"
    page = helper.get(course.path).text
    assert "Ann" in page
    assert not [word for word in ("Settings", "Import a roster", "Remove", "New code") if word in page]
    course.teacher.post(f"{course.path}assistants/{assistant}/remove/")
    assert helper.get(package).status_code == helper.get(course.path).status_code == 404


def test_nobody_is_both_a_member_and_an_assistant(arena, course):
    course.join("ann")
    assert "would read their classmates' work" in appoint(course, "ann").json()["detail"]
    appoint(course, "helper")
    assert arena.browser("helper").post(f"/join/{course.room.code}/", {"name": "H"}).status_code == 409
    course.enrol("username\nhelper")
    accepted = arena.browser("helper").post(f"/accounts/classes/{course.member('helper').pk}/")
    assert (accepted.status_code, course.member("helper").has_joined) == (409, False)


def test_the_organiser_of_another_class_gets_no_link_into_an_assistants_account(arena, course):
    other = ClassDriver(arena, "rival")
    other.join("helper", allows_reset="on")
    [link] = find_links(other.link_for("helper"))
    assert arena.browser().get(link).status_code == 200
    appoint(course, "helper")
    assert arena.browser().get(link).status_code >= 400
    assert other.link_for("helper").status_code == 403


def test_a_deleted_account_assists_no_more(arena, course):
    appoint(course, "helper")
    delete_account(arena.user("helper"))
    assert not course.room.assistants.exists()
