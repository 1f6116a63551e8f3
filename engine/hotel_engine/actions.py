"""Actions and rolls, which are the steps of a game, and their text notation."""

import reprlib
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from hotel_engine.errors import NotationError
from hotel_engine.ruleset import Permit
from hotel_engine.values import Value


class Decision(StrEnum):
    """The question that a seat is asked."""

    TOWN_HALL = "town_hall"
    BUY = "buy"
    PLAN = "plan"
    FREE_ENTRANCE = "free_entrance"
    FREE_PHASE = "free_phase"
    FACILITIES = "facilities"
    SELL = "sell"
    BID = "bid"
    CLAIM = "claim"


class Policy(StrEnum):
    """How every seat decides in a playout."""

    RANDOM = "random"
    """Any legal action, chosen uniformly."""
    SENSIBLE = "sensible"
    """Fixed rules of thumb: build early, keep cash for rent, and bid up to printed worth."""


class Die(StrEnum):
    MOVE = "move"
    NIGHTS = "nights"
    PERMIT = "permit"


@dataclass(frozen=True, eq=False, repr=False)
class Roll(Value):
    """The outcome of a chance step: 1 to 6, or a `Permit` for the permit die."""

    die: Die
    face: int | Permit

    def __str__(self) -> str:
        return f"{self.die} {self.face}"


@dataclass(frozen=True, eq=False, repr=False)
class Action(Value):
    """A seat's answer to a decision. Actions are immutable, and equal when they print the same."""


class Pass(Action):
    """Do nothing. In an auction, leave it for good."""

    def __str__(self) -> str:
        return "pass"


class Claim(Action):
    """Claim a salary or a guest's rent."""

    def __str__(self) -> str:
        return "claim"


@dataclass(frozen=True, eq=False, repr=False)
class Bid(Action):
    """Offer this much for the lot at auction."""

    amount: int

    def __str__(self) -> str:
        return f"bid {self.amount}"


@dataclass(frozen=True, eq=False, repr=False)
class HotelAction(Action):
    """An action that concerns one hotel, named by its id."""

    hotel: str


class Buy(HotelAction):
    """Buy the land, from the bank or from an opponent who has not built on it."""

    def __str__(self) -> str:
        return f"buy {self.hotel}"


@dataclass(frozen=True, eq=False, repr=False)
class Plan(HotelAction):
    """Ask permission for this many of the site's next buildings."""

    buildings: int

    def __str__(self) -> str:
        return f"plan {self.hotel} {self.buildings}"


@dataclass(frozen=True, eq=False, repr=False)
class Entrance(HotelAction):
    """Put an entrance on this space."""

    space: int

    def __str__(self) -> str:
        return f"entrance {self.hotel} {self.space}"


class Build(HotelAction):
    """Take the site's next phase free."""

    def __str__(self) -> str:
        return f"build {self.hotel}"


class Facilities(HotelAction):
    """Buy the facilities of a hotel whose buildings are all up."""

    def __str__(self) -> str:
        return f"facilities {self.hotel}"


class Sell(HotelAction):
    """Put this deed up for auction, to pay a debt."""

    def __str__(self) -> str:
        return f"sell {self.hotel}"


@dataclass(frozen=True, eq=False, repr=False)
class Step(Value):
    """One step of a game: a seat, and what it rolled or did."""

    seat: int
    what: Action | Roll

    def __str__(self) -> str:
        return f"{self.seat} {self.what}"


def _is_number(word: str) -> bool:
    return len(word) <= 18 and word.isascii() and word.isdigit() and (word == "0" or word[0] != "0")


def parse_action(text: str) -> Action:
    """Parse an action such as `plan royal 2`. This does not check that it is legal: `State.apply` does."""
    match text.split():
        case ["pass"]:
            return Pass()
        case ["claim"]:
            return Claim()
        case ["bid", amount] if _is_number(amount):
            return Bid(int(amount))
        case ["buy", hotel]:
            return Buy(hotel)
        case ["plan", hotel, buildings] if _is_number(buildings):
            return Plan(hotel, int(buildings))
        case ["entrance", hotel, space] if _is_number(space):
            return Entrance(hotel, int(space))
        case ["build", hotel]:
            return Build(hotel)
        case ["facilities", hotel]:
            return Facilities(hotel)
        case ["sell", hotel]:
            return Sell(hotel)
    raise NotationError(f"{reprlib.repr(text)} is not an action. Examples: pass, buy royal, bid 350.")


# Caching is safe because steps are immutable, and useful because only a few thousand distinct ones occur.
@lru_cache(maxsize=8192)
def parse_step(text: str) -> Step:
    """Parse a step such as `0 move 4` or `2 bid 350`."""
    match text.split():
        case [seat, *_] if seat not in ("0", "1", "2", "3"):
            pass
        case [seat, "move" | "nights" as die, face] if face in ("1", "2", "3", "4", "5", "6"):
            return Step(int(seat), Roll(Die(die), int(face)))
        case [seat, "permit", face] if face in list(Permit):
            return Step(int(seat), Roll(Die.PERMIT, Permit(face)))
        case [seat, verb, *rest] if verb not in list(Die):
            return Step(int(seat), parse_action(" ".join([verb, *rest])))
    raise NotationError(f"{reprlib.repr(text)} is not a step. Examples: 0 move 4, 1 permit green, 2 pass.")
