"""Parses a list of students from the many forms in which school systems and spreadsheets save it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Self

from hotel_platform.classes.models import MAX_MEMBERS
from hotel_platform.classes.roster.cells import (
    clean_identifier,
    clean_name,
    find_address,
    fold_words,
    is_address,
    is_number,
)
from hotel_platform.classes.roster.columns import Column, Columns, find_columns, match_headings
from hotel_platform.classes.roster.groups import choose_teams
from hotel_platform.classes.roster.tables import TOO_MANY_STUDENTS, Row, Table, find_header, read_table
from hotel_platform.core.errors import RefusedError

_SUMMARY = re.compile(
    r"((grand )?totals?|(class )?average)\b.*|(max(imum)? )?points( possible)?|(due )?date", re.IGNORECASE
)
_POINTS = re.compile(r"\d+[.,]\d\d")
_TEST_NAMES = (["student", "test"], ["demo", "student"])
# Canvas's test student has a hash for a login, in every language. Blackboard's has a suffix.
_TEST_LOGIN = re.compile(r"[0-9a-f]{40}|.*_previewuser")


@dataclass(frozen=True)
class Choices:
    """What the organiser has said about a file. Whatever is not given is detected."""

    header_line: int | None = None
    """0 if there is no header."""
    columns: Mapping[Column, str] = field(default_factory=dict)
    new_lines: frozenset[int] = frozenset()
    """Lines that are students of their own, though they look like a summary, a repeat or a member's name."""

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """`fields` are those of the preview's form, which the API shares."""
        columns = {column: text for column in Column if (text := fields.get(f"{column}_column"))}
        return cls(fields.get("header_line"), columns, frozenset(fields.get("new_lines", ())))


@dataclass(frozen=True)
class Student:
    line: int
    name: str = ""
    username: str = ""
    email: str = ""
    student_id: str = ""
    repeats: int = 0
    """The earlier line that is the same in every column, if there is one."""
    is_new: bool = False
    """Whether it is one of `Choices.new_lines`."""
    team: str = ""


@dataclass(frozen=True)
class LeftOut:
    line: int
    text: str
    reason: str
    can_be_added: bool


@dataclass(frozen=True)
class Layout:
    """How a file was read."""

    encoding: str
    header_line: int
    headings: list[str]
    examples: list[str]
    columns: Columns


@dataclass(frozen=True)
class Roster:
    layout: Layout
    students: list[Student]
    left_out: list[LeftOut]
    notes: list[str]
    """The sheets, columns and lines that were ignored, for the organiser to check."""


class LayoutError(RefusedError):
    """The file can be read, but other `Choices` are needed to find its students."""

    def __init__(self, message: str, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout


def parse_roster(data: bytes, encoding: str = "", choices: Choices | None = None) -> Roster:
    """Raises `RefusedError` if the file is unreadable. Cells are validated later, in `plan_enrolment`."""
    table, choices = read_table(data, encoding), choices or Choices()
    layout = _find_layout(table, choices)
    rows = [row for row in table.rows if row.line > layout.header_line]
    _check_layout(layout, rows)
    lines = [(row, _build_student(row, layout.columns)) for row in rows]
    reasons = dict(_find_other_lines(lines, layout))
    students, first_lines = [], dict[tuple[str, ...], int]()
    for row, student in lines:
        is_new = row.line in choices.new_lines
        if is_new or row.line not in reasons:
            reasons.pop(row.line, None)
            cells = tuple(row.get(index).casefold() for index in range(len(layout.headings)))
            students.append(
                replace(student, repeats=0 if is_new else first_lines.get(cells, 0), is_new=is_new)
            )
            first_lines.setdefault(cells, row.line)
    if len(students) > MAX_MEMBERS:
        raise RefusedError(TOO_MANY_STUDENTS)
    if not students:
        raise LayoutError("The roster has a header but no students. Put one on each line below it.", layout)
    reasons |= {row.line: "It is above the header." for row in table.rows if row.line < layout.header_line}
    left_out = [
        LeftOut(
            row.line,
            ", ".join(filter(None, row.cells))[:100],
            reasons[row.line],
            row.line > layout.header_line,
        )
        for row in table.rows
        if row.line in reasons
    ]
    notes = [*table.notes, *_write_notes(layout, left_out, choices)]
    if (column := layout.columns.get(Column.TEAM)) is not None:
        distinct = {student.line for student in students if not student.repeats}
        groups = {row.line: row.get(column) for row in rows if row.line in distinct}
        teams, remarks = choose_teams(
            layout.headings[column], groups, is_chosen=Column.TEAM in choices.columns
        )
        students, notes = [replace(each, team=teams.get(each.line, "")) for each in students], notes + remarks
    return Roster(layout, students, left_out, notes)


def _find_layout(table: Table, choices: Choices) -> Layout:
    if choices.header_line is None:
        header = find_header(table.rows)
    else:
        header = next((row for row in table.rows if row.line == choices.header_line), None)
        if choices.header_line and header is None:
            raise RefusedError(f"Line {choices.header_line} is blank, so it cannot be the header.")
    header = header or Row(0, [""] * max(len(row.cells) for row in table.rows))
    rows = [row for row in table.rows if row.line > header.line]
    body = [[row.get(index) for row in rows] for index in range(len(header.cells))]
    # Rows such as Points come first, and a test student last.
    examples = [next(filter(None, cells[len(cells) // 2 :] + cells), "") for cells in body]
    columns = find_columns(header.cells, body, choices.columns)
    return Layout(table.encoding, header.line, header.cells, examples, columns)


def _check_layout(layout: Layout, rows: list[Row]) -> None:
    if not layout.columns.keys() - {Column.STUDENT_ID, Column.TEAM}:
        raise LayoutError(
            "The roster has no header that names a column of names, usernames or addresses. "
            "Choose the columns, or add a first line such as: name, email, student id.",
            layout,
        )
    if long := next((row for row in rows if any(row.cells[len(layout.headings) :])), None):
        advice = "Put quotes around a name that has a comma."
        raise LayoutError(f"Line {long.line} has more cells than the header. {advice}", layout)


def _build_student(row: Row, columns: Columns) -> Student:
    full, first, last = (
        clean_name(row.get(columns.get(each))) for each in (Column.NAME, Column.FIRST_NAME, Column.LAST_NAME)
    )
    username, email, student_id = (
        clean_identifier(row.get(columns.get(each)))
        for each in (Column.USERNAME, Column.EMAIL, Column.STUDENT_ID)
    )
    joined = f"{first} {last}".strip()
    has_both = Column.FIRST_NAME in columns and Column.LAST_NAME in columns
    name = (has_both and joined) or full or joined
    # A login is often an address or a student number, and one column may hold all three kinds.
    email = ("" if email == username else email) or find_address(f"{username} {name}")
    student_id = student_id or (username if is_number(username) and "@" not in username else "")
    return Student(row.line, "" if is_address(name) else name, username, email, student_id)


def _find_other_lines(lines: list[tuple[Row, Student]], layout: Layout) -> Iterator[tuple[int, str]]:
    """Yield each line that is not a student, with the reason."""
    halves = [
        layout.columns[each] for each in (Column.FIRST_NAME, Column.LAST_NAME) if each in layout.columns
    ]
    # In any language, a gradebook puts its rows of dates and points before the first student with an id.
    top = len(list(takewhile(lambda each: not _is_identified(each[1]), lines)))
    if 2 * sum(_is_identified(student) for _, student in lines) <= len(lines) - top:
        top = 0
    for position, (row, student) in enumerate(lines):
        first = next(filter(None, row.cells))
        has_two_names = sum(any(map(str.isalpha, row.get(index))) for index in halves) == 2
        is_comment = first.startswith("#") and len(layout.headings) > 1 and not any(row.cells[1:])
        has_figures = position < top and (len(halves) == 2 or any(map(_POINTS.fullmatch, row.cells)))
        if row.cells == layout.headings:
            yield row.line, "It repeats the header."
        elif is_comment or not (fold_words(student.name) or _is_identified(student)):
            yield row.line, "It names nobody."
        elif sorted(fold_words(student.name)) in _TEST_NAMES or _TEST_LOGIN.fullmatch(student.username):
            yield row.line, "It looks like the system's test student."
        elif (has_figures or _SUMMARY.fullmatch(first)) and not (has_two_names or row.has_address):
            yield row.line, "It looks like a row of dates, points or totals."


def _is_identified(student: Student) -> bool:
    return bool(fold_words(f"{student.username} {student.email} {student.student_id}"))


def _write_notes(layout: Layout, left_out: list[LeftOut], choices: Choices) -> Iterator[str]:
    used = layout.columns.values()
    is_guessed = layout.header_line and choices.header_line is None
    if is_guessed and set(match_headings(layout.headings).values()).isdisjoint(used):
        text = ", ".join(filter(None, layout.headings))[:100]
        advice = "If it is a student, set the header's line to 0."
        yield f"Line {layout.header_line} is taken for the header, and is not imported: {text}. {advice}"
    if ignored := [cell for index, cell in enumerate(layout.headings) if cell and index not in used]:
        yield f"Ignored columns: {', '.join(cell[:40] for cell in ignored[:12])}."
    if left_out:
        yield f"Ignored lines, which name no student: {', '.join(str(each.line) for each in left_out[:20])}."
    if not layout.columns.keys() & {Column.NAME, Column.FIRST_NAME, Column.LAST_NAME}:
        yield "No column of names was found. If there is one, choose it."
