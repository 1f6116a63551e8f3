"""Recognises a roster's columns by their headings and their content, unless the organiser chooses them."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from hotel_platform.classes.roster.cells import clean_identifier, fold_words, is_address, is_number
from hotel_platform.core.errors import RefusedError

NO_COLUMN = "none"


class Column(StrEnum):
    NAME = "name"
    FIRST_NAME = "first_name"
    LAST_NAME = "last_name"
    STUDENT_ID = "student_id"
    EMAIL = "email"
    USERNAME = "username"
    TEAM = "team"


Columns = dict[Column, int]

# Written without spaces, accents or capitals. If two columns match, the earlier spelling here wins.
_SPELLINGS = {
    Column.NAME: "fullname studentname firstandlastname name names student students pupil participant "
    "displayname lastnamefirstname lastfirst nomcomplet nombrecompleto nomecompleto vollstandigername "
    "volledigenaam naam nom estudiante etudiant aluno studente teilnehmer",
    Column.FIRST_NAME: "firstname firstnames givenname givennames forename forenames first fname vorname "
    "prenom nombre nombres nome primeironome nomeproprio voornaam imie fornamn fornavn etunimi krestnijmeno "
    "jmeno keresztnev prenume имя ονομα",
    Column.LAST_NAME: "lastname surname familyname last lname nachname familienname nomdefamille apellidos "
    "apellido cognome cognoms sobrenome apelido achternaam nazwisko efternamn efternavn etternavn sukunimi "
    "prijmeni vezeteknev nume фамилия επωνυμο επιθετο",
    Column.USERNAME: "username user login loginname loginid sisloginid netid account handle benutzername "
    "anmeldename identifiant nomdutilisateur usuario nombredeusuario nomedeusuario nomedeutilizador "
    "identificacaodeusuario gebruikersnaam",
    Column.EMAIL: "email emailaddress emails mail emailadresse courriel adressemail correo correoelectronico",
    Column.STUDENT_ID: "studentid studentnumber studentno idnumber sisuserid sid matrikelnummer "
    "matriculationnumber rollnumber rollno numeroetudiant numerodetudiant studentnummer matricola matricula "
    "idnummer numerodidentification numerodeid numeroid numerodeidentificacion numerodeidentificacao "
    "codiceidentificativo numerid numeridentyfikacyjny numerindeksu tunnistenumero "
    "индивидуальныиномер orgdefinedid userid id",
    Column.TEAM: "team teamname projectteam projectgroup groupname group groups group1 teamnumber "
    "groupnumber equipe equipo squadra gruppe gruppen groupe groupes grupo grupos gruppo gruppi groep "
    "groepen",
}
_BY_SPELLING = {
    word: (column, preference)
    for column, words in _SPELLINGS.items()
    for preference, word in enumerate(words.split())
}
_QUESTION = re.compile(r"^(whatis|whats|please|enter|your)+")
# GitHub Classroom's column for the teacher's own list. Its "name" is from a profile, and often blank.
_GITHUB_IDENTIFIERS = ("identifier", "rosteridentifier")
_HALVES = (Column.FIRST_NAME, Column.LAST_NAME)


def match_headings(header: Sequence[str]) -> Columns:
    """The index of each known column, assuming that this row is the header."""
    words = [_normalize(cell) for cell in header]
    known = [(found, index) for index, word in enumerate(words) if (found := _look_up(word))]
    columns = {column: index for (column, _), index in sorted(known, reverse=True)}
    identifiers = [index for index, word in enumerate(words) if word in _GITHUB_IDENTIFIERS]
    if identifiers and "githubusername" in words:
        columns[Column.NAME] = identifiers[0]
    return columns


def find_columns(
    header: Sequence[str], body: Sequence[Sequence[str]], chosen: Mapping[Column, str]
) -> Columns:
    """`body` has the cells of each column. `chosen` gives a heading, a number from 1, or `NO_COLUMN`."""
    fixed = {column: _resolve(column, text, header) for column, text in chosen.items()}
    detected = _detect(header, body)
    if fixed.get(Column.NAME) is not None:
        fixed = dict.fromkeys(_HALVES) | fixed
    merged = {column: index for column, index in detected.items() if index not in fixed.values()} | fixed
    columns = {column: index for column, index in merged.items() if index is not None}
    # Beside "Vorname", "Name" is the surname; beside "Surname", it is the first name.
    missing = [half for half in _HALVES if half not in merged]
    is_half = Column.NAME in columns and _normalize(header[columns[Column.NAME]]) in ("name", "nom", "naam")
    if is_half and len(missing) == 1 and Column.NAME not in fixed:
        columns[missing[0]] = columns.pop(Column.NAME)
    return columns


def _detect(header: Sequence[str], body: Sequence[Sequence[str]]) -> Columns:
    columns = match_headings(header)
    addresses = [index for index, cells in enumerate(body) if _holds(cells, is_address)]
    if addresses and columns.get(Column.EMAIL) not in addresses:
        # A tutor's address is on many lines, and a student's on one.
        own = [index for index in addresses if 2 * len(set(body[index]) - {""}) > _count_filled(body[index])]
        logins = [index for index in own if index in columns.values()]
        if own and not (Column.EMAIL in columns and any(body[columns[Column.EMAIL]])):
            columns[Column.EMAIL] = (logins or own)[0]
    name = columns.get(Column.NAME)
    if name is not None and (name in addresses or _holds(body[name], is_number)):
        del columns[Column.NAME]
        if name not in addresses:
            columns.setdefault(Column.STUDENT_ID, name)
            if _normalize(header[name]) in _GITHUB_IDENTIFIERS:
                columns.setdefault(Column.USERNAME, name)  # Like a login, it is enough for an account.
        others = match_headings(["" if index == name else cell for index, cell in enumerate(header)])
        columns |= {Column.NAME: others[Column.NAME]} if Column.NAME in others else {}
    return columns


def _holds(cells: Sequence[str], is_kind: Callable[[str], bool]) -> bool:
    return 2 * sum(is_kind(clean_identifier(cell)) for cell in cells if cell) > _count_filled(cells)


def _count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell and clean_identifier(cell))


def _resolve(column: Column, text: str, header: Sequence[str]) -> int | None:
    if text.lower() == NO_COLUMN:
        return None
    numbers = [str(number) for number in range(1, len(header) + 1)]
    for names in (numbers, [cell.casefold() for cell in header]):
        if text.casefold() in names:
            return names.index(text.casefold())
    raise RefusedError(
        f"{column}_column: the roster has no column {text[:40]!r}. "
        f"Give a heading, a number from 1 to {len(header)}, or {NO_COLUMN}."
    )


def _look_up(word: str) -> tuple[Column, int] | None:
    word = _QUESTION.sub("", word)
    return _BY_SPELLING.get(word) or _BY_SPELLING.get(word.removeprefix("student"))


def _normalize(heading: str) -> str:
    return "".join(fold_words(heading[:100].partition("(")[0]))
