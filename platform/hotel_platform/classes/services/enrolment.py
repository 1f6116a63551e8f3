"""Imports a roster: `plan_enrolment` changes nothing, and `enrol` applies all of its plan or none."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import validate_username
from hotel_platform.classes import conf
from hotel_platform.classes.models import MAX_ID_LENGTH, MAX_NAME_LENGTH, Classroom, Member
from hotel_platform.classes.roster.columns import fold_text
from hotel_platform.classes.roster.parser import Student
from hotel_platform.classes.services.membership import IssuedLink, check_capacity, issue_links, lock_class
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError

_STALE = (
    "The class or its accounts have changed since the preview, so nothing was done. If you imported this "
    "roster already, make new first-login links on the class's page. Otherwise upload it again."
)
_SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Outcome(StrEnum):
    CREATE = "create"
    INVITE = "invite"
    PRESENT = "present"
    REPEAT = "repeat"
    ERROR = "error"


@dataclass(frozen=True)
class PlannedLine:
    """What the import will do with one line of the roster."""

    student: Student
    outcome: Outcome
    username: str = ""
    remark: str = ""


def plan_enrolment(classroom: Classroom, students: Sequence[Student]) -> list[PlannedLine]:
    planner = _Planner(classroom)
    # Lines with a username go first, so that no generated username takes theirs.
    entries = [planner.plan_line(each) for each in sorted(students, key=lambda each: not each.username)]
    return sorted(entries, key=lambda entry: entry.student.line)


def enrol(
    classroom: Classroom, plan: Sequence[PlannedLine], *, by: User, skip: Collection[int] = ()
) -> list[IssuedLink]:
    """Apply a plan, except for the lines in `skip`. Returns the new accounts' first-login links."""
    chosen = [entry for entry in plan if entry.student.line not in skip]
    if invalid := [entry for entry in chosen if entry.outcome is Outcome.ERROR]:
        lines = " ".join(f"Line {entry.student.line}: {entry.remark}" for entry in invalid[:10])
        raise RefusedError(f"Nothing was imported. {lines}")
    joining = [entry for entry in chosen if entry.outcome in (Outcome.CREATE, Outcome.INVITE)]
    try:
        with transaction.atomic():
            hooks.before_author_action.call()
            lock_class(classroom)
            if plan_enrolment(classroom, [entry.student for entry in plan]) != list(plan):
                raise ConflictError(_STALE)
            check_capacity(classroom, len(joining))
            members = _add_members(classroom, joining)
            created = [member for member in members if member.has_joined]
            if members:
                summary = f"Imported a roster: {len(created)} new, {len(members) - len(created)} invited."
                audit.record(by, "class.roster", summary, event=classroom)
            return issue_links(classroom, created, by=by)
    except IntegrityError:
        raise ConflictError(_STALE) from None


def _add_members(classroom: Classroom, entries: list[PlannedLine]) -> list[Member]:
    # The email address is not put on the account, where it would allow a reset after the class has gone.
    User.objects.bulk_create(
        User(username=entry.username, password=make_password(None))
        for entry in entries
        if entry.outcome is Outcome.CREATE
    )
    users = User.objects.in_bulk([entry.username for entry in entries], field_name="username")
    return Member.objects.bulk_create(
        Member(
            classroom=classroom,
            user=users[entry.username],
            name=entry.student.name,
            student_id=entry.student.student_id,
            email=entry.student.email,
            has_joined=entry.outcome is Outcome.CREATE,
            allows_reset=entry.outcome is Outcome.CREATE,
            # The only way into a new account is a page that states this period.
            keep_days=conf.KEEP_MARKS_DAYS if entry.outcome is Outcome.CREATE else None,
        )
        for entry in entries
    )


class _Planner:
    def __init__(self, classroom: Classroom) -> None:
        self._accounts = {name.lower(): name for name in User.objects.values_list("username", flat=True)}
        self._index: dict[tuple[int, str], list[PlannedLine]] = {}
        for member in classroom.members.select_related("user").order_by("pk"):
            student = Student(0, member.name, member.user.username, member.email, member.student_id)
            self._add_to_index(PlannedLine(student, Outcome.PRESENT, student.username))

    def plan_line(self, student: Student) -> PlannedLine:
        try:
            _validate(student)
            entry = self._match_existing(student) or self._plan_new(student)
        except ValidationError as error:
            return PlannedLine(student, Outcome.ERROR, remark=" ".join(error.messages))
        self._add_to_index(entry)
        return entry

    def _add_to_index(self, entry: PlannedLine) -> None:
        for kind, key in enumerate(_get_identifiers(entry.student)):
            if key:
                self._index.setdefault((kind, key), []).append(entry)

    def _match_existing(self, student: Student) -> PlannedLine | None:
        keys = _get_identifiers(student)
        for kind, key in enumerate(keys):
            for other in reversed(self._index.get((kind, key), [])):
                other_keys, line = _get_identifiers(other.student), other.student.line
                # If a more reliable identifier differs, they are two people, whatever else they share.
                if any(a and b and a != b for a, b in zip(keys[:kind], other_keys, strict=False)):
                    continue
                if not line:
                    return PlannedLine(student, Outcome.PRESENT, other.username)
                if keys != other_keys:
                    raise ValidationError(
                        f"Line {line} has the same {_KEY_NAMES[kind]}. Give each student their own "
                        "username or student id."
                    )
                return PlannedLine(student, Outcome.REPEAT, other.username, f"The same as line {line}.")
        return None

    def _plan_new(self, student: Student) -> PlannedLine:
        requested = User.normalize_username(student.username)
        if requested.lower() in self._accounts:
            return PlannedLine(student, Outcome.INVITE, self._accounts[requested.lower()])
        unused = (name for name in _generate_usernames(student) if name.lower() not in self._accounts)
        name = requested or next(unused)
        self._accounts[name.lower()] = name
        return PlannedLine(student, Outcome.CREATE, name)


_KEY_NAMES = ("username", "student id", "email address", "name")


def _get_identifiers(student: Student) -> tuple[str, ...]:
    """The values that identify a student, the most reliable first."""
    username = User.normalize_username(student.username)
    return tuple(key.lower() for key in (username, student.student_id, student.email, student.name))


def _validate(student: Student) -> None:
    if not (student.name or student.username or student.email):
        raise ValidationError("It has no name, username or email address.")
    if len(student.name) > MAX_NAME_LENGTH or len(student.student_id) > MAX_ID_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most, and an id {MAX_ID_LENGTH}.")
    if _SCIENTIFIC_NOTATION.fullmatch(student.student_id):
        raise ValidationError("The spreadsheet has rounded this id. Format the column as text.")
    if student.username:
        validate_username(User.normalize_username(student.username))
    if len(student.email) > 254:
        raise ValidationError("An email address has 254 characters at most.")
    if student.email:
        validate_email(student.email)


def _generate_usernames(student: Student) -> Iterator[str]:
    """Usernames are public, so a generated one has only a first name and an initial."""
    last, _, first = student.name.partition(",")
    words = f"{first} {last}".split() or re.split(r"[._+-]", student.email.partition("@")[0])
    plain = [word for word in ("".join(filter(str.isalnum, fold_text(each))) for each in words) if word]
    stem = f"{plain[0][:20]}.{plain[-1][0]}" if len(plain) > 1 else "".join(plain)[:20]
    stem = User.normalize_username(stem)
    try:
        validate_username(stem)
    except ValidationError:
        stem = "student"
    yield stem
    yield from (f"{stem}{number}" for number in count(2))
