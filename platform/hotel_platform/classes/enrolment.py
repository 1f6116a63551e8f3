"""From a roster to members: first a plan that changes nothing, then all of it or none."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services import check_spelling
from hotel_platform.classes.headings import without_accents
from hotel_platform.classes.models import MAX_ID_LENGTH, MAX_NAME_LENGTH, Classroom, Member
from hotel_platform.classes.roster import Student
from hotel_platform.classes.services import Slip, check_room, issue_links, lock_class
from hotel_platform.core.errors import ConflictError, RefusedError

_STALE = (
    "The class or its accounts have changed since the preview, so nothing was done. If you imported this "
    "roster already, make new first-login links on the class's page. Otherwise upload it again."
)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Outcome(StrEnum):
    CREATE = "create"
    INVITE = "invite"
    PRESENT = "present"
    REPEAT = "repeat"
    ERROR = "error"


@dataclass(frozen=True)
class Entry:
    """What becomes of one line."""

    student: Student
    outcome: Outcome
    username: str = ""
    remark: str = ""


def plan_enrolment(classroom: Classroom, students: Sequence[Student]) -> list[Entry]:
    planner = _Planner(classroom)
    # First those who name their account, so that no name that is made up takes theirs.
    entries = [planner.place(each) for each in sorted(students, key=lambda each: not each.username)]
    return sorted(entries, key=lambda entry: entry.student.line)


def enrol(classroom: Classroom, plan: Sequence[Entry], *, by: User, skip: Collection[int] = ()) -> list[Slip]:
    """Carry out a plan, but for the lines in `skip`. Gives the first-login links of the new accounts."""
    chosen = [entry for entry in plan if entry.student.line not in skip]
    if wrong := [entry for entry in chosen if entry.outcome is Outcome.ERROR]:
        lines = " ".join(f"Line {entry.student.line}: {entry.remark}" for entry in wrong[:10])
        raise RefusedError(f"Nothing was imported. {lines}")
    joining = [entry for entry in chosen if entry.outcome in (Outcome.CREATE, Outcome.INVITE)]
    try:
        with transaction.atomic():
            lock_class(classroom)
            if plan_enrolment(classroom, [entry.student for entry in plan]) != list(plan):
                raise ConflictError(_STALE)
            check_room(classroom, len(joining))
            members = _add_members(classroom, joining)
            return issue_links(classroom, [member for member in members if member.has_joined], by=by)
    except IntegrityError:
        raise ConflictError(_STALE) from None


def _add_members(classroom: Classroom, entries: list[Entry]) -> list[Member]:
    # The roster's address stays off the account, where it would outlast the class as a way in.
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
        )
        for entry in entries
    )


class _Planner:
    def __init__(self, classroom: Classroom) -> None:
        self._accounts = {name.lower(): name for name in User.objects.values_list("username", flat=True)}
        self._known: dict[tuple[int, str], list[Entry]] = {}
        for member in classroom.members.select_related("user").order_by("pk"):
            student = Student(0, member.name, member.user.username, member.email, member.student_id)
            self._remember(Entry(student, Outcome.PRESENT, student.username))

    def place(self, student: Student) -> Entry:
        try:
            _check(student)
            entry = self._as_known(student) or self._as_new(student)
        except ValidationError as error:
            return Entry(student, Outcome.ERROR, remark=" ".join(error.messages))
        self._remember(entry)
        return entry

    def _remember(self, entry: Entry) -> None:
        for kind, mark in enumerate(_marks(entry.student)):
            if mark:
                self._known.setdefault((kind, mark), []).append(entry)

    def _as_known(self, student: Student) -> Entry | None:
        marks = _marks(student)
        for kind, mark in enumerate(marks):
            for other in reversed(self._known.get((kind, mark), [])):
                theirs, line = _marks(other.student), other.student.line
                # A surer mark that differs tells two people apart, whatever else they share.
                if any(a and b and a != b for a, b in zip(marks[:kind], theirs, strict=False)):
                    continue
                if not line:
                    return Entry(student, Outcome.PRESENT, other.username)
                if marks != theirs:
                    raise ValidationError(
                        f"Line {line} has the same {_MARK_NAMES[kind]}. Give each student their own "
                        "username or student id."
                    )
                return Entry(student, Outcome.REPEAT, other.username, f"The same as line {line}.")
        return None

    def _as_new(self, student: Student) -> Entry:
        wanted = User.normalize_username(student.username)
        if wanted.lower() in self._accounts:
            return Entry(student, Outcome.INVITE, self._accounts[wanted.lower()])
        name = wanted or next(name for name in _usernames(student) if name.lower() not in self._accounts)
        self._accounts[name.lower()] = name
        return Entry(student, Outcome.CREATE, name)


_MARK_NAMES = ("username", "student id", "email address", "name")


def _marks(student: Student) -> tuple[str, ...]:
    """What a student is recognised by, surest first."""
    username = User.normalize_username(student.username)
    return tuple(mark.lower() for mark in (username, student.student_id, student.email, student.name))


def _check(student: Student) -> None:
    if not (student.name or student.username or student.email):
        raise ValidationError("It has no name, username or email address.")
    if len(student.name) > MAX_NAME_LENGTH or len(student.student_id) > MAX_ID_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most, and an id {MAX_ID_LENGTH}.")
    if _ROUNDED.fullmatch(student.student_id):
        raise ValidationError("The spreadsheet has rounded this id. Format the column as text.")
    if student.username:
        check_spelling(User.normalize_username(student.username))
    if len(student.email) > 254:
        raise ValidationError("An email address has 254 characters at most.")
    if student.email:
        validate_email(student.email)


def _usernames(student: Student) -> Iterator[str]:
    """Usernames are public, so one that is made up is only a first name and an initial."""
    last, _, first = student.name.partition(",")
    words = f"{first} {last}".split() or re.split(r"[._+-]", student.email.partition("@")[0])
    plain = [word for word in ("".join(filter(str.isalnum, without_accents(each))) for each in words) if word]
    stem = f"{plain[0][:20]}.{plain[-1][0]}" if len(plain) > 1 else "".join(plain)[:20]
    stem = User.normalize_username(stem)
    try:
        check_spelling(stem)
    except ValidationError:
        stem = "student"
    yield stem
    yield from (f"{stem}{number}" for number in count(2))
