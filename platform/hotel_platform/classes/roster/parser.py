"""Parses a list of students from CSV, in the many forms in which spreadsheets save it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from hotel_platform.classes.models import MAX_MEMBERS
from hotel_platform.classes.roster.columns import Column, find_columns
from hotel_platform.classes.roster.encoding import SAVE_AS_UTF8, decode
from hotel_platform.core.errors import RefusedError

MAX_BYTES = 1024 * 1024
_DELIMITERS = ",;\t|"
_MAX_HEADER_ROW = 20
_MAX_COLUMNS = 200
_SENTINEL = "\x03"
_EMPTY_VALUES = {"-", "\u2013", "\u2014", "n/a", "#n/a", "null"}
_FOOTER = re.compile(r"(grand )?totals?\b.*|points possible", re.IGNORECASE)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Student:
    line: int
    name: str = ""
    username: str = ""
    email: str = ""
    student_id: str = ""


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    encoding: str
    notes: list[str]
    """The columns and lines that were ignored, for the organiser to check."""


def parse_roster(data: bytes, encoding: str = "") -> Roster:
    """Raises `RefusedError` if the file is unreadable. Cells are validated later, in `plan_enrolment`."""
    if len(data) > MAX_BYTES:
        raise RefusedError("A roster is 1 MiB at most. Keep only the names, ids and addresses.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise RefusedError(f"That is a workbook or document, not a CSV file. {SAVE_AS_UTF8}")
    text, encoding = decode(data, encoding)
    (_, header), columns, rows = _read_table(text.replace("\ufeff", "").rstrip("\0\x1a"), encoding)
    notes = []
    if ignored := [cell for index, cell in enumerate(header) if cell and index not in columns.values()]:
        notes.append(f"Ignored columns: {', '.join(cell[:40] for cell in ignored[:12])}.")
    students, skipped = [], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise RefusedError(
                f"Line {line} has more cells than the header. Put quotes around a name that has a comma."
            )
        student = _build_student(line, cells, columns)
        first = next(filter(None, cells))
        is_separator = not any(letter.isalnum() for cell in cells for letter in cell)
        is_comment = is_separator or (first.startswith("#") and len(header) > 1 and not any(cells[1:]))
        if student == Student(line) or cells == header or _FOOTER.fullmatch(first) or is_comment:
            skipped.append(str(line))
        else:
            students.append(student)
    if skipped:
        notes.append(f"Ignored lines, which name no student: {', '.join(skipped[:20])}.")
    if not students:
        raise RefusedError("The roster has a header but no students. Put one on each line below it.")
    if len(students) > MAX_MEMBERS:
        raise RefusedError(f"A class has {MAX_MEMBERS} members at most. Split the roster.")
    return Roster(students, encoding, notes)


def _read_table(text: str, encoding: str) -> tuple[Row, dict[Column, int], list[Row]]:
    """The header is whichever of the first rows has the most known columns, under any delimiter."""
    if "\0" in text:
        raise RefusedError(f"Read as {encoding}, that is not a text file. {SAVE_AS_UTF8}")
    candidates = [
        (find_columns(row[1]), row, delimiter)
        for delimiter in _DELIMITERS
        for row in _read_rows(text, delimiter, strict=False, limit=_MAX_HEADER_ROW)
    ]
    if not candidates:
        raise RefusedError("The roster is empty. It needs a header, then one student on each line.")
    columns, header, delimiter = max(candidates, key=lambda c: (len(c[0]), -c[1][0], len(c[1][1])))
    if not columns.keys() - {Column.STUDENT_ID}:
        raise RefusedError(
            f"Read as {encoding}, the roster has no header that names its columns. Add a first line such as: "
            "name, email, student id. It needs name (or first name and last name), username or email."
        )
    if len(header[1]) == 1:
        delimiter = "\0"  # A list of "Lovelace, Ada" is one column.
    rows = _read_rows(text, delimiter, strict=True, limit=2 * MAX_MEMBERS)
    if len(rows) == 2 * MAX_MEMBERS:
        raise RefusedError(f"A class has {MAX_MEMBERS} members at most. Split the roster.")
    return header, columns, [row for row in rows if row[0] > header[0]]


def _read_rows(text: str, delimiter: str, *, strict: bool, limit: int) -> list[Row]:
    """The rows that are not blank, each with the number of the line on which it starts."""
    # An unclosed quote silently takes in the rest of the file. The sentinel then ends up inside a cell.
    lines = io.StringIO(f"{text}\n{_SENTINEL}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(f"\n{_SENTINEL}"):
                raise csv.Error
            if any(cleaned := [_clean_cell(cell) for cell in cells[:_MAX_COLUMNS]]):
                rows.append((line, cleaned))
            if len(rows) == limit:
                break
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise RefusedError(f"Line {line} opens a quote that it never closes. {SAVE_AS_UTF8}") from None
    return rows


def _clean_cell(cell: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", cell).split())
    # The joiners are part of the spelling in Persian and Indic scripts.
    text = "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d").strip()
    # Both are ways of telling Excel to keep leading zeros.
    if quoted := re.fullmatch(r'="(.*)"|\'(\d+)', text):
        text = quoted[1] or quoted[2] or ""
    return "" if text.lower() in _EMPTY_VALUES else text


def _build_student(line: int, cells: list[str], columns: dict[Column, int]) -> Student:
    def cell(column: Column) -> str:
        index = columns.get(column, len(cells))
        return cells[index] if index < len(cells) else ""

    joined = f"{cell(Column.FIRST_NAME)} {cell(Column.LAST_NAME)}".strip()
    has_both = Column.FIRST_NAME in columns and Column.LAST_NAME in columns
    name = (has_both and joined) or cell(Column.NAME) or joined
    email = cell(Column.EMAIL).removeprefix("mailto:")
    return Student(line, name, cell(Column.USERNAME), email, cell(Column.STUDENT_ID))
