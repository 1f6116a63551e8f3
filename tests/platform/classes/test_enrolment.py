import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.classes.receivers import get_managed_versions
from hotel_platform.classes.roster.tables import MAX_BYTES
from tests.platform.accounts.helpers import PASSWORD, can_log_in
from tests.platform.classes.driver import find_links

ROSTER = "name,email,id\nAda Lovelace,ada@example.edu,1\nÁda Lee,lee@example.edu,2\n李 明,,3\n"
# Too short to detect: it is read as cp1252, which has a dash for the ñ.
MAC_ROSTER = "name\nAna Muñoz\nBo Tutor\n".encode("mac-roman")


def usernames(course):
    return list(course.room.members.order_by("pk").values_list("user__username", flat=True))


def test_a_preview_makes_nothing_and_importing_gives_each_student_a_way_in(course):
    preview = course.preview(ROSTER)
    assert ("ada.l2" in preview.text, User.objects.count()) == (True, 1)
    links = find_links(course.confirm(preview))
    assert usernames(course) == ["ada.l", "ada.l2", "李.明"]
    Client().post(links[1], {"password": PASSWORD})
    assert (can_log_in("ada.l2", PASSWORD), can_log_in("ada.l", PASSWORD)) == (True, False)
    assert set(User.objects.values_list("email", flat=True)) == {""}


def test_importing_again_adds_only_the_newcomers(course):
    preview, other_tab = course.preview(ROSTER), course.preview(ROSTER)
    assert find_links(course.confirm(preview)) == find_links(course.confirm(preview))
    assert course.confirm(other_tab).status_code == 409
    course.join("bob", "Bob Noyce")
    assert len(course.enrol(ROSTER + "Bob Noyce,,4\nAda Lovelace,other@example.edu,5\n")) == 1
    assert usernames(course) == ["ada.l", "ada.l2", "李.明", "bob", "ada.l3"]


def test_one_bad_line_imports_nothing_until_it_is_left_out(course):
    preview = course.preview(ROSTER + "Cyd,not an address,4\nDan,,1\nEve,,1.2E+11\n")
    refusal = course.confirm(preview, skip=[7])
    assert "Line 5: Enter a valid email address. Line 6: Line 2 has the same student id" in refusal.text
    assert "has rounded this id" in preview.text
    assert User.objects.count() == 1
    assert len(find_links(course.confirm(preview, skip=[2, 5, 6, 7]))) == 2


def test_a_line_that_is_there_twice_makes_one_account(course):
    assert len(course.enrol("name\nAda Lovelace\nada lovelace\n")) == 1


def test_a_name_taken_after_the_preview_imports_nothing(course, arena):
    preview = course.preview(ROSTER)
    arena.user("ADA.L2")
    assert (course.confirm(preview).status_code, usernames(course)) == (409, [])


def test_a_roster_cannot_take_over_an_account_that_exists(course, arena):
    version, covered = (
        arena.upload("ann"),
        Version.objects.filter(get_managed_versions(arena.user("teacher"))),
    )
    assert course.enrol("username,name\nANN,Ann Real\n") == []
    assert (course.link_for("ann").status_code, course.results()["ann"]["uploads"]) == (403, "0")
    assert not covered.exists()
    place = f"/accounts/classes/{course.member('ann').pk}/"
    assert "Ann Real" not in arena.browser("ann").get(place).text
    assert course.teacher.post(place).status_code == 404
    arena.browser("ann").post(place)
    assert (covered.get(), course.link_for("ann").status_code) == (version, 403)


def test_cells_can_be_pasted(course):
    preview = course.teacher.post(f"{course.path}roster/", {"pasted": "First\tLast\r\nAda\tLovelace"})
    assert len(find_links(course.confirm(preview))) == 1
    assert "Either choose a file" in course.teacher.post(f"{course.path}roster/").text


def test_a_script_opens_a_class_previews_imports_and_gets_links(arena):
    api = arena.api("organiser")
    made = api.post("/api/v1/classes/", {"name": "Club"}, "application/json").json()
    path = f"/api/v1/classes/{made['id']}/"

    def send(**form):
        return api.post(
            f"{path}roster/", {"roster": SimpleUploadedFile("r.csv", ROSTER.encode()), **form}
        ).json()

    assert [line["effect"] for line in send()["lines"]] == ["create"] * 3
    assert api.get(f"{path}members/").json() == {"next": None, "results": []}
    first = send(apply="true")["links"][0]
    members = api.get(f"{path}members/?limit=2").json()
    assert [(row["username"], row["stage"], row["rating"]) for row in members["results"]] == [
        ("ada.l", "no_login", None),
        ("ada.l2", "no_login", None),
    ]
    (second,) = api.post(f"{path}links/", {"members": [first["id"]]}, "application/json").json()["links"]
    assert [Client().get(each["link"]).status_code for each in (first, second)] == [409, 200]
    assert api.get(f"{path}results/", headers={"Accept": "text/csv"}).status_code == 200
    for body in ({"members": [10**30]}, {"members": [10**9]}, {"members": "all"}, []):
        assert api.post(f"{path}links/", body, "application/json").status_code == 400
    assert api.post("/api/v1/classes/", {"name": "a\0"}, "application/json").status_code == 400
    assert api.get(f"{path}results/?ladder=%00").status_code == 400
    assert arena.api("ann").post("/api/v1/classes/", {"name": "Mine"}).status_code == 403


def test_whoever_takes_up_a_rosters_account_is_told_what_its_organisers_can_do(course, client):
    [link] = course.enrol("name\nAda Lovelace")
    page = client.get(link).text
    assert "and so get into the account" in page
    assert "see the sources and logs of all your bots" in page


def names(course):
    return list(course.room.members.order_by("pk").values_list("name", flat=True))


def test_changing_the_encoding_keeps_the_file_and_the_lines_that_are_left_out(course):
    first = course.preview(MAC_ROSTER)
    assert ("read as <b>cp1252</b>" in first.text, "Muñoz" in first.text) == (True, False)
    second = course.confirm(first, encoding="mac-roman", reread="", skip=[3])
    assert ("read as <b>mac-roman</b>" in second.text, "Muñoz" in second.text, names(course)) == (
        True,
        True,
        [],
    )
    third = course.confirm(
        course.confirm(second, encoding="cp1252", reread=""), encoding="mac-roman", reread=""
    )
    course.confirm(third)
    assert names(course) == ["Ana Muñoz"]


def test_importing_with_a_changed_encoding_shows_the_new_preview_first(course):
    second = course.confirm(course.preview(MAC_ROSTER), encoding="mac-roman")
    assert ("Muñoz" in second.text, names(course)) == (True, [])
    course.confirm(second)
    assert names(course) == ["Ana Muñoz", "Bo Tutor"]


@pytest.mark.parametrize(("encoding", "error"), [("utf-8", "not text in utf-8"), ("klingon", "is unknown")])
def test_a_wrong_encoding_leaves_the_preview_as_it_was(course, encoding, error):
    preview = course.preview(MAC_ROSTER, encoding="mac-roman")
    refused = course.confirm(preview, encoding=encoding, reread="", skip=[3])
    assert (error in refused.text, names(course)) == (True, [])
    course.confirm(refused)
    assert names(course) == ["Ana Muñoz"]


def test_a_roster_of_the_largest_size_can_be_read_again_and_imported(course):
    roster = b"name,notes\n" + b"".join(b"Student %d,%s\n" % (n, b"x" * 10_470) for n in range(100))
    assert MAX_BYTES - 1000 < len(roster) <= MAX_BYTES
    course.confirm(course.confirm(course.preview(roster), encoding="cp1252", reread=""))
    assert len(names(course)) == 100


def test_a_damaged_preview_is_refused(course):
    for change in ({"plan": "x"}, {"content": "é"}):
        assert "out of date" in course.confirm(course.preview(ROSTER), **change).text


def test_the_api_takes_an_encoding_and_reports_the_one_it_used(course, arena):
    def send(**form):
        form["roster"] = SimpleUploadedFile("r.csv", MAC_ROSTER)
        return arena.api("teacher").post(f"/api/v1{course.path}roster/", form)

    assert [send(**form).json()["encoding"] for form in ({}, {"encoding": ""})] == ["cp1252"] * 2
    for encoding, error in [("utf-8", "not text in utf-8"), ("klingon", "Choose one of")]:
        refused = send(encoding=encoding, apply="true")
        assert (refused.status_code, error in refused.json()["detail"], names(course)) == (400, True, [])
    assert send(encoding="mac-roman", apply="true").json()["encoding"] == "mac-roman"
    assert names(course) == ["Ana Muñoz", "Bo Tutor"]
