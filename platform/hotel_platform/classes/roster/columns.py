"""Recognises a roster's columns by the headings that people and school systems give them."""

import unicodedata
from enum import StrEnum


class Column(StrEnum):
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    USERNAME = "username"
    EMAIL = "email"
    STUDENT_ID = "student id"


# Written without spaces, accents or capitals. If two columns match, the earlier spelling here wins.
_SPELLINGS = {
    Column.NAME: "fullname studentname name names student students pupil participant displayname "
    "lastnamefirstname lastfirst nomcomplet nombrecompleto naam",
    Column.FIRST_NAME: "firstname firstnames givenname givennames forename forenames first fname "
    "vorname prenom nombre nome voornaam",
    Column.LAST_NAME: "lastname surname familyname last lname nachname familienname nomdefamille nom "
    "apellidos apellido cognome achternaam",
    Column.USERNAME: "username user login loginname loginid sisloginid netid account handle benutzername "
    "identifiant usuario gebruikersnaam",
    Column.EMAIL: "email emailaddress emails mail emailadresse courriel adressemail correo correoelectronico",
    Column.STUDENT_ID: "studentid studentnumber studentno idnumber sisuserid sid matrikelnummer "
    "matriculationnumber rollnumber rollno numeroetudiant orgdefinedid userid id",
}
_BY_SPELLING = {
    word: (column, preference)
    for column, words in _SPELLINGS.items()
    for preference, word in enumerate(words.split())
}


def fold_text(text: str) -> str:
    """Lower-case the text and remove its accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def find_columns(cells: list[str]) -> dict[Column, int]:
    """The index of each known column, assuming that this row is the header."""
    known = [(found, index) for index, cell in enumerate(cells) if (found := _match_heading(cell))]
    columns = {column: index for (column, _), index in sorted(known, reverse=True)}
    # Beside "Vorname", "Name" is the surname; beside "Surname", it is the first name.
    missing = [half for half in (Column.FIRST_NAME, Column.LAST_NAME) if half not in columns]
    if len(missing) == 1 and Column.NAME in columns and _normalize(cells[columns[Column.NAME]]) == "name":
        columns[missing[0]] = columns.pop(Column.NAME)
    return columns


def _match_heading(cell: str) -> tuple[Column, int] | None:
    word = _normalize(cell.partition("(")[0])
    return _BY_SPELLING.get(word) or _BY_SPELLING.get(word.removeprefix("student"))


def _normalize(text: str) -> str:
    return "".join(filter(str.isalnum, fold_text(text[:100])))
