from auditlog.models import LogEntry

from tests.platform.classes.helpers import step


def test_each_act_of_an_organiser_is_recorded_once_and_names_nobody_in_its_text(course, arena):
    step(arena, "freeze")
    course.join("annabel", allows_reset="on")
    student, colleague, post = course.member("annabel"), arena.user("organiser"), course.teacher.post
    for _ in range(2):
        post(f"{course.path}settings/", {"name": "Games"})
        post(f"{course.path}settings/", {"username": "organiser"})
        post(f"{course.path}late-members/", {"members": [student.pk]})
    post(f"{course.path}organisers/{colleague.pk}/remove/")
    post(f"{course.path}code/")
    course.enrol("name\nAda Lovelace\nAlan Turing\n")
    course.link_for("annabel")
    course.results(), course.teacher.get(f"/api/v1{course.path}sources/")
    post(f"{course.path}members/{student.pk}/remove/")
    post(f"{course.path}delete/")

    records = LogEntry.objects.filter(content_type__model="classroom", object_id=course.pk).order_by("pk")
    assert [(each.additional_data["action"], each.additional_data["user"]) for each in records] == [
        ("class.create", None),
        ("class.rename", None),
        ("class.add_organiser", colleague.pk),
        ("class.add_to_record", student.user_id),
        ("class.remove_organiser", colleague.pk),
        ("class.code", None),
        ("class.roster", None),
        ("class.password_link", None),
        ("class.password_link", student.user_id),
        ("class.download_results", None),
        ("class.download_sources", None),
        ("class.remove_member", student.user_id),
        ("class.delete", None),
    ]
    assert {each.actor.username for each in records} == {"teacher"}
    assert "annabel" not in str([each.changes_text for each in records]).lower()
