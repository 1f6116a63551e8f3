"""Rosters in the shapes in which school systems export them."""

import pytest

from hotel_platform.classes.roster.columns import Column
from hotel_platform.classes.roster.parser import Choices, parse_roster
from hotel_platform.core.errors import RefusedError
from tests.platform.classes.workbooks import make_ods, make_xlsx

KEN, IDA = ("Ken Date", "4001", "kd@example.edu"), ("Ida Null", "4002", "in@example.edu")
MOODLE = "\nKen,Date,4001,,,kd@example.edu,-\nIda,Null,4002,,,in@example.edu,8.00\n"
ROWS = [
    ["First name", "Surname", "ID number", "Mail"],
    ["Ken", "Date", 4001, KEN[2]],
    ["Ida", "Null", 4002, IDA[2]],
]
NO_IDS = [(name, "", email) for name, _, email in (KEN, IDA)]


def read(data, **choices):
    roster = parse_roster(data if isinstance(data, bytes) else data.encode(), choices=Choices(**choices))
    people = [(each.name, each.student_id, each.email) for each in roster.students]
    return people, [each.line for each in roster.left_out]


@pytest.mark.parametrize(
    "header",
    [
        '"First name","Last name","ID number",Institution,Department,"Email address",Quiz',
        "Vorname,Nachname,ID-Nummer,Institution,Abteilung,E-Mail-Adresse,Test",
        'Prénom,"Nom de famille","Numéro d\u2019identification",Institution,Département,Courriel,Test',
        "Prénom,Nom,Numéro d'identification,Institution,Département,Adresse de courriel,Test",
        'Nombre,Apellido(s),"Número de ID",Institución,Departamento,"Dirección de correo",Tarea',
        "Nom,Cognoms,Número ID,Institució,Departament,Adreça electrònica,Tasca",
        "Nome,Apelido,Número de identificação (ID),Instituição,Departamento,Endereço de e-mail,Teste",
        "Nome,Cognome,Codice identificativo,Istituzione,Dipartimento,Indirizzo email,Quiz",
        "Voornaam,Achternaam,ID-nummer,Instituut,Afdeling,E-mailadres,Test",
        "Imię,Nazwisko,Numer ID,Instytucja,Wydział,E-mail,Test",
        "Förnamn,Efternamn,ID-nummer,Institution,Avdelning,E-postadress,Test",
        "Имя,Фамилия,Индивидуальный номер,Учреждение,Отдел,Адрес электронной почты,Тест",
    ],
)
def test_moodle_in_each_language(header):
    assert read(header + MOODLE) == ([KEN, IDA], [])


@pytest.mark.parametrize(
    ("data", "people", "left_out"),
    [
        pytest.param(
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab (7),Current Score\n,,,,,Manual Posting,\n"
            "    Punkte möglich,,,,,10.00,(read only)\nKen Date,1,4001,kd@example.edu,A,9.00,90\n"
            f'Ida Null,2,4002,in@example.edu,A,,\n"Student, Test",3,,,A,,\nTestperson,4,,{"3f" * 20},A,,\n',
            [KEN, IDA],
            [2, 3, 6, 7],
            id="Canvas",
        ),
        pytest.param(
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Lab [Total Pts: 10] |55"\n'
            '"Date"\t"Ken"\t"kd@example.edu"\t"4001"\t""\t""\n"Null"\t"Ida"\t"in@example.edu"\t"4002"\t""\t"9"\n'
            '"Ray_PreviewUser"\t"Al"\t"aray_previewuser"\t""\t""\t""\n'.encode("utf-16"),
            [KEN, IDA],
            [4],
            id="Blackboard",
        ),
        pytest.param(
            "OrgDefinedId,Last Name,First Name,Email,End-of-Line Indicator\n"
            "#4001,Date,Ken,kd@example.edu,#\n#4002,Null,Ida,in@example.edu,#\n",
            [KEN, IDA],
            [],
            id="Brightspace",
        ),
        pytest.param(
            "Nachname,Vorname,E-Mail-Adresse,Aufgabe\nDatum,,,1.9.2026\nPunkte,,,100\n"
            "Date,Ken,kd@example.edu,90\nNull,Ida,in@example.edu,\nClass average,,,90\n",
            NO_IDS,
            [2, 3, 6],
            id="Google Classroom",
        ),
        pytest.param(
            "Timestamp,Username,What is your name?,Your student number,Your tutor's address\n"
            "2026/09/01 9:00,kd@example.edu,Ken Date,4001,t@example.edu\n"
            "2026/09/01 9:05,in@example.edu,Ida Null,4002,t@example.edu\n",
            [KEN, IDA],
            [],
            id="Google Forms",
        ),
        pytest.param(
            "identifier,github_username,github_id,name\nKen Date,kend,71,kenny\nIda Null,,,\n",
            [("Ken Date", "", ""), ("Ida Null", "", "")],
            [],
            id="GitHub Classroom by name",
        ),
        pytest.param(
            "identifier,github_username,github_id,name\nkd@example.edu,kend,71,Ken Date\nin@example.edu,,,\n",
            [NO_IDS[0], ("", "", IDA[2])],
            [],
            id="GitHub Classroom by address",
        ),
        pytest.param(
            "identifier,github_username,github_id,name\n4001,kend,71,Ken Date\n4002,,,\n",
            [("Ken Date", "4001", ""), ("", "4002", "")],
            [],
            id="GitHub Classroom by number",
        ),
        pytest.param(
            "assignment_name,github_username,roster_identifier,points_awarded\nLab,kend,Ken Date,3\n",
            [("Ken Date", "", "")],
            [],
            id="GitHub Classroom's grades",
        ),
        pytest.param(
            "kd@example.edu\nin@example.edu", [("", "", KEN[2]), ("", "", IDA[2])], [], id="addresses"
        ),
        pytest.param(
            "Student,Login\nKen Date,kd@example.edu\nIda Null,in@example.edu\nAl Ray,aray\n",
            [*NO_IDS, ("Al Ray", "", "")],
            [],
            id="logins of which most are addresses",
        ),
        pytest.param(
            "name,email,tutor\nKen Date,,t@example.edu\nIda Null,in@example.edu,t@example.edu\n",
            [("Ken Date", "", ""), NO_IDS[1]],
            [],
            id="a first student without an address",
        ),
    ],
)
def test_each_systems_export(data, people, left_out):
    assert read(data) == (people, left_out)


def test_the_organisers_choices_override_what_is_detected():
    text = "Luokka 7\nKuka,Koodi,Name\nKen Date,4001,x\nTest Student,4002,y\n"
    columns = {Column.NAME: "kuka", Column.STUDENT_ID: "2"}
    assert read(text, columns=columns) == ([("Ken Date", "4001", "")], [1, 4])
    assert len(read(text, columns=columns, new_lines={4})[0]) == 2
    assert read("Ken Date,4001\n", header_line=0, columns=columns | {Column.NAME: "1"})[0] == [(*KEN[:2], "")]
    assert read("name,id\nKen,1\n", columns={Column.STUDENT_ID: "none"})[0] == [("Ken", "", "")]
    with pytest.raises(RefusedError, match=r"email_column: the roster has no column '4'.* from 1 to 3"):
        read(text, columns={Column.EMAIL: "4"})


@pytest.mark.parametrize("first", ["Ken Date", "Ken Date,4001", "Ken Date,Student"])
def test_a_first_student_who_is_taken_for_the_header_is_named(first):
    def parse(text, **choices):
        return parse_roster(text.encode(), choices=Choices(columns={Column.NAME: "1"}, **choices))

    text = f"{first}\n{first.replace('Ken', 'Ida')}\n"
    assert parse(text).notes[0].startswith("Line 1 is taken for the header, and is not imported: Ken Date")
    assert [each.name for each in parse(text, header_line=0).students] == ["Ken Date", "Ida Date"]
    assert parse("Name\nKen Date\n").notes == parse("Kuka\nKen Date\n", header_line=1).notes == []


@pytest.mark.parametrize("make", [make_xlsx, make_ods])
def test_a_workbook_is_read_from_its_first_sheet_with_a_header(make):
    data = make(
        {
            "Cover": [["Name", "Games"], ["Term", "Autumn"]],
            "Class": [["Games"], [""], *ROWS],
            "Staff": ROWS[:2],
        }
    )
    roster = parse_roster(data)
    assert (read(data), [each.line for each in roster.students]) == (([KEN, IDA], [1]), [4, 5])
    assert roster.notes[0].startswith("Only the sheet Class is read, and not: Cover, Staff.")


def repeat_row(rows, columns, content):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" {content}/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


def test_the_empty_rows_that_libreoffice_appends_are_harmless():
    assert read(make_ods({"Class": ROWS}, repeat_row(1_048_000, 1024, ""))) == ([KEN, IDA], [])


@pytest.mark.parametrize(
    ("make", "rows"),
    [
        (make_xlsx, '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        (make_xlsx, '<row r="1048576"><c r="CA1048576"><v>1</v></c></row>'),
        (make_xlsx, f'<row><c t="inlineStr"><is><t>{"x" * 5_000_000}</t></is></c></row>'),
        (make_ods, repeat_row(50_000, 1000, 'office:value-type="float" office:value="1"')),
    ],
    ids=["corners", "sparse", "compressed", "repeated"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(make, rows):
    data = make({"Class": ROWS}, rows)
    assert len(data) < 10_000
    with pytest.raises(RefusedError, match="too large to read"):
        parse_roster(data)
