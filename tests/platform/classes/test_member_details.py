"""Editing a member, and replacing usernames that show an address or a student number."""

from auditlog.models import LogEntry
from django.test import Client

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Member
from tests.platform.accounts.helpers import PASSWORD, can_log_in
from tests.platform.classes.helpers import pick, step


def test_an_edit_reaches_the_sealed_marks_and_not_the_account(course, arena):
    course.join("ann", "\x1b[31mAnn\x07 Real")
    assert course.member("ann").name == "Ann Real"
    step(arena, "freeze")
    form = {"name": "Ann \x1b[1mRoe", "student_id": "7", "email": "a@x.edu"}
    for _ in range(2):
        assert (
            course.teacher.post(f"{course.path}members/{course.member('ann').pk}/", form).status_code == 302
        )
    row = course.results()["ann"]
    assert pick(row, "basis", "name", "student_id", "email") == ["sealed", "Ann Roe", "7", "a@x.edu"]
    assert User.objects.get(username="ann").email == ""
    record = LogEntry.objects.get(additional_data__action="class.edit_member")
    assert record.changes_text == "Changed a member's name, student id, email."


def test_a_bad_edit_changes_nothing_and_keeps_what_was_typed(course):
    course.enrol("name,id\nLi Na,1\nBo Ek,2\n")
    page = course.teacher.post(
        f"{course.path}members/{course.member('bo.e').pk}/", {"name": "Bob", "student_id": "1"}
    )
    assert ("would both have the student id 1" in page.text, 'value="Bob"' in page.text) == (True, True)
    assert (course.member("bo.e").name, course.member("bo.e").student_id) == ("Bo Ek", "2")


def test_the_api_edits_only_the_fields_that_it_is_sent(course):
    course.enrol("name,id\nLi Na,1\n")
    path = f"/api/v1{course.path}members/{course.member('li.n').pk}/"
    for body in ({"email": "nonsense"}, {"username": "other"}, {"student_id": "1" * 51}, []):
        assert course.api.patch(path, body, "application/json").status_code == 400
    changed = course.api.patch(path, {"email": "a@x.edu"}, "application/json").json()
    assert pick(changed, "name", "student_id", "email") == ["Li Na", "1", "a@x.edu"]
    assert course.api.patch(path, course.api.get(path).json(), "application/json").json() == changed


def add_member(course, username, name, *, allows_reset=True):
    """Release 0.1.0 made such accounts from rosters."""
    user = User.objects.create_user(username, password=PASSWORD)
    return Member.objects.create(classroom=course.room, user=user, name=name, allows_reset=allows_reset)


def test_replaced_usernames_are_no_longer_public_and_still_log_in(course, arena):
    add_member(course, "li.na@x.edu", "Li Na"), add_member(course, "20260001", "Li Nu")
    bot_page = arena.upload("li.na@x.edu").bot.get_absolute_url()
    assert ("li.na@x.edu" in Client().get(bot_page).text, "<code>20260001</code>" in course.page()) == (
        True,
        True,
    )
    course.teacher.post(f"{course.path}usernames/")
    assert [row[0] for row in course.details()] == ["li.n", "li.n2"]
    assert ("li.na@x.edu" in Client().get(bot_page).text, "Usernames that show" in course.page()) == (
        False,
        False,
    )
    assert [can_log_in(name, PASSWORD) for name in ("Li.Na@x.edu", "li.n", "20260001")] == [True] * 3
    assert not can_log_in("20260001", "wrong")
    [line] = course.send("username,id\nli.na@x.edu,5\n")["lines"]
    assert pick(line, "effect", "username") == ["present", "li.n"]


def test_a_username_that_was_made_from_an_address_in_the_name_is_replaced(course):
    add_member(course, "linaxedu", "lina@x.edu"), add_member(course, "bo@x.edu", "bo@x.edu (Bo Ek)")
    add_member(course, "cy.o", "Cy Oh <cy@x.edu>")
    course.teacher.post(f"{course.path}usernames/")
    assert [row[0] for row in course.details()] == ["student", "bo.e", "cy.o"]


def test_only_its_owner_replaces_the_username_of_an_account_that_is_closed_to_organisers(course, arena):
    member = add_member(course, "bo@x.edu", "Bo Ek", allows_reset=False)
    path, student = f"/api/v1{course.path}usernames/", arena.browser("bo@x.edu")
    assert [row["id"] for row in course.api.get(path).json()["results"]] == [member.pk]
    assert course.api.post(path, {}, "application/json").json() == {"replaced": []}
    assert course.api.post(path, {"members": [member.pk]}, "application/json").status_code == 403
    assert "Replace my username" in student.get(f"/accounts/classes/{member.pk}/").text
    for _ in range(2):
        page = student.post(f"/accounts/classes/{member.pk}/username/", follow=True)
    assert ("Replace my username" in page.text, course.details()) == (False, [("bo.e", "", "")])
