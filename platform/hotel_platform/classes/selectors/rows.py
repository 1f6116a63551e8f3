"""One student's row in a class's results, whether it is live or comes from a sealed record."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from hotel_platform.bots.models import Version
from hotel_platform.classes.models import Member, SealedMember, Stage
from hotel_platform.ladders.models import Standing

_FAULTY_RATE = 0.5


class Status(NamedTuple):
    stage: Stage
    why: str = ""


INVITED = Status(Stage.INVITED, "This account has not accepted the invitation on its account page.")


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    student_id: str
    email: str
    username: str

    def __str__(self) -> str:
        return self.name or self.username or "A former member"

    @classmethod
    def from_member(cls, member: Member) -> Self:
        return cls(member.pk, member.name, member.student_id, member.email, member.user.username)

    @classmethod
    def from_record(cls, record: SealedMember) -> Self:
        return cls(record.number, record.name, record.student_id, record.email, record.username)


@dataclass
class Progress:
    person: Person
    member: Member | None
    """None if they have left the class since the deadline."""
    stage: Stage = Stage.NO_UPLOAD
    why: str = ""
    version: Version | None = None
    """The best version that is entered, or else the newest upload."""
    uploaded_at: datetime | None = None
    teammates: list[str] = field(default_factory=list)
    standing: Standing | None = None
    class_rank: int | None = None
    uploads: int = 0
    sources: dict[Version, str] = field(default_factory=dict)
    """The versions for the zip, each with its `VersionStatus`."""
    kept_until: datetime | None = None
    """When the row of a former member will be erased."""

    @property
    def is_working(self) -> bool:
        return self.stage is Stage.WORKING

    @property
    def rank(self) -> int | None:
        return self.standing.rank if self.standing else None


def check_faults(standing: Standing | None) -> Status:
    if standing and standing.fault_rate >= _FAULTY_RATE:
        return Status(Stage.FAULTY, f"It faults in {standing.fault_rate:.0%} of its games.")
    return Status(Stage.WORKING)


def set_class_ranks(rows: list[Progress]) -> None:
    """Teammates share a place, and the next place is counted from the number of students above it."""
    places: dict[int | None, int] = {}
    for place, rank in enumerate(sorted(row.rank for row in rows if row.rank), start=1):
        places.setdefault(rank, place)
    for row in rows:
        row.class_rank = places.get(row.rank)
