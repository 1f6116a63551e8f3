"""A class's final marks, in the shapes that the gradebooks of Canvas and Moodle import."""

from collections.abc import Iterator

from django.db.models import TextChoices
from django.http import QueryDict, StreamingHttpResponse
from django.utils.text import slugify

from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.core.csv_export import csv_response
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.marks.selectors.sheets import Mark, MarkState, Sheet

_POINTS_POSSIBLE = "Points Possible"


class CanvasId(TextChoices):
    """The column of a Canvas gradebook from which a class's student ids came."""

    SIS_USER_ID = "sis_user_id", "SIS User ID"
    ID = "id", "ID"
    SIS_LOGIN_ID = "sis_login_id", "SIS Login ID"


def export_marks(sheet: Sheet, system: str, query: QueryDict, *, by: User) -> StreamingHttpResponse:
    """`system` is Canvas or Moodle, and `query` may have `partial` and `ids`."""
    partial, ids = query.get("partial") or "false", query.get("ids") or CanvasId.SIS_USER_ID
    if partial not in ("true", "false") or ids not in CanvasId.values:
        raise RefusedError(f"partial must be true or false, and ids one of {', '.join(CanvasId.values)}.")
    report, marks = sheet.report, _get_final_marks(sheet, partial == "true")
    header, *rows = (
        _to_canvas(sheet, marks, CanvasId(ids)) if system == "Canvas" else _to_moodle(sheet, marks)
    )
    summary = f"Exported {len(marks)} of the marks of {report} for {system}."
    audit.record(by, "marks.export", summary, event=report.classroom)
    origin = f"{report.season.ladder.slug}-season-{report.season.number}-revision-{report.revision_number}"
    end = f"{'partial-' if sheet.pending else ''}{system.lower()}.csv"
    filename = f"{slugify(report.classroom.name)[:50] or 'class'}-{origin}-{end}"
    # Canvas may keep the byte order mark as part of the first cell.
    return csv_response(filename, map(str, header), rows, quote_header=False)


def _to_canvas(sheet: Sheet, marks: list[Mark], ids: CanvasId) -> Iterator[list[object]]:
    """Canvas needs the first five columns in this order, and takes any other for an assignment.

    It drops one that is read only. A custom column of the course must come straight after Section.
    """
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Team", _name_assignment(sheet)]
    yield [_POINTS_POSSIBLE, "", "", "", "", "(read only)", sheet.total]
    for mark in marks:
        person = mark.row.person
        # Canvas would take a student with these words in their name for the row of the points.
        name = (person.name or person.username).replace(_POINTS_POSSIBLE, _POINTS_POSSIBLE.lower())
        login = person.email or person.username
        keys = {CanvasId.ID: "", CanvasId.SIS_USER_ID: "", CanvasId.SIS_LOGIN_ID: login}
        keys[ids] = person.student_id or keys[ids]
        yield [name, *keys.values(), "", mark.team, mark.points]


def _to_moodle(sheet: Sheet, marks: list[Mark]) -> Iterator[list[object]]:
    yield ["Email address", "ID number", "Username", "Name", "Team", _name_assignment(sheet)]
    for mark in marks:
        person = mark.row.person
        # Moodle gives the mark of a row whose key is empty, or 0, to the student of the row above.
        keys = [
            f"none for {person.username}" if key in ("", "0") else key
            for key in (person.email, person.student_id, person.username)
        ]
        yield [*keys, person.name, mark.team, mark.points]


def _get_final_marks(sheet: Sheet, partial: bool) -> list[Mark]:
    """A student without a final mark gets no row, because an empty cell would erase a grade."""
    if sheet.is_preview:
        raise ConflictError(f"These marks are only a preview. Export them once {sheet.report} has closed.")
    if sheet.pending and not partial:
        raise ConflictError(
            f"{len(sheet.pending)} of the marks are not final yet. Wait for them, override them, or leave "
            "those students out with partial=true."
        )
    return [mark for mark in sheet.marks if mark.state is MarkState.FINAL]


def _name_assignment(sheet: Sheet) -> str:
    """Unlike a ladder's name, its slug cannot hold a heading that Canvas reserves, such as Final Score."""
    season = sheet.report.season
    return f"Hotel {season.ladder.slug} season {season.number}"
