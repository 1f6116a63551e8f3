"""What the columns of a roster are called, by school systems and by people."""

import unicodedata
from enum import StrEnum


class Column(StrEnum):
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    USERNAME = "username"
    EMAIL = "email"
    STUDENT_ID = "student id"


# Without spaces, accents or capitals. Of two columns of one kind, the one that is listed first here is read.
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
_MEANINGS = {
    word: (column, preference)
    for column, words in _SPELLINGS.items()
    for preference, word in enumerate(words.split())
}


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def columns_of(cells: list[str]) -> dict[Column, int]:
    """Where each kind of column is, if this row is the header."""
    known = [(meaning, index) for index, cell in enumerate(cells) if (meaning := _meaning(cell))]
    columns = {column: index for (column, _), index in sorted(known, reverse=True)}
    # Beside "Vorname", "Name" is the surname; beside "Surname", it is the first name.
    missing = [half for half in (Column.FIRST_NAME, Column.LAST_NAME) if half not in columns]
    if len(missing) == 1 and Column.NAME in columns and _letters(cells[columns[Column.NAME]]) == "name":
        columns[missing[0]] = columns.pop(Column.NAME)
    return columns


def _meaning(cell: str) -> tuple[Column, int] | None:
    word = _letters(cell.partition("(")[0])
    return _MEANINGS.get(word) or _MEANINGS.get(word.removeprefix("student"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, without_accents(text[:100])))
