import contextlib
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hotel_platform.classes.roster.encoding import ENCODINGS, decode
from hotel_platform.classes.roster.parser import parse_roster
from hotel_platform.classes.roster.tables import MAX_BYTES
from hotel_platform.core.errors import RefusedError

CLEAN = "name,email,student id\nJosé Müller,jm@example.edu,007\nZoë O'Neil,zo@example.edu,012\n"
PEOPLE = [("José Müller", "jm@example.edu", "007"), ("Zoë O'Neil", "zo@example.edu", "012")]
BODY = CLEAN.partition("\n")[2]
SPLIT_NAMES = "Müller;José;jm@example.edu;007\nO'Neil;Zoë;zo@example.edu;012\n"


def people(data):
    roster = parse_roster(data if isinstance(data, bytes) else data.encode())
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
        CLEAN.replace("007", "#007").replace("012", "012.0"),
        CLEAN.replace(",", ";").replace("José", "\x1b[1;31mJo\x07sé\x1b[0m").replace("Zoë", "\u202eZo\x7fë"),
        CLEAN.replace("Zoë", "\x1b]8;;https://example.edu\x1b\\Zoë\x1b]8;;\x07"),
        CLEAN.replace("email", "Sähköpostiosoite"),
        f"```\n{CLEAN}```\n",
        CLEAN + "Total,,2\n",
        CLEAN.replace("Zoë", "name,email,student id\nZoë"),
        unicodedata.normalize("NFD", CLEAN),
        f"Full Name,E-mail address,Student No.\n{BODY}",
        f"STUDENT_NAME,Student Email,ID number\n{BODY}",
        f"Surname;Given name;Mail;SID\n{SPLIT_NAMES}",
        f"Name;Vorname;E-Mail;Matrikelnummer\n{SPLIT_NAMES}",
        f"Nom;Prénom;Courriel;Numéro étudiant\n{SPLIT_NAMES}",
    ],
)
def test_every_way_of_laying_it_out_gives_the_same_people(text):
    assert people(text) == PEOPLE


def test_one_column_of_names_may_have_commas():
    assert people('Name\nLovelace, Ada\n"Turing, Alan"\n') == [
        ("Lovelace, Ada", "", ""),
        ("Turing, Alan", "", ""),
    ]


def test_the_encoding_and_what_was_ignored_are_reported():
    roster = parse_roster("name,tutor\nJosé,Kim\nPoints Possible,\n".encode("cp1252"))
    assert (roster.layout.encoding, roster.students[0].name) == ("cp1252", "José")
    assert roster.notes == ["Ignored columns: tutor.", "Ignored lines, which name no student: 3."]


NAMES = st.lists(st.text(st.characters(categories=["L"]), min_size=1, max_size=8), min_size=1, max_size=4)


@given(NAMES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
@example(["Ana Muñoz", "Ελένη"], "utf-8")
@example(["Zoë O'Neil", "ÉÈ ÀÇ"], "utf-8")
@example(["Ada", "coding: cp1252", "Zoë"], "utf-8")
def test_valid_utf8_and_files_with_a_byte_order_mark_are_always_decoded_right(names, encoding):
    text = "\n".join(["name", *names])
    assert decode(text.encode(encoding)) == (text, encoding.removesuffix("-sig"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_byte_order_mark_is_not_taken_for_utf8(encoding):
    assert people("name\nAda Lovelace\n".encode(encoding)) == [("Ada Lovelace", "", "")]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_can_be_chosen(encoding):
    roster = parse_roster("name\nAna Muñoz\n".encode(encoding), encoding)
    assert (roster.students[0].name, roster.layout.encoding) == ("Ana Muñoz", encoding)


def test_ascii_can_be_read_in_a_western_encoding():
    assert parse_roster(b"name\nAda\n", "cp1252").layout.encoding == "cp1252"


@pytest.mark.parametrize(
    ("actual", "chosen", "complaint"),
    [
        ("cp1252", "utf-8", "not text in utf-8"),
        ("cp1252", "utf-16", "not text in utf-16"),
        ("utf-8-sig", "mac-roman", "no header"),
        ("utf-16-le", "cp1252", "not (a )?text"),
        ("utf-8", "rot13", "unknown. Choose one of: utf-8, cp1252"),
    ],
)
def test_a_wrong_or_unknown_encoding_is_refused(actual, chosen, complaint):
    with pytest.raises(RefusedError, match=complaint):
        parse_roster("name\nJosé Muñoz\n".encode(actual), chosen)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"\n\n", "empty"),
        (b"name,email\n", "no students"),
        (b"Ada Lovelace,1815\nAlan Turing,1912\n", "no header"),
        (b"PK\x03\x04workbook", "damaged"),
        (b"%PDF-1.7", "PDF"),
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
        parse_roster(data)


@given(st.binary(max_size=40) | st.text("a,;\"\r\n\t ='", max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(tail):
    with contextlib.suppress(RefusedError):
        assert parse_roster(CLEAN.encode() + tail).students
