import csv
import io

import pytest

from hotel_platform.classes.services.membership import add_assistant
from hotel_platform.teams import services as teams
from tests.platform.classes.helpers import close, enter_team

CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,Team,Hotel main season 1"


def read(response):
    return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.fixture
def course(course):
    course.save_scheme(working_points=72.5, boss_points=0, rating_points=0)
    return course


def test_a_canvas_roster_comes_back_with_the_keys_that_canvas_matches(course, arena):
    course.enrol(
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab (7)\n    Points Possible,,,,,10.00\n"
        '"Muñoz, Ana",17,00417,amunoz,A,\n"O\'Neil, Bo",18,00418,bo@example.edu,A,\n"Wu, Cy",19,,cwu,A,\n'
    )
    enter_team(arena, "Owls", "amunoz", "cwu")
    teams.create_team("Idle", by=arena.user("bo.o"))
    close(arena)
    download = course.teacher.get(f"{course.path}marks/canvas.csv")
    assert "algorithms-main-season-1-revision-1-canvas.csv" in download["Content-Disposition"]
    assert download.getvalue().decode().splitlines() == [
        f"\ufeff{CANVAS_HEADER}",
        '"Points Possible","","","","","(read only)",72.5',
        '"Muñoz, Ana","","00417","amunoz","","Owls",72.5',
        '"O\'Neil, Bo","","00418","bo@example.edu","","Idle",0.0',
        '"Wu, Cy","","","cwu","","Owls",72.5',
    ]
    assert read(course.export("canvas", ids="id"))[2][1:4] == ["00417", "", "amunoz"]
    assert read(course.export("canvas", ids="sis_login_id"))[2][1:4] == ["", "", "00417"]
    assert "ids one of" in course.export("canvas", ids="name").json()["detail"]


def test_a_moodle_roster_comes_back_with_no_key_that_moodle_would_skip(course, arena):
    course.enrol(
        '"First name","Last name","ID number",Institution,Department,"Email address","Course total"\n'
        "Ana,Muñoz,00417,,,ana+hotel@example.edu,-\nBo,Li,,,,bo@example.edu,-\nCy,Wu,0,,,cy@example.edu,-\n"
    )
    arena.ready("ana.m")
    teams.create_team("Larks", by=arena.user("ana.m"))
    close(arena)
    add_assistant(course.room, arena.user("helper"), by=arena.user("teacher"))
    assert read(arena.browser("helper").get(f"{course.path}marks/moodle.csv")) == [
        ["Email address", "ID number", "Username", "Name", "Team", "Hotel main season 1"],
        ["ana+hotel@example.edu", "00417", "ana.m", "Ana Muñoz", "Larks", "72.5"],
        ["bo@example.edu", "none for bo.l", "bo.l", "Bo Li", "", "0.0"],
        ["cy@example.edu", "none for cy.w", "cy.w", "Cy Wu", "", "0.0"],
    ]
    assert "No id (1): Bo Li" in course.marks_page()


def test_a_name_is_never_a_formula_or_the_row_of_the_points(course, arena):
    course.join("ann", '=HYPERLINK("x")')
    course.join("bob", "Bob Points Possible")
    close(arena)
    assert [row[0] for row in read(course.export("canvas"))[1:]] == [
        *("Points Possible", '\'=HYPERLINK("x")', "Bob points possible")
    ]
    assert read(course.export("moodle"))[1][3] == '\'=HYPERLINK("x")'


def test_only_final_marks_get_a_row(course, arena):
    course.save_scheme(boss_points=1)
    for name in ("ann", "bob", "cyd"):
        course.join(name)
    arena.ready("ann")
    arena.ready("bob")
    arena.user("invited")
    course.enrol("username\ninvited")
    close(arena)
    assert "2 of the marks are not final" in course.export("moodle").json()["detail"]
    course.override("bob", 3)
    partial = course.export("moodle", partial="true")
    assert "partial-moodle.csv" in partial["Content-Disposition"]
    assert [(row[2], row[-1]) for row in read(partial)[1:]] == [("bob", "3.0"), ("cyd", "0.0")]
    course.override("ann", 4)
    assert [row[2] for row in read(course.export("moodle"))[1:]] == ["ann", "bob", "cyd"]
