"""Works out what importing a roster would do. It changes nothing."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import get_reserved_names, validate_username
from hotel_platform.classes.models import MAX_ID_LENGTH, MAX_NAME_LENGTH, Classroom, Member
from hotel_platform.classes.roster.matching import IDENTIFIERS, Identity, match_members
from hotel_platform.classes.roster.parser import Student
from hotel_platform.classes.selectors.teams import Move, plan_moves
from hotel_platform.classes.usernames import generate_username, get_accounts, is_revealing

_SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_LABELS = {
    "username": "username",
    "student_id": "student id",
    "email": "email address",
    "name": "name",
    "team": "team",
}


class Outcome(StrEnum):
    CREATE = "create"
    INVITE = "invite"
    PRESENT = "present"
    REPEAT = "repeat"
    ERROR = "error"


@dataclass(frozen=True)
class Change:
    field: str
    old: str
    new: str

    @property
    def label(self) -> str:
        return _LABELS[self.field]


@dataclass(frozen=True)
class PlannedLine:
    """What the import will do with one line of the roster."""

    student: Student
    outcome: Outcome
    username: str = ""
    remark: str = ""
    member: int | None = None
    """The id of the member whom the line names."""
    changes: list[Change] = field(default_factory=list)
    is_guess: bool = False
    """Whether only a name says that the line is a member or a repeat."""

    @property
    def kind(self) -> str:
        """The outcome, with `PRESENT` divided further for the preview."""
        if self.outcome is Outcome.PRESENT and self.member is None:
            return "merge"
        return "update" if self.changes and self.member else self.outcome.value


def plan_enrolment(classroom: Classroom, students: Sequence[Student]) -> list[PlannedLine]:
    lines = _Planner(list(classroom.members.select_related("user").order_by("pk")), students).plan()
    assigned: dict[Hashable, PlannedLine] = {
        line.member or f"line {line.student.line}": line
        for line in lines
        if line.student.team and (line.member or line.outcome in (Outcome.CREATE, Outcome.INVITE))
    }
    moves = plan_moves(classroom, {key: line.student.team for key, line in assigned.items()})
    moved = {assigned[key].student.line: _add_move(assigned[key], move) for key, move in moves.items()}
    return [moved.get(line.student.line, line) for line in lines]


def _add_move(line: PlannedLine, move: Move) -> PlannedLine:
    if move.problem:
        return PlannedLine(line.student, Outcome.ERROR, "", move.problem)
    change = Change("team", " and ".join(row.label for row in move.leaves), line.student.team)
    return replace(line, changes=[*line.changes, change], remark=f"{line.remark} {move.remark}".strip())


class _Planner:
    def __init__(self, members: list[Member], students: Sequence[Student]) -> None:
        self._accounts = get_accounts()
        self._teams = dict.fromkeys(get_reserved_names(), "")
        self._students = students
        self._entries: dict[int, PlannedLine] = {}
        self._originals = self._find_originals()
        distinct = [self._resolve(each) for each in students if each.line not in self._originals]
        known = [Student(0, each.name, each.user.username, each.email, each.student_id) for each in members]
        matches = match_members(distinct, known)
        self._members = {line: (members[index].pk, known[index]) for line, index in matches.items()}
        self._usernames = {member.user.username.lower() for member in members}
        # Who will have each value after the import: the members whom no line names, and each planned line.
        self._holders: dict[tuple[str, str], list[tuple[str, Identity]]] = defaultdict(list)
        for index in sorted(set(range(len(known))) - set(matches.values())):
            self._hold(f"The member {members[index].user}", Identity.of(known[index]))
        self._lines_by_name = defaultdict(list)
        for student in distinct:
            self._lines_by_name[Identity.of(student).name].append(student.line)

    def plan(self) -> list[PlannedLine]:
        # Members keep their ids, and no generated username takes one that a later line asks for.
        for student in sorted(self._students, key=self._get_turn):
            try:
                self._entries[student.line] = self._plan_line(student)
            except ValidationError as error:
                self._entries[student.line] = PlannedLine(
                    student, Outcome.ERROR, "", " ".join(error.messages)
                )
        return [self._entries[student.line] for student in self._students]

    def _get_turn(self, student: Student) -> tuple[bool, ...]:
        is_generated = not student.username or is_revealing(student.username, student.student_id)
        return student.line in self._originals, student.line not in self._members, is_generated

    def _find_originals(self) -> dict[int, int]:
        """For each line that is an earlier line's student again, that earlier line."""
        originals, first_lines = {}, dict[Identity, int]()
        for student in self._students:
            identity = Identity.of(student)
            first = first_lines.setdefault(identity, student.line)
            if student.repeats or (first != student.line and not (identity.is_name_only or student.is_new)):
                originals[student.line] = student.repeats or first
        return originals

    def _resolve(self, student: Student) -> Student:
        """Give the line the username that its account has or would have, or none if one must be made."""
        requested = User.normalize_username(student.username)
        usable = "" if is_revealing(requested, student.student_id) else requested
        return replace(student, username=self._accounts.get(requested.lower(), usable))

    def _plan_line(self, student: Student) -> PlannedLine:
        resolved = self._resolve(student)
        _validate(student)
        if first := self._originals.get(student.line):
            username = self._entries[first].username
            if student.repeats:
                remark, is_guess = f"The same as line {first}.", Identity.of(student).is_name_only
                return PlannedLine(student, Outcome.REPEAT, username, remark, is_guess=is_guess)
            remark = f"The same student as line {first}, from which it differs only in ignored columns."
            if student.team and student.team != self._entries[first].student.team:
                remark = f"The same student as line {first}. Their team is taken from that line only."
            return PlannedLine(student, Outcome.PRESENT, username, remark)
        if student.line in self._members:
            return self._plan_member(student, Identity.of(resolved))
        return self._plan_newcomer(student, resolved)

    def _plan_member(self, student: Student, identity: Identity) -> PlannedLine:
        pk, member = self._members[student.line]
        changes = list(_find_changes(member, student))
        after = replace(member, **{each.field: each.new for each in changes})  # type: ignore[arg-type]
        if changes:
            self._check_unique(Identity.of(after)._replace(username=""))
        self._hold(f"Line {student.line}", Identity.of(after))
        is_guess = identity.shares(Identity.of(member)) == {"name"}
        namesakes = self._lines_by_name[identity.name]
        remark = ""
        if is_guess and len(namesakes) > 1:
            lines = ", ".join(map(str, namesakes[:10]))
            remark = f"Lines {lines} have this name. Check that this one is {member.username}."
        elif is_guess and changes:
            remark = "Only the name says that this is the same student."
        elif "name" in identity.contradicts(Identity.of(member)):
            remark = f"In the class as {member.name}."
        return PlannedLine(student, Outcome.PRESENT, member.username, remark, pk, changes, is_guess)

    def _plan_newcomer(self, student: Student, resolved: Student) -> PlannedLine:
        identity, username = Identity.of(resolved), resolved.username
        self._check_unique(identity)
        if username.lower() in self._usernames:
            raise ValidationError("Another member has this username. Give each student their own.")
        remarks = list(self._describe_namesake(identity))
        outcome = Outcome.INVITE if username.lower() in self._accounts else Outcome.CREATE
        if student.username and not username:
            remarks.append("Usernames are public, so an address or a student number is not used as one.")
        if outcome is Outcome.CREATE and username:
            validate_username(username)
            if username.casefold() in self._teams:
                raise ValidationError("A team has this username. Choose another, or leave it blank.")
        username = username or generate_username(
            student.name, student.email, student.student_id, ChainMap(self._accounts, self._teams)
        )
        self._accounts[username.lower()] = username
        self._hold(f"Line {student.line}", identity)
        return PlannedLine(student, outcome, username, " ".join(remarks))

    def _describe_namesake(self, identity: Identity) -> Iterator[str]:
        """A student who mistypes their id in a form sends it again, with the same name and address."""
        namesakes = self._holders["name", identity.name]
        if same := next((holder for holder, other in namesakes if identity.email == other.email != ""), None):
            yield f"{same} has the same name and address. If they are one student, leave a line out."
        elif namesakes:
            yield f"{namesakes[0][0]} has the same name."

    def _hold(self, holder: str, identity: Identity) -> None:
        for kind, key in identity._asdict().items():
            if key:
                self._holders[kind, key].append((holder, identity))

    def _check_unique(self, identity: Identity) -> None:
        """Two students, such as siblings, may share an address if an id or username tells them apart."""
        for kind in IDENTIFIERS:
            for holder, other in self._holders[kind, getattr(identity, kind)]:
                if kind != "email" or not identity.contradicts(other) & {"username", "student_id"}:
                    raise ValidationError(
                        f"{holder} has the same {_LABELS[kind]}. If they are one student, leave this line "
                        "out. If not, give each their own."
                    )


def _find_changes(member: Student, student: Student) -> Iterator[Change]:
    """A blank cell erases nothing, and a name is only filled in."""
    if student.name and not member.name:
        yield Change("name", "", student.name)
    # An id that has only lost its leading zeros has been through a spreadsheet.
    if student.student_id and student.student_id.rjust(len(member.student_id), "0") != member.student_id:
        yield Change("student_id", member.student_id, student.student_id)
    if student.email and student.email.lower() != member.email.lower():
        yield Change("email", member.email, student.email)


def _validate(student: Student) -> None:
    if not (student.name or student.username or student.email):
        raise ValidationError("It has no name, username or email address.")
    if len(student.name) > MAX_NAME_LENGTH or len(student.student_id) > MAX_ID_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most, and an id {MAX_ID_LENGTH}.")
    if _SCIENTIFIC_NOTATION.fullmatch(student.student_id):
        raise ValidationError("The spreadsheet has rounded this id. Format the column as text.")
    if len(student.email) > 254:
        raise ValidationError("An email address has 254 characters at most.")
    if student.email:
        validate_email(student.email)
