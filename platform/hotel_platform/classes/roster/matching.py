"""Decides which line of a roster is which member of the class. No member is given to two lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from hotel_platform.classes.roster.cells import clean_identifier, fold_words
from hotel_platform.classes.roster.parser import Student

IDENTIFIERS = ("username", "student_id", "email")
# The evidence that two records are one person: if a field is the same in both, and if it differs. A username
# is unique here, but a student who joined by code has chosen another than the school's.
_WEIGHTS = {"username": (4, -1), "student_id": (2, -2), "email": (2, -2), "name": (2, -2)}
# An address that more members share, such as a teacher's, identifies nobody.
_MAX_HOLDERS = 20


class Identity(NamedTuple):
    """A student's details, in the form in which they are compared."""

    username: str
    student_id: str
    email: str
    name: str

    @classmethod
    def of(cls, student: Student) -> Self:
        """A spreadsheet drops an id's leading zeros, and "Wang, Wei" is Wei Wang."""
        number = clean_identifier(student.student_id).casefold()
        name = " ".join(sorted(fold_words(student.name)))
        return cls(student.username.lower(), number.lstrip("0") or number, student.email.lower(), name)

    @property
    def is_name_only(self) -> bool:
        return not (self.username or self.student_id or self.email)

    def shares(self, other: Self) -> set[str]:
        return {field for field, a, b in zip(self._fields, self, other, strict=True) if a and a == b}

    def contradicts(self, other: Self) -> set[str]:
        return {field for field, a, b in zip(self._fields, self, other, strict=True) if a and b and a != b}


def match_members(students: Sequence[Student], members: Sequence[Student]) -> dict[int, int]:
    """Return the index in `members` for each line that names one. The best evidence is used first."""
    lines = {student.line: Identity.of(student) for student in students}
    known = [Identity.of(member) for member in members]
    matches: dict[int, int] = {}
    unmatched = set(range(len(known)))
    for _, line, index in sorted(_score_pairs(lines, known)):
        if line not in matches and index in unmatched:
            matches[line] = index
            unmatched.remove(index)
    namesakes = defaultdict(list)
    for index in sorted(unmatched):
        namesakes[known[index].name].append(index)
    waiting = [each.line for each in students if lines[each.line].name and not each.is_new]
    # In a new copy of the class's list, a name with another id is a correction. In a list of other people,
    # such as a second section, it is a namesake.
    familiar = sum(line in matches or lines[line].name in namesakes for line in lines)
    for corrections in (0, 1) if 2 * familiar > len(lines) else (0,):
        for line in (line for line in waiting if line not in matches):
            candidates = namesakes.get(lines[line].name, [])
            fitting = (index for index in candidates if _may_be_same(lines[line], known[index], corrections))
            if (found := next(fitting, None)) is not None:
                matches[line] = found
                candidates.remove(found)
    return matches


def _score_pairs(lines: dict[int, Identity], known: list[Identity]) -> Iterator[tuple[int, int, int]]:
    """Yield the negated score, line and member of each pair that shares an identifier and is likely."""
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, member in enumerate(known):
        for field in IDENTIFIERS:
            if (key := getattr(member, field)) and len(holders[field, key]) < _MAX_HOLDERS:
                holders[field, key].append(index)
    for line, student in lines.items():
        for index in {index for field in IDENTIFIERS for index in holders[field, getattr(student, field)]}:
            member = known[index]
            score = sum(_WEIGHTS[field][0] for field in student.shares(member))
            score += sum(_WEIGHTS[field][1] for field in student.contradicts(member))
            if student.name != member.name and set(student.name.split()) & set(member.name.split()):
                score += 1  # A middle name, or a new surname, is less of a difference.
            if score > 0:
                yield -score, line, index


def _may_be_same(student: Identity, namesake: Identity, corrections: int) -> bool:
    differences = student.contradicts(namesake)
    if "username" in differences:
        return differences == {"username"} and bool(student.student_id or student.email)
    return len(differences) <= corrections
