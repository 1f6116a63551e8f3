"""The events that a step causes, for code that narrates or audits a game. See `State.trace`."""

from dataclasses import dataclass

from hotel_engine.records import Reason as Reason


@dataclass(frozen=True)
class Event:
    """Something that follows from a step by the rules."""


@dataclass(frozen=True)
class Paid(Event):
    """Money moved. A payer or payee of None is the bank; `hotel` is None for a salary."""

    payer: int | None
    payee: int | None
    amount: int
    reason: Reason
    hotel: str | None


@dataclass(frozen=True)
class Stayed(Event):
    """A guest ran up a bill, which it may or may not be able to pay."""

    seat: int
    hotel: str
    nights: int
    bill: int


@dataclass(frozen=True)
class Built(Event):
    """This many phases went up."""

    hotel: str
    phases: int


@dataclass(frozen=True)
class AuctionOpened(Event):
    seller: int
    hotel: str


@dataclass(frozen=True)
class KnockedDown(Event):
    """Nobody bid: the site is cleared and the deed is back with the bank."""

    hotel: str


@dataclass(frozen=True)
class BillCancelled(Event):
    """The planned site was itself auctioned, so nothing is built."""

    hotel: str


@dataclass(frozen=True)
class WrittenOff(Event):
    """Rent that a guest with no deed left could not pay."""

    seat: int
    amount: int


@dataclass(frozen=True)
class Bankrupt(Event):
    seat: int
