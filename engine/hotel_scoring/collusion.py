"""Finds pairs of players whose payments to each other, or results at the same table, suggest collusion.

    payments = summarise_payments((sitting, replay) for ...)     # once, stored with the match
    for suspicion in find_feeders((result, payments) for ...):   # over a season, for its organiser
        print(suspicion.feeder, suspicion.partner, suspicion.evidence)

A suspicion is a reason to watch the pair's replays, not proof. docs/ratings.md has the method.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from hotel_engine import Replay
from hotel_engine.events import AuctionOpened, Paid, Reason
from hotel_scoring.ratings import MatchResult, fit_ratings
from hotel_scoring.seatings import seating

# The chance of any false alarm in a report, for each kind of evidence.
_SIGNIFICANCE: Final = 0.025
# Some honest styles happen to favour each other, which a long season would show as significant.
# So a pair must clearly exceed these multiples of the usual rate.
_HONEST_OVERPAY_RATIO: Final = 2.0
_HONEST_WIN_RATIO: Final = 1.25
# Each finding among the results costs a refit.
_MAX_RESULT_FINDINGS: Final = 10

_Pair = tuple[int, int]
"""A possible feeder and its partner."""


@dataclass(frozen=True, slots=True)
class Payments:
    """What one entrant of a match paid another at auction. Both are indexes into the match's entrants.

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
    """Sum a match's games, each given as its sitting and its replay, into at most twelve records."""
    lots: Counter[_Pair] = Counter()
    paid: Counter[_Pair] = Counter()
    overpaid: Counter[_Pair] = Counter()
    for sitting, replay in games:
        entrant = seating(len(replay.players), sitting)
        for record in _iter_seat_payments(replay):
            pair = entrant[record.buyer], entrant[record.seller]
            lots[pair] += record.lots
            paid[pair] += record.paid
            overpaid[pair] += record.overpaid
    return [Payments(*pair, lots[pair], paid[pair], overpaid[pair]) for pair in sorted(lots)]


def _iter_seat_payments(replay: Replay) -> Iterator[Payments]:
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


class Evidence(StrEnum):
    PAYMENTS = "payments"
    """The feeder overpays for the partner's lots. The figures are the mean share of its cash, per lot."""
    RESULTS = "results"
    """The partner wins more with the feeder at the table. The figures are its share of the points."""


@dataclass(frozen=True, slots=True)
class Suspicion:
    """`observed` is the figure in the pair's `matches`; `expected` is what their other play suggests."""

    feeder: int
    partner: int
    evidence: Evidence
    matches: int
    observed: float
    expected: float
    p_value: float
    """The chance of so large a gap between honest players, multiplied by the number of pairs examined."""


def find_feeders(matches: Iterable[tuple[MatchResult, Iterable[Payments]]]) -> list[Suspicion]:
    """Return the suspicious pairs in a season's matches, the strongest first. Usually there are none.

    Give each match with its `summarise_payments`, or with () if that is missing. A pair may be listed once
    for each kind of evidence. Two-seat matches are left out: they have no third party to cheat.
    """
    eligible = [(result, tuple(payments)) for result, payments in matches if len(result.entrants) > 2]
    found = _find_suspicious_payments(eligible) + _find_suspicious_results([result for result, _ in eligible])
    return sorted(found, key=lambda one: (one.p_value, one.evidence, one.feeder, one.partner))


@dataclass(slots=True)
class _Count:
    """An amount, and the opportunity there was for it. Both are in thousandths, so that sums are exact."""

    amount: int = 0
    exposure: int = 0
    matches: int = 0

    def add(self, amount: int, exposure: int) -> None:
        self.amount += amount
        self.exposure += exposure
        self.matches += 1

    def without(self, part: "_Count") -> "_Count":
        return _Count(self.amount - part.amount, self.exposure - part.exposure, self.matches - part.matches)

    @property
    def rate(self) -> float:
        return self.amount / self.exposure if self.exposure else 0.0

    def p_value(self, rest: "_Count", ratio: float) -> float:
        """The chance of so large an amount, if its rate is `ratio` times that of the rest.

        This is the exact test for two Poisson counts. No lot or game adds more than 1, so the test is
        conservative.
        """
        # Imported here, because it would slow the start of every platform process and command.
        from scipy.special import betainc

        if not (self.amount and self.exposure and rest.exposure):
            return 1.0
        share = ratio * self.exposure / (ratio * self.exposure + rest.exposure)
        return float(betainc(self.amount / 1000, rest.amount / 1000 + 1, share))


def _find_suspicious_payments(matches: Sequence[tuple[MatchResult, Sequence[Payments]]]) -> list[Suspicion]:
    """Compares a buyer with itself, so that one who overpays every seller is not reported."""
    pairs: defaultdict[_Pair, _Count] = defaultdict(_Count)
    buyers: defaultdict[int, _Count] = defaultdict(_Count)
    for result, payments in matches:
        for record in payments:
            buyer, seller = result.entrants[record.buyer], result.entrants[record.seller]
            if buyer != seller:
                for count in pairs[buyer, seller], buyers[buyer]:
                    count.add(record.overpaid, 1000 * record.lots)

    # Some sellers' lots attract every buyer, so compare its takings with what its buyers usually overpay.
    usual = {pair: round(own.exposure * buyers[pair[0]].rate) for pair, own in pairs.items()}
    sellers: defaultdict[int, _Count] = defaultdict(_Count)
    for pair, own in pairs.items():
        sellers[pair[1]].add(own.amount, usual[pair])

    found = []
    for (buyer, seller), own in pairs.items():
        rest = buyers[buyer].without(own)
        others = sellers[seller].without(_Count(own.amount, usual[buyer, seller]))
        seller_factor = max(1.0, (others.amount + 1000) / (others.exposure + 1000))
        p_value = own.p_value(rest, _HONEST_OVERPAY_RATIO * seller_factor) * len(pairs)
        if p_value < _SIGNIFICANCE:
            expected = rest.rate * seller_factor
            suspicion = Suspicion(buyer, seller, Evidence.PAYMENTS, own.matches, own.rate, expected, p_value)
            found.append(suspicion)
    return found


def _find_suspicious_results(matches: list[MatchResult]) -> list[Suspicion]:
    """Finds one pair at a time, then drops its matches, which would make its victims look suspicious too."""
    found: list[Suspicion] = []
    while matches and len(found) < _MAX_RESULT_FINDINGS and (worst := _find_most_suspicious_result(matches)):
        found.append(worst)
        matches = [match for match in matches if not {worst.feeder, worst.partner} <= set(match.entrants)]
    return found


def _find_most_suspicious_result(matches: Sequence[MatchResult]) -> Suspicion | None:
    """Compares a player's points, relative to what the ratings predict, with and without each opponent."""
    ratings = fit_ratings(matches, reference=min(min(match.entrants) for match in matches))
    pairs: defaultdict[_Pair, _Count] = defaultdict(_Count)
    players: defaultdict[int, _Count] = defaultdict(_Count)
    for match in matches:
        won = [math.fsum(deal[index] for deal in match.deals) for index in range(len(match.entrants))]
        odds = [10 ** (ratings[player].rating / 400) for player in match.entrants]
        points_per_odds = math.fsum(won) / math.fsum(odds)
        for player, points, own_odds in zip(match.entrants, won, odds, strict=True):
            together = [pairs[other, player] for other in set(match.entrants) - {player}]
            for count in players[player], *together:
                count.add(round(1000 * points), round(1000 * points_per_odds * own_odds))

    def p_value(pair: _Pair) -> float:
        return pairs[pair].p_value(players[pair[1]].without(pairs[pair]), _HONEST_WIN_RATIO) * len(pairs)

    lowest_p, (feeder, partner) = min(((p_value(pair), pair) for pair in pairs), default=(1.0, (0, 0)))
    if lowest_p >= _SIGNIFICANCE:
        return None
    own = pairs[feeder, partner]
    shared_matches = (match for match in matches if {feeder, partner} <= set(match.entrants))
    at_stake = 1000 * math.fsum(points for match in shared_matches for deal in match.deals for points in deal)
    expected = own.exposure * players[partner].without(own).rate / at_stake
    observed = own.amount / at_stake
    return Suspicion(feeder, partner, Evidence.RESULTS, own.matches, observed, expected, lowest_p)
