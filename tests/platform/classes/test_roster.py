import contextlib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotel_platform.classes.roster import MAX_BYTES, read_roster
from hotel_platform.core.errors import RefusedError

CLEAN = "name,email,student id\nJosé Müller,jm@example.edu,007\nZoë O'Neil,zo@example.edu,012\n"
PEOPLE = [("José Müller", "jm@example.edu", "007"), ("Zoë O'Neil", "zo@example.edu", "012")]
BODY = CLEAN.partition("\n")[2]
HALVES = "Müller;José;jm@example.edu;007\nO'Neil;Zoë;zo@example.edu;012\n"


def people(data):
    roster = read_roster(data if isinstance(data, bytes) else data.encode())
    return [(each.name, each.email, each.student_id) for each in roster.students]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac_roman"]
)
@pytest.mark.parametrize(("delimiter", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_every_way_of_saving_gives_the_same_people(encoding, delimiter, ending):
    assert people(CLEAN.replace(",", delimiter).replace("\n", ending).encode(encoding)) == PEOPLE


@pytest.mark.parametrize(
    "text",
    [
        f"Algorithms, spring term\n\n{CLEAN}",
        f"Students\n{CLEAN}",
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace(",", " , ").replace("José ", "José\xa0 "),
        CLEAN.replace("007", '="007"').replace("012", "'012"),
        f"```\n{CLEAN}```\n",
        CLEAN + "Total,,2\n",
        CLEAN.replace("Zoë", "name,email,student id\nZoë"),
        unicodedata.normalize("NFD", CLEAN),
        f"Full Name,E-mail address,Student No.\n{BODY}",
        f"STUDENT_NAME,Student Email,ID number\n{BODY}",
        f"Surname;Given name;Mail;SID\n{HALVES}",
        f"Name;Vorname;E-Mail;Matrikelnummer\n{HALVES}",
        f"Nom;Prénom;Courriel;Numéro étudiant\n{HALVES}",
    ],
)
def test_every_way_of_laying_it_out_gives_the_same_people(text):
    assert people(text) == PEOPLE


def test_one_column_of_names_may_have_commas():
    assert people('Name\nLovelace, Ada\n"Turing, Alan"\n') == [
        ("Lovelace, Ada", "", ""),
        ("Turing, Alan", "", ""),
    ]


def test_what_was_guessed_or_not_read_is_told():
    notes = read_roster("name,tutor\nJosé,Kim\nPoints Possible,\n".encode("cp1252")).notes
    assert ["check the accents" in notes[0], "tutor" in notes[1], notes[2].endswith(": 3.")] == [True] * 3


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"\n\n", "empty"),
        (b"name,email\n", "no students"),
        (BODY.encode(), "no header"),
        (b"PK\x03\x04workbook", "CSV UTF-8"),
        (b"name\nA\0nn\nBob", "not a text file"),
        (b"name,email\nLovelace, Ada,ada@example.edu\n", "Line 2 has more cells"),
        (b'name,email\n"Ada,a@example.edu\nBob,b@example.edu\n', "Line 2 opens a quote"),
        (b'name\nAda\n"Bob\nCyd\n', "Line 3 opens a quote"),
        (b"name\n" + b"Ann\n" * 1001, "1000 members at most"),
        (b"name\n" + b"x" * MAX_BYTES, "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(data, complaint):
    with pytest.raises(RefusedError, match=complaint):
        read_roster(data)


@given(st.binary(max_size=40) | st.text("a,;\"\r\n\t ='", max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(tail):
    with contextlib.suppress(RefusedError):
        assert read_roster(CLEAN.encode() + tail).students
