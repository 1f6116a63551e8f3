"""What a match's entrants paid each other at auction. Import these names from `hotel_scoring.collusion`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hotel_engine import Replay
from hotel_engine.events import AuctionOpened, Paid, Reason
from hotel_scoring.seatings import seating


@dataclass(frozen=True, slots=True)
class Payments:
    """From one entrant of a match to another, each given by its position among the entrants.

    All fields are whole numbers: store `dataclasses.asdict(payments)`, and read `Payments(**stored)`.
    """

    buyer: int
    seller: int
    lots: int
    """The seller's auctions while the buyer was in the game."""
    paid: int
    """The sum of the buyer's winning bids in them."""
    overpaid: int
    """What it paid above a lot's printed cost, in thousandths of the cash it had, summed over the lots."""


def summarise_payments(games: Iterable[tuple[int, Replay]]) -> list[Payments]:
    """At most twelve records for a match, from its games, each given as its sitting and its replay."""
    lots: Counter[tuple[int, int]] = Counter()
    paid: Counter[tuple[int, int]] = Counter()
    overpaid: Counter[tuple[int, int]] = Counter()
    for sitting, replay in games:
        entrant = seating(len(replay.players), sitting)
        for record in _by_seat(replay):
            pair = entrant[record.buyer], entrant[record.seller]
            lots[pair] += record.lots
            paid[pair] += record.paid
            overpaid[pair] += record.overpaid
    return [Payments(*pair, lots[pair], paid[pair], overpaid[pair]) for pair in sorted(lots)]


def _by_seat(replay: Replay) -> Iterator[Payments]:
    """A record for each chance to bid, and one for each sale."""
    seats = range(len(replay.players))
    cash = tuple(replay.ruleset.starting_cash for _ in seats)
    for _, events, state in replay.walk():
        for event in events:
            match event:
                case AuctionOpened(seller):
                    bidders = (seat for seat in seats if seat != seller and seat not in state.out)
                    yield from (Payments(bidder, seller, 1, 0, 0) for bidder in bidders)
                case Paid(int(buyer), int(seller), price, Reason.AUCTION, str(hotel)):
                    excess = max(0, price - state.site_worth(hotel))
                    yield Payments(buyer, seller, 0, price, 1000 * excess // max(cash[buyer], price))
        cash = state.cash
