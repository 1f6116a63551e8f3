"""What a night leaves for the checks. Times are in seconds since the epoch."""

import math

from msgspec import Struct
from msgspec.structs import replace


class Size(Struct, frozen=True):
    students: int
    sleepers: int
    sleep_seconds: float
    """In each game."""
    comparisons: int
    slow_clients: int
    seconds: float
    """From when everyone has logged in until the deadline."""
    is_scheduled: bool
    """If not, the teacher freezes the season once every upload is in, however slow the machine is."""
    deals: int
    slots: int = 2


FULL = Size(
    students=200,
    sleepers=5,
    sleep_seconds=12,
    comparisons=5,
    slow_clients=50,
    seconds=600,
    is_scheduled=True,
    deals=8,
)
SMALL = Size(
    students=6,
    sleepers=1,
    sleep_seconds=0.5,
    comparisons=1,
    slow_clients=50,
    seconds=6,
    is_scheduled=False,
    deals=1,
)


def scale_night(students: int) -> Size:
    """The full night with this many students, who upload at the same total rate."""
    few, seconds = (
        math.ceil(students * FULL.sleepers / FULL.students),
        students * FULL.seconds / FULL.students,
    )
    return replace(FULL, students=students, sleepers=few, comparisons=few, seconds=seconds)


class Request(Struct):
    kind: str
    seconds: float
    problem: str
    """Empty if the response had the expected status."""


class Upload(Struct):
    student: str
    version: int
    works: bool
    sent_at: float
    received_at: float
    """As its receipt says."""
    answered_at: float


class Job(Struct):
    id: int
    category: str
    owner: str
    """The student who asked for a build or a comparison."""
    version: int | None
    """Of a build."""
    has_sleeper: bool
    is_done: bool
    lost_attempts: int
    queued_at: float
    started_at: float | None
    finished_at: float | None
    seconds: float
    """Its slot time so far, without its pauses."""
    sitting_seconds: float


class Evidence(Struct):
    size: Size
    began_at: float
    deadline: float
    ended_at: float
    requests: list[Request]
    logged_errors: list[str]
    uploads: list[Upload]
    entries: dict[str, int | None]
    """Each student's sealed version. It is None if there is none, or if it still waits for a build."""
    jobs: list[Job]
    ladder_games: list[tuple[float, int]]
    """The number of ladder games that had been played, about once a second."""
