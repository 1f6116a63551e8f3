"""What is worth jumping to in a game, and its auctions bid by bid."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from hotel_engine import Bid, Decision, State, Step
from hotel_engine.events import AuctionOpened, Bankrupt, Event, KnockedDown, Paid, Reason, Stayed

BIG_STAYS: Final = 8


@dataclass(frozen=True)
class Moment:
    """`step` counts the steps played when it is on show. `parts` are text and seat numbers."""

    step: int
    kind: str
    parts: list[str | int]


@dataclass(frozen=True)
class Call:
    """A bidder's answer. An amount of None is a pass."""

    step: int
    seat: int
    amount: int | None


@dataclass
class Sale:
    """An auction. Without a buyer, the lot was knocked down."""

    hotel: int
    seller: int
    worth: int
    opened: int
    closed: int = 0
    buyer: int | None = None
    price: int = 0
    calls: list[Call] = field(default_factory=list)


class Chronicle:
    """Is shown each step of a game in turn."""

    def __init__(self) -> None:
        self.sales: list[Sale] = []
        self._moments: list[Moment] = []
        self._stays: list[tuple[int, Moment]] = []

    def note(self, played: int, before: State, step: Step, events: Sequence[Event]) -> None:
        ruleset = before.ruleset
        if before.decision is Decision.BID:
            amount = step.what.amount if isinstance(step.what, Bid) else None
            self.sales[-1].calls.append(Call(played, step.seat, amount))
        for event in events:
            match event:
                case Stayed(seat, hotel, _, bill) if bill * 10 >= ruleset.starting_cash:
                    text = f" owes {bill:,} for a stay at {ruleset.hotel(hotel).name}"
                    self._stays.append((bill, Moment(played, "stay", [seat, text])))
                case AuctionOpened(seller, hotel):
                    self.sales.append(Sale(ruleset.index_of(hotel), seller, before.site_worth(hotel), played))
                    text = f" must auction {ruleset.hotel(hotel).name}"
                    self._moments.append(Moment(played, "auction", [seller, text]))
                case Paid(payer, _, price, Reason.AUCTION):
                    sale = self.sales[-1]
                    sale.closed, sale.buyer, sale.price = played, payer, price
                case KnockedDown():
                    self.sales[-1].closed = played
                case Bankrupt(seat):
                    self._moments.append(Moment(played, "bankrupt", [seat, " goes bankrupt"]))

    def moments(self) -> list[Moment]:
        """The biggest stays, then every auction and bankruptcy."""
        biggest = sorted(self._stays, key=lambda stay: -stay[0])[:BIG_STAYS]
        return [moment for _, moment in biggest] + self._moments
