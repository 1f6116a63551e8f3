"""The fixed part of a game: board, deeds and prices."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Final

from hotel_engine.errors import RulesetError
from hotel_engine.values import Value

MIN_SEATS: Final = 2
MAX_SEATS: Final = 4

# A state keeps sets of spaces, hotels and building counts as 64-bit masks, and money as 64-bit integers.
MIN_SPACES: Final = MAX_SEATS
MAX_SPACES: Final = 62
MAX_HOTELS: Final = 30
MAX_BUILDINGS: Final = 14
MAX_MONEY: Final = 1_000_000_000
MAX_TURNS: Final = 10_000
# Every affordable bid is a legal action, so much cash with a small bid step makes very long lists.
MAX_BID_STEPS: Final = 20_000


class SpaceKind(StrEnum):
    PLAIN = "plain"
    BUYING = "buying"
    PLANNING = "planning"
    FREE_ENTRANCE = "free_entrance"
    FREE_PHASE = "free_phase"


class Permit(StrEnum):
    """A face of the planning die."""

    RED = "red"
    GREEN = "green"
    FREE = "free"
    DOUBLE = "double"


class Claims(StrEnum):
    """Whether rent and salary are paid automatically, or lost unless claimed."""

    AUTOMATIC = "automatic"
    EXPLICIT = "explicit"


@dataclass(frozen=True, eq=False, repr=False)
class Space(Value):
    """A space of the track, with the ids of the hotels beside it. Left is outside the loop."""

    kind: SpaceKind
    left: str | None = None
    right: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Phase(Value):
    """A building or the facilities. `stars` and `night` apply while it is the last phase built."""

    cost: int
    stars: int
    night: int


@dataclass(frozen=True, eq=False, repr=False)
class Hotel(Value):
    """A title deed."""

    id: str
    name: str
    land: int
    compulsory: int
    entrance: int
    buildings: tuple[Phase, ...]
    facilities: Phase
    first_entrance: int | None = None

    @property
    def phases(self) -> tuple[Phase, ...]:
        """The buildings, then the facilities, in the order in which they are built."""
        return (*self.buildings, self.facilities)


@dataclass(frozen=True, repr=False)
class Ruleset:
    """A board and its figures. Make one with `load_ruleset` or `ruleset_from_dict`, which check it."""

    name: str
    starting_cash: int
    salary: int
    bid_step: int
    max_turns: int
    claims: Claims
    planning_die: tuple[Permit, ...]
    bank_line_after: int
    town_hall_line_after: int
    spaces: tuple[Space, ...]
    hotels: tuple[Hotel, ...]

    def space(self, number: int) -> Space:
        """The space with this number, counted from 1."""
        if not 1 <= number <= len(self.spaces):
            raise RulesetError(f"{self.name} has spaces 1 to {len(self.spaces)}, not {number}.")
        return self.spaces[number - 1]

    def hotel(self, hotel_id: str) -> Hotel:
        """The deed with this id."""
        return self.hotels[self.index_of(hotel_id)]

    def index_of(self, hotel_id: str) -> int:
        """The index of a hotel in `hotels`."""
        try:
            return self._indexes[hotel_id]
        except KeyError:
            known = ", ".join(self._indexes)
            raise RulesetError(f"{self.name} has no hotel {hotel_id!r}. Its hotels are: {known}.") from None

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {hotel.id: index for index, hotel in enumerate(self.hotels)}

    @cached_property
    def _hash(self) -> int:
        # Numbers only: the value is pickled with the ruleset, and hashes of text differ between processes.
        return hash((self.starting_cash, self.max_turns, tuple(hotel.buildings for hotel in self.hotels)))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"
