"""The messages that the platform and its workers exchange. Field names are JSON keys.

A job is a build (with its trial game), a match, or the review of a game. Celery only wakes a worker, with the
task `RUN_JOB` on the queue that `get_worker_queue` names. Everything else goes over HTTP, as the JSON of
these structures, under `/api/v1/worker/` with `Authorization: Worker <token>`:

    POST hello/                                  Hello       -> 204
    POST claim/                                  ClaimNext   -> 200 ClaimedJob; 204 if no job is waiting
    POST jobs/<id>/<attempt>/heartbeat/          Heartbeat   -> 204
    GET  jobs/<id>/<attempt>/packages/<digest>/              -> 200 the package, as a zip
    PUT  jobs/<id>/<attempt>/program/            a zip       -> 204 (the result of a build)
    POST jobs/<id>/<attempt>/report/             Report      -> 204, also when repeated; 400 if it is invalid
    POST jobs/<id>/<attempt>/give-up/            GiveUp      -> 204; the job is queued again

A job that needs extra Python libraries lists them among its runtimes, as `libraries.offers.make_tags` does.

Every route with an attempt returns 409 once that attempt no longer holds the lease.

A worker of protocol 1 listens to the queues that `get_queue_name` names instead. Its task has a job's id:

    POST jobs/<id>/claim/                        Claim       -> 200 JobSpec; 409 if the job is done or taken
"""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any, Final, Literal

import msgspec

from hotel_contracts.libraries.offers import TAG_PREFIX, LibraryVersions, Offer
from hotel_contracts.limits import Limits
from hotel_engine import FaultKind
from hotel_engine.ruleset import MAX_SEATS

PROTOCOL: Final = 2
RUN_JOB: Final = "hotel.run_job"
HELLO_SECONDS: Final = 20
"""How often a running worker says hello."""
LINES_TAG: Final = "protocol:lines"
"""Listed among the runtimes of a worker that has the bridge, and of a job that needs it."""

TRIAL_OPPONENT: Final = "builder"
TRIAL_SEED: Final = "7a1a17a1a17a1a17a1a17a1a17a1a100"
"""The seed is fixed, so that `hotel check` plays the same game as the platform."""

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=10**8)]
SlotSeconds = Annotated[list[Seconds], msgspec.Meta(max_length=MAX_SEATS)]
"""The slot time that each entrant of a match has used. If it is empty, the job's time is divided equally."""


def get_queue_name(kind: Literal["build", "match", "review"], runtimes: Iterable[str]) -> str:
    """Name the jobs of this kind that need all these runtimes. House bots need no runtime."""
    return ".".join([kind, *sorted(set(runtimes))])


def get_runtimes(queue: str) -> set[str]:
    """Return the runtimes that `get_queue_name` was given."""
    return set(queue.split(".")[1:])


def can_run(runtimes: Iterable[str], queue: str) -> bool:
    """Whether a worker with these runtimes can run the jobs that `get_queue_name` gives this name."""
    return get_runtimes(queue) <= {part for runtime in runtimes for part in runtime.split(".")}


def get_worker_queue(runtimes: Iterable[str]) -> str:
    """Return the Celery queue of the workers that have exactly these runtimes, whatever their libraries."""
    return ".".join(["workers", *sorted({name for name in runtimes if not name.startswith(TAG_PREFIX)})])


def get_private_queue(worker: str) -> str:
    """Return the Celery queue of one worker, for jobs that others with its runtimes lack libraries for."""
    return f"worker.{hashlib.sha256(worker.encode(errors='replace')).hexdigest()[:16]}"


class QueuePlace(msgspec.Struct, frozen=True):
    """What an author is told about a queued job."""

    position: int
    """Among the queued jobs of its category, from 1."""
    seconds: int | None
    """An estimate of the time until it is done. None if no live worker can run it."""

    def __str__(self) -> str:
        place = (
            "It is next in the queue" if self.position == 1 else f"It is number {self.position} in the queue"
        )
        if self.seconds is None:
            return f"{place}."
        if self.seconds < 60:
            duration = f"{max(5, 5 * round(self.seconds / 5))} seconds"
        elif self.seconds < 90:
            duration = "a minute"
        elif self.seconds < 6000:
            duration = f"{round(self.seconds / 60)} minutes"
        else:
            duration = f"{round(self.seconds / 3600)} hours"
        return f"{place}, and should be done in about {duration}."


class Hello(msgspec.Struct, frozen=True):
    worker: Name
    runtimes: list[Name]
    slots: int
    protocol: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    offer: Offer | None = None
    """What its Python bots can import."""


class Claim(msgspec.Struct, frozen=True):
    worker: Name


class ClaimNext(msgspec.Struct, frozen=True):
    """Ask for whichever job is next."""

    worker: Name
    runtimes: list[Name]
    paused: Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)] | None = None
    """The id of the job that this slot has paused in order to run others."""
    builds_only: bool = False


class Heartbeat(msgspec.Struct, frozen=True):
    games_done: int = 0
    seconds: SlotSeconds = []


class GiveUp(msgspec.Struct, frozen=True):
    """The attempt failed through no fault of a bot."""

    reason: str
    stopping: bool = False
    """The worker is shutting down, so the attempt does not count towards the job's limit."""


class HouseEntrant(msgspec.Struct, frozen=True, tag="house"):
    house: str
    """A key of `hotel_bot.house.HOUSE_BOTS`."""


class PackagedEntrant(msgspec.Struct, frozen=True, tag="package"):
    digest: str
    """The digest of the package to run: the build's result, or the upload itself if it needed no build."""


class _Spec(msgspec.Struct, frozen=True, kw_only=True):
    attempt: int
    lease_seconds: float
    limits: Limits


class BuildSpec(_Spec, frozen=True, tag="build"):
    """Build the package, then play it at seat 0 against `TRIAL_OPPONENT`, on `classic` with `TRIAL_SEED`."""

    digest: str


class MatchSpec(_Spec, frozen=True, tag="match"):
    ruleset: dict[str, Any]
    seeds: list[str]
    entrants: list[HouseEntrant | PackagedEntrant]
    """In their order round the table. `hotel_scoring.seatings.seating` seats them for each sitting."""
    match: int | None = None
    """The match's id, for the worker's log only."""


class ReviewSpec(_Spec, frozen=True, tag="review"):
    """Compute the winning chances of a finished game. No bot is run."""

    replay: dict[str, Any]


class FaultReport(msgspec.Struct, frozen=True):
    seat: int
    step: int
    kind: FaultKind
    detail: str
    """Only the author may see this, because it can quote the bot's output."""


class DecisionLog(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    """The log of one decision. Only the bot's author may see it."""

    step: int
    cpu_ms: float
    """CPU time used since the bot's previous answer in this game."""
    wall_ms: float
    note: str = ""
    output: str = ""
    """What the bot printed since its previous answer."""


class SeatLog(msgspec.Struct, frozen=True):
    """One seat's log of one game. It is empty for a house bot."""

    thoughts: list[DecisionLog] = []
    tail: str = ""
    """What the bot printed after the last of `thoughts`."""

    @property
    def output(self) -> str:
        return "".join(decision.output for decision in self.thoughts) + self.tail


class GameReport(msgspec.Struct, frozen=True):
    """A game as played. The result is not sent: the reader gets it by playing the steps."""

    sitting: int
    deal: int
    steps: list[str]
    faults: list[FaultReport]
    logs: list[SeatLog]
    """One for each seat."""


class BuildReport(msgspec.Struct, frozen=True, tag="build"):
    """The version is ready if `trial` was played and holds no fault."""

    build_command: str
    """Empty if there was nothing to build."""
    build_log: str
    build_error: str
    """Why the build failed, for the author. Empty if it did not."""
    program: str | None
    """The digest of the package to run in matches. None if the build failed."""
    run_command: str
    trial: GameReport | None
    trial_seconds: Seconds = 0.0
    """How long the bot kept the referee waiting in its trial game."""
    libraries: LibraryVersions = {}
    """The worker's extra libraries that the bot uses."""


class MatchReport(msgspec.Struct, frozen=True, tag="match"):
    games: list[GameReport]
    """One for each sitting and deal."""
    seconds: SlotSeconds = []


class ReviewReport(msgspec.Struct, frozen=True, tag="review"):
    chances: dict[str, Any]
    """The result of `hotel_viewer.chances.analyse`."""


JobSpec = BuildSpec | MatchSpec | ReviewSpec
Report = BuildReport | MatchReport | ReviewReport


class ClaimedJob(msgspec.Struct, frozen=True):
    job: int
    spec: JobSpec
