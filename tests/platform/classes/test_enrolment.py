from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.classes.receivers import owned_by_students
from tests.platform.accounts.people import PASSWORD, logs_in
from tests.platform.classes.teaching import links_in

ROSTER = "name,email,id\nAda Lovelace,ada@example.edu,1\nÁda Lee,lee@example.edu,2\n李 明,,3\n"


def usernames(course):
    return list(course.room.members.order_by("pk").values_list("user__username", flat=True))


def test_a_preview_makes_nothing_and_importing_gives_each_student_a_way_in(course):
    preview = course.preview(ROSTER)
    assert ("ada.l2" in preview.text, User.objects.count()) == (True, 1)
    links = links_in(course.confirm(preview))
    assert usernames(course) == ["ada.l", "ada.l2", "李.明"]
    Client().post(links[1], {"password": PASSWORD})
    assert (logs_in("ada.l2", PASSWORD), logs_in("ada.l", PASSWORD)) == (True, False)
    assert set(User.objects.values_list("email", flat=True)) == {""}


def test_importing_again_adds_only_the_newcomers(course):
    preview = course.preview(ROSTER)
    course.confirm(preview)
    assert course.confirm(preview).status_code == 409
    course.join("bob", "Bob Noyce")
    assert len(course.enrol(ROSTER + "Bob Noyce,,4\nAda Lovelace,other@example.edu,5\n")) == 1
    assert usernames(course) == ["ada.l", "ada.l2", "李.明", "bob", "ada.l3"]


def test_one_bad_line_imports_nothing_until_it_is_left_out(course):
    preview = course.preview(ROSTER + "Cyd,not an address,4\nDan,,1\nEve,,1.2E+11\n")
    refusal = course.confirm(preview, skip=[7])
    assert "Line 5: Enter a valid email address. Line 6: Line 2 has the same student id" in refusal.text
    assert "has rounded this id" in preview.text
    assert User.objects.count() == 1
    assert len(links_in(course.confirm(preview, skip=[2, 5, 6, 7]))) == 2


def test_a_line_that_is_there_twice_makes_one_account(course):
    assert len(course.enrol("name\nAda Lovelace\nada lovelace\n")) == 1


def test_a_name_taken_after_the_preview_imports_nothing(course, arena):
    preview = course.preview(ROSTER)
    arena.user("ADA.L2")
    assert (course.confirm(preview).status_code, usernames(course)) == (409, [])


def test_a_roster_cannot_take_over_an_account_that_exists(course, arena):
    version, covered = arena.upload("ann"), Version.objects.filter(owned_by_students(arena.user("teacher")))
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
    assert len(links_in(course.confirm(preview))) == 1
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
