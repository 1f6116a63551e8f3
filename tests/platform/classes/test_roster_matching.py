"""Which line of a roster is which student, over several imports."""

import pytest

from hotel_platform.accounts.models import ResetRequest, User
from hotel_platform.accounts.services.reset_mail import request_reset
from tests.platform.classes.workbooks import make_xlsx

HEADER = "name,id,email,username,section\n"


def effects(report):
    return [line["effect"] for line in report["lines"]]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param("Li Na,1,a@x.edu", "Li Na,2,a@x.edu", [("li.n", "2", "a@x.edu")], id="a new id"),
        pytest.param("Li Na,1,a@x.edu", "Li Na,1,b@x.edu", [("li.n", "1", "b@x.edu")], id="a new address"),
        pytest.param("Li Na,1", '"Na, Li",2', [("li.n", "2", "")], id="a new id, and only a name"),
        pytest.param(
            "Li Na,007,a@x.edu", "Li Mei Na,7.0", [("li.n", "007", "a@x.edu")], id="nothing is lost"
        ),
        pytest.param(
            "Li Na,1,a@x.edu\nBo Ek,2,b@x.edu",
            "Li Na,2,a@x.edu\nBo Ek,1,b@x.edu",
            [("li.n", "2", "a@x.edu"), ("bo.e", "1", "b@x.edu")],
            id="swapped ids",
        ),
        pytest.param(
            "Li Na,1\nBo Ek,2",
            "Li Na,2\nBo Ek,1",
            [("li.n", "2", ""), ("bo.e", "1", "")],
            id="swapped ids, and only names",
        ),
        pytest.param("Li Na,1", "Li Na,2\nLi Na,1", [("li.n", "1", ""), ("li.n2", "2", "")], id="a namesake"),
        pytest.param(
            "Li Na,1",
            "Li Na,2\nBo Ek,3",
            [("li.n", "1", ""), ("li.n2", "2", ""), ("bo.e", "3", "")],
            id="a namesake in another section's list",
        ),
        pytest.param(
            "Li Na,1,a@x.edu",
            "Li Na,2,b@x.edu",
            [("li.n", "1", "a@x.edu"), ("li.n2", "2", "b@x.edu")],
            id="a namesake with another id and address",
        ),
        pytest.param("Li Na,,,li1", "Li Na,,,li2", [("li1", "", ""), ("li2", "", "")], id="two usernames"),
        pytest.param(
            "Li Na,,,,A",
            "Li Na,,,,A\nLi Na,,,,B",
            [("li.n", "", ""), ("li.n2", "", "")],
            id="another section",
        ),
        pytest.param(
            "Li Na,1,,,A\nLi Na,1,,,B", "Li Na,1,,,C", [("li.n", "1", "")], id="one id in two sections"
        ),
        pytest.param(
            "Li Na,1,home@x.org",
            "Bo Na,2,home@x.org",
            [("li.n", "1", "home@x.org"), ("bo.n", "2", "home@x.org")],
            id="siblings",
        ),
    ],
)
def test_a_second_roster_corrects_or_adds_and_changes_nothing_when_sent_again(
    course, first, second, expected
):
    for lines in (first, second):
        course.send(HEADER + lines, apply="true")
    assert course.details() == expected
    again = course.send(HEADER + second, apply="true")
    assert (course.details(), again["links"]) == (expected, [])
    assert [(line["effect"], line["changes"]) for line in again["lines"]] == [("present", [])] * len(
        again["lines"]
    )


def test_a_members_id_on_a_strangers_line_is_an_error(course):
    course.enrol("name,id\nLi Na,1\n")
    [line] = course.send("name,id\nBo Ek,1\n")["lines"]
    assert (line["effect"], "The member li.n has the same student id" in line["remark"]) == ("error", True)


def test_half_of_a_swap_is_refused_and_the_file_is_kept(course):
    course.enrol(HEADER + "Li Na,1,a@x.edu\nBo Ek,2,b@x.edu")
    refused = course.confirm(course.preview(HEADER + "Li Na,2,a@x.edu\nBo Ek,1,b@x.edu"), skip=[3])
    assert (refused.status_code, "would both have the student id 2" in refused.text) == (409, True)
    assert [row[1] for row in course.details()] == ["1", "2"]
    course.confirm(refused, skip=[])
    assert [row[1] for row in course.details()] == ["2", "1"]


@pytest.mark.parametrize(("new_lines", "ids"), [([], ["1", "2"]), ([2], ["2", "1"])])
def test_of_two_namesakes_one_has_joined_by_code_and_the_other_gets_an_account(course, new_lines, ids):
    course.join("wei", "Wei Wang")
    preview = course.preview('name,id,username\n"Wang, Wei",1,ww1\n"Wang, Wei",2,ww2\n')
    assert "Lines 2, 3 have this name. Check that this one is wei." in preview.text
    assert "The student id becomes <b>1</b>" in preview.text
    course.confirm(course.confirm(preview, new_lines=new_lines, reread=""))
    assert course.details() == [("wei", ids[0], ""), (f"ww{ids[1]}", ids[1], "")]


def test_an_address_from_a_roster_gives_no_way_into_a_students_own_account(course):
    course.join("ann", "Ann Real")
    report = course.send("name,email\nAnn Real,teacher@x.edu\n", apply="true")
    assert report["lines"][0]["changes"] == [{"field": "email", "old": "", "new": "teacher@x.edu"}]
    for text in ("teacher@x.edu", "ann"):
        request_reset(text)
    assert (report["links"], ResetRequest.objects.count(), User.objects.get(username="ann").email) == (
        [],
        0,
        "",
    )
    assert course.link_for("ann").status_code == 403


def test_no_username_is_an_address_or_a_student_number(course):
    lines = [
        ("Li Na,,,l'na@x.edu", "li.n"),
        ("Bo Ek,,,20260001", "bo.e"),
        ("Cy Oh,,,s7654321", "cy.o"),
        ("Di Wu,AB12,,ab12", "di.w"),
        (",,s1234567@x.edu", "student"),
        (",,jsmith@x.edu", "student2"),
        (",,eva.lund@x.edu", "eva.l"),
        ("Flo Ry,5,,flo99", "flo99"),
    ]
    roster = HEADER + "\n".join(line for line, _ in lines)
    course.enrol(roster)
    assert [row[0] for row in course.details()] == [username for _, username in lines]
    assert course.details()[:2] == [("li.n", "", "l'na@x.edu"), ("bo.e", "20260001", "")]
    assert set(effects(course.send(roster))) == {"present"}


def test_an_address_in_a_name_is_kept_out_of_the_username(course):
    roster = "first name,surname\nlina@x.edu,lina@x.edu\nbo@x.edu,(Bo Ek)\nCy,Oh <c@x.edu>\nDi,Wu\n"
    course.enrol(roster)
    assert course.details() == [
        ("student", "", "lina@x.edu"),
        ("bo.e", "", "bo@x.edu"),
        ("cy.o", "", "c@x.edu"),
        ("di.w", "", ""),
    ]
    assert set(effects(course.send(roster))) == {"present"}


@pytest.mark.parametrize(
    ("roster", "known_by"),
    [
        ("lina@x.edu\nboek@x.edu\n", ["lina@x.edu", "boek@x.edu"]),
        ("identifier,github_username,github_id,name\n774001,,,\n774002,,,\n", ["774001", "774002"]),
    ],
)
def test_students_without_names_get_slips_that_say_whose_they_are(course, roster, known_by):
    slips = course.confirm(course.preview(roster)).text
    assert [row[0] for row in course.details()] == ["student", "student2"]
    assert all(each in page for each in known_by for page in (slips, course.page()))
    assert effects(course.send(roster)) == ["present", "present"]


def test_a_form_that_was_sent_again_with_another_id_is_pointed_out(course):
    lines = course.send(HEADER + "Li Na,1,a@x.edu\nLi Na,2,b@x.edu\nLi Na,3,b@x.edu")["lines"]
    assert [line["remark"].partition(".")[0] for line in lines] == [
        "",
        "Line 2 has the same name",
        "Line 3 has the same name and address",
    ]


def test_lines_that_are_left_out_or_repeated_are_shown_and_can_be_added(course):
    roster = "name\nPoints\nLi Na\nLi Na\nTest Student\n"
    report = course.send(roster)
    assert effects(report) == ["create", "repeat"]
    assert [(each["line"], each["text"]) for each in report["left_out"]] == [
        (2, "Points"),
        (5, "Test Student"),
    ]
    preview = course.preview(roster)
    assert "test student." in preview.text
    second = course.confirm(preview, new_lines=[4, 5])
    assert course.details() == []
    course.confirm(second)
    assert [row[0] for row in course.details()] == ["li.n", "li.n2", "test.s"]


def test_columns_are_chosen_in_the_preview_without_sending_the_workbook_again(course):
    unknown = course.preview(make_xlsx({"Luokka": [["Kuka", "Koodi"], ["Li Na", 4001], ["Bo Ek", 4002]]}))
    assert ("Choose the columns" in unknown.text, "Koodi: 4002" in unknown.text) == (True, True)
    named = course.confirm(unknown, name_column="1", reread="")
    mistaken = course.confirm(named, header_line="9", reread="")
    assert "Line 9 is blank" in mistaken.text
    changed = course.confirm(mistaken, student_id_column="2", skip=[3])
    assert course.details() == []
    course.confirm(changed)
    assert course.details() == [("li.n", "4001", "")]


def test_the_api_takes_the_columns_and_reports_those_it_used(course):
    roster = "Li Na,4001\nBo Ek,4002\n"
    assert "Choose the columns" in course.send(roster, apply="true")["detail"]
    report = course.send(roster, header_line=0, name_column=1, student_id_column=2, skip=[1], apply="true")
    assert (report["columns"], report["header_line"]) == ({"name": 1, "student_id": 2}, 0)
    assert course.details() == [("bo.e", "4002", "")]
