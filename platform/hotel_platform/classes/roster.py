"""Reading a list of students, as spreadsheets save it."""

import codecs
import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from hotel_platform.classes.headings import Column, columns_of
from hotel_platform.classes.models import MAX_MEMBERS
from hotel_platform.core.errors import RefusedError

MAX_BYTES = 1024 * 1024
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20
_MAX_COLUMNS = 200
_END = "\x03"
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_NOTHING = {"-", "\u2013", "\u2014", "n/a", "#n/a", "null"}
_FOOTER = re.compile(r"(grand )?totals?\b.*|points possible", re.IGNORECASE)
_SAVE_AGAIN = 'In your spreadsheet, save it as "CSV UTF-8".'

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
    notes: list[str]
    """What was guessed or left out, for the organiser to check."""


def read_roster(data: bytes) -> Roster:
    """Raises `RefusedError` if the file cannot be read as a whole. Single cells are not judged here."""
    notes: list[str] = []
    (_, header), columns, rows = _table(_decode(data, notes))
    if unread := [cell for index, cell in enumerate(header) if cell and index not in columns.values()]:
        notes.append(f"Columns that are not read: {', '.join(cell[:40] for cell in unread[:12])}.")
    students, passed_over = [], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise RefusedError(
                f"Line {line} has more cells than the header. Put quotes round a name with a comma in it."
            )
        student = _student(line, cells, columns)
        first = next(filter(None, cells))
        is_rule = not any(letter.isalnum() for cell in cells for letter in cell)
        is_remark = is_rule or (first.startswith("#") and len(header) > 1 and not any(cells[1:]))
        if student == Student(line) or cells == header or _FOOTER.fullmatch(first) or is_remark:
            passed_over.append(str(line))
        else:
            students.append(student)
    if passed_over:
        notes.append(f"Lines that name no student: {', '.join(passed_over[:20])}.")
    if not students:
        raise RefusedError("The roster has a header but no students. Put one on each line below it.")
    if len(students) > MAX_MEMBERS:
        raise RefusedError(f"A class has {MAX_MEMBERS} members at most. Split the roster.")
    return Roster(students, notes)


def _decode(data: bytes, notes: list[str]) -> str:
    if len(data) > MAX_BYTES:
        raise RefusedError("A roster is 1 MiB at most. Keep only the names, ids and addresses.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise RefusedError(f"That is a workbook or document, not a CSV file. {_SAVE_AGAIN}")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data.count(0) > len(data) / 4:
        encoding = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = _legacy(data)
        notes.append(f"The file is not in Unicode, so check the accents. If they are wrong: {_SAVE_AGAIN}")
    text = text.replace("\ufeff", "").rstrip("\0\x1a")
    if "\0" in text:
        raise RefusedError(f"That is not a text file. {_SAVE_AGAIN}")
    return text


def _legacy(data: bytes) -> str:
    """Excel's plain "CSV", on Windows or on a Mac: whichever reads as more small letters, as names have."""
    readings = [data.decode(encoding, errors="replace") for encoding in ("cp1252", "mac_roman")]
    return max(readings, key=lambda text: sum(c.islower() and c <= "\u00ff" for c in text))


def _table(text: str) -> tuple[Row, dict[Column, int], list[Row]]:
    """The header is the early row in which most columns are known, with whichever delimiter."""
    candidates = [
        (columns_of(row[1]), row, delimiter)
        for delimiter in _DELIMITERS
        for row in _rows(text, delimiter, strict=False, most=_HEADER_WITHIN)
    ]
    if not candidates:
        raise RefusedError("The roster is empty. It needs a header, then one student on each line.")
    columns, header, delimiter = max(
        candidates, key=lambda each: (len(each[0]), -each[1][0], len(each[1][1]))
    )
    if not columns.keys() - {Column.STUDENT_ID}:
        raise RefusedError(
            "The roster has no header that names its columns. Add a first line such as: name, email, "
            "student id. It needs a column name (or first name and last name), username or email."
        )
    if len(header[1]) == 1:
        delimiter = "\0"  # A list of "Lovelace, Ada" is one column.
    rows = _rows(text, delimiter, strict=True, most=2 * MAX_MEMBERS)
    if len(rows) == 2 * MAX_MEMBERS:
        raise RefusedError(f"A class has {MAX_MEMBERS} members at most. Split the roster.")
    return header, columns, [row for row in rows if row[0] > header[0]]


def _rows(text: str, delimiter: str, *, strict: bool, most: int) -> list[Row]:
    """Those that are not blank, each with the line on which it starts."""
    # The reader would let an open quote swallow the rest of the file. Then this last line is in a cell.
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(f"\n{_END}"):
                raise csv.Error
            if any(tidy := [_tidy(cell) for cell in cells[:_MAX_COLUMNS]]):
                rows.append((line, tidy))
            if len(rows) == most:
                break
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise RefusedError(f"Line {line} opens a quote that it never closes. {_SAVE_AGAIN}") from None
    return rows


def _tidy(cell: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", cell).split())
    # The joiners are part of the spelling in Persian and Indic scripts.
    text = "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d").strip()
    # Both are ways of telling Excel to keep leading zeros.
    if kept := re.fullmatch(r'="(.*)"|\'(\d+)', text):
        text = kept[1] or kept[2] or ""
    return "" if text.lower() in _NOTHING else text


def _student(line: int, cells: list[str], columns: dict[Column, int]) -> Student:
    def cell(column: Column) -> str:
        index = columns.get(column, len(cells))
        return cells[index] if index < len(cells) else ""

    halves = f"{cell(Column.FIRST_NAME)} {cell(Column.LAST_NAME)}".strip()
    has_both = Column.FIRST_NAME in columns and Column.LAST_NAME in columns
    name = (has_both and halves) or cell(Column.NAME) or halves
    email = cell(Column.EMAIL).removeprefix("mailto:")
    return Student(line, name, cell(Column.USERNAME), email, cell(Column.STUDENT_ID))
