"""The immutable records that a `State` returns: parts of a position, a whole snapshot, and the result."""

from dataclasses import dataclass
from enum import StrEnum

from hotel_engine.actions import Decision, Die
from hotel_engine.actions import Policy as Policy  # Older pickles look for it here.
from hotel_engine.values import Value


class EndReason(StrEnum):
    LAST_STANDING = "last_standing"
    TURN_LIMIT = "turn_limit"


class Line(StrEnum):
    BANK = "bank"
    TOWN_HALL = "town_hall"


class Reason(StrEnum):
    """What a payment is for."""

    SALARY = "salary"
    RENT = "rent"
    LAND = "land"
    BUILDING = "building"
    ENTRANCE = "entrance"
    FACILITIES = "facilities"
    AUCTION = "auction"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Value):
    """How a game ended. The tuples have one entry per seat; equal worth shares the better place."""

    reason: EndReason
    turns: int
    places: tuple[int, ...]
    cash: tuple[int, ...]
    worth: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Site(Value):
    """The current state of a hotel. `owner` is None while the bank has the deed; `built` counts phases."""

    hotel: str
    owner: int | None = None
    built: int = 0
    entrances: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Stay(Value):
    """The mover is a guest. `owed` is 0 until the nights are rolled, then what is still unpaid."""

    hotel: str
    owed: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Project(Value):
    """The mover has declared buildings. `bill` is 0 until the permit is rolled."""

    hotel: str
    buildings: int
    bill: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Auction(Value):
    """One of the mover's deeds is for sale. `bidders` have not passed; `leader` made the highest bid."""

    hotel: str
    bidders: tuple[int, ...]
    leader: int | None = None
    high_bid: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(Value):
    """Everything about a position, as plain values. It holds no seed.

    Either `decision` or `die` says what comes next; once the game is over, neither is set.
    """

    cash: tuple[int, ...]
    positions: tuple[int, ...]
    sites: tuple[Site, ...]
    mover: int
    """The seat whose turn it is."""
    seat: int
    """The seat that decides or rolls next."""
    decision: Decision | None = None
    die: Die | None = None
    turns: int = 0
    """Move rolls so far."""
    out: tuple[int, ...] = ()
    """Bankrupt seats, the first one out first."""
    rolled_six: bool = False
    lines: tuple[Line, ...] = ()
    """Lines crossed this turn that are still to be settled after the current decision."""
    served: tuple[str, ...] = ()
    """Hotels that got an entrance at the current visit to the town hall."""
    just_built: str | None = None
    """The hotel built on this turn, whose facilities must wait."""
    stay: Stay | None = None
    project: Project | None = None
    auction: Auction | None = None
