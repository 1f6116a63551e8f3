"""Reads a roster's file, which is delimited text or a workbook, into rows of clean cells."""

import csv
import io
import subprocess
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from hotel_platform.classes.models import MAX_MEMBERS
from hotel_platform.classes.roster import workbook_reader
from hotel_platform.classes.roster.cells import clean_text, is_address, remove_terminal_codes
from hotel_platform.classes.roster.columns import Column, match_headings
from hotel_platform.classes.roster.encoding import SAVE_AS_UTF8, decode
from hotel_platform.core.errors import RefusedError

MAX_BYTES = 1024 * 1024
MAX_COLUMNS = 200
TOO_MANY_STUDENTS = f"A class has {MAX_MEMBERS} members at most. Split the roster."
_MAX_ROWS = 2 * MAX_MEMBERS
_MAX_HEADER_ROW = 20
_WORKBOOK_SECONDS = 20
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = ",;\t|"
_SENTINEL = "\x03"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def get(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    @property
    def has_address(self) -> bool:
        return any(map(is_address, self.cells))


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    """The rows that are not blank. There is at least one."""
    encoding: str = ""
    """Empty for a workbook."""
    notes: list[str] = field(default_factory=list)


def read_table(data: bytes, encoding: str = "") -> Table:
    """The content decides the format, because Blackboard gives tab-separated text the extension .xls."""
    if len(data) > MAX_BYTES:
        raise RefusedError("A roster is 1 MiB at most. Keep only the names, ids and addresses.")
    if data.startswith(b"%PDF"):
        raise RefusedError("That is a PDF document. Export the roster as CSV or as a workbook.")
    table = _read_workbook(data) if data.startswith(_WORKBOOK_SIGNATURES) else _read_text(data, encoding)
    if not table.rows:
        raise RefusedError("The roster is empty. It needs a header, then one student on each line.")
    if len(table.rows) >= _MAX_ROWS:
        raise RefusedError(TOO_MANY_STUDENTS)
    return table


def find_header(rows: list[Row]) -> Row | None:
    """The early row with the most known headings, or else the first row that is as full as any."""
    early = rows[:_MAX_HEADER_ROW]
    best = max(early, key=_count_headings, default=None)
    if best is None:
        return None
    # Among the students, one cell such as the role "Student" does not make a header.
    is_among_students = any(row.has_address for row in early if row.line < best.line)
    if _count_headings(best) > is_among_students:
        return best
    fullest = max(early, key=lambda row: len(list(filter(None, row.cells))))
    return None if fullest.has_address else fullest


def _count_headings(row: Row | None) -> int:
    return len(match_headings(row.cells).keys() - {Column.TEAM}) if row and not row.has_address else 0


def _read_workbook(data: bytes) -> Table:
    command = [sys.executable, "-P", workbook_reader.__file__, str(MAX_COLUMNS)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_WORKBOOK_SECONDS, check=True)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        if getattr(error, "returncode", None) == workbook_reader.UNREADABLE:
            cause = "That file is damaged, has a password, or is not an .xlsx, .xls or .ods workbook."
        else:
            cause = "That workbook is too large to read. It may have a stray cell far from the others."
        raise RefusedError(f"{cause} Copy the students to a new sheet, or save them as CSV.") from None
    sheets = [
        (clean_text(name)[:40], [row for each in rows[:_MAX_ROWS] if any((row := _clean_row(*each)).cells)])
        for name, rows in msgspec.json.decode(done.stdout, type=list[tuple[str, list[Row]]])
        if rows
    ]
    if not sheets:
        return Table([])
    # A cover sheet may have one word such as Name or Students.
    name, rows = max(sheets, key=lambda each: min(2, _count_headings(find_header(each[1]))))
    others = ", ".join([other for other, _ in sheets if other != name][:12])
    note = f"Only the sheet {name} is read, and not: {others}. To import another, paste its cells."
    return Table(rows, notes=[note] if others else [])


def _read_text(data: bytes, encoding: str) -> Table:
    text, encoding = decode(data, encoding)
    # Colour codes go before the cells are split, because they contain semicolons.
    text = remove_terminal_codes(text.replace("\ufeff", "").rstrip("\0\x1a"))
    if "\0" in text:
        raise RefusedError(f"Read as {encoding}, that is not a text file. {SAVE_AS_UTF8}")
    return Table(_split_rows(text, _find_delimiter(text), strict=True, limit=_MAX_ROWS), encoding)


def _find_delimiter(text: str) -> str:
    """The one that gives the header with the most known headings, and then with the most cells."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = _split_rows(text, delimiter, strict=False, limit=_MAX_HEADER_ROW)
        if first := find_header(rows) or next(iter(rows), None):
            candidates.append((_count_headings(first), len(first.cells), delimiter))
    _, width, delimiter = max(candidates, key=lambda each: each[:2], default=(0, 0, ","))
    return "\0" if width == 1 else delimiter  # A list of "Lovelace, Ada" is one column.


def _split_rows(text: str, delimiter: str, *, strict: bool, limit: int) -> list[Row]:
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
            if any(cells) and any((row := _clean_row(line, cells)).cells):
                rows.append(row)
            if len(rows) == limit:
                break
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise RefusedError(f"Line {line} opens a quote that it never closes. {SAVE_AS_UTF8}") from None
    return rows


def _clean_row(line: int, cells: list[str]) -> Row:
    return Row(line, [clean_text(cell) for cell in cells[:MAX_COLUMNS]])
