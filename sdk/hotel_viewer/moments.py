"""Collects a game's key moments for the timeline, and the bids of its auctions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from hotel_engine import Bid, Decision, State, Step
from hotel_engine.events import AuctionOpened, Bankrupt, Event, KnockedDown, Paid, Reason, Stayed

MAX_STAYS: Final = 8


@dataclass(frozen=True)
class Moment:
    """`step` is the index of the frame that shows it. `parts` are text and seat numbers."""

    step: int
    kind: str
    parts: list[str | int]


@dataclass(frozen=True)
class BidRecord:
    """A bidder's answer. An amount of None is a pass."""

    step: int
    seat: int
    amount: int | None


@dataclass
class AuctionRecord:
    """An auction. Without a buyer, the lot was knocked down."""

    hotel: int
    seller: int
    worth: int
    opened: int
    closed: int = 0
    buyer: int | None = None
    price: int = 0
    calls: list[BidRecord] = field(default_factory=list)


class MomentCollector:
    """Call `add_step` with each step of a game, in order."""

    def __init__(self) -> None:
        self.auctions: list[AuctionRecord] = []
        self._moments: list[Moment] = []
        self._stays: list[tuple[int, Moment]] = []

    def add_step(self, step_count: int, before: State, step: Step, events: Sequence[Event]) -> None:
        ruleset = before.ruleset
        if before.decision is Decision.BID:
            amount = step.what.amount if isinstance(step.what, Bid) else None
            self.auctions[-1].calls.append(BidRecord(step_count, step.seat, amount))
        for event in events:
            match event:
                case Stayed(seat, hotel, _, bill) if bill * 10 >= ruleset.starting_cash:
                    text = f" owes {bill:,} for a stay at {ruleset.hotel(hotel).name}"
                    self._stays.append((bill, Moment(step_count, "stay", [seat, text])))
                case AuctionOpened(seller, hotel):
                    self.auctions.append(
                        AuctionRecord(ruleset.index_of(hotel), seller, before.site_worth(hotel), step_count)
                    )
                    text = f" must auction {ruleset.hotel(hotel).name}"
                    self._moments.append(Moment(step_count, "auction", [seller, text]))
                case Paid(payer, _, price, Reason.AUCTION):
                    auction = self.auctions[-1]
                    auction.closed, auction.buyer, auction.price = step_count, payer, price
                case KnockedDown():
                    self.auctions[-1].closed = step_count
                case Bankrupt(seat):
                    self._moments.append(Moment(step_count, "bankrupt", [seat, " goes bankrupt"]))

    def get_moments(self) -> list[Moment]:
        """Return the biggest stays, then every auction and bankruptcy."""
        biggest = sorted(self._stays, key=lambda stay: -stay[0])[:MAX_STAYS]
        return [moment for _, moment in biggest] + self._moments
