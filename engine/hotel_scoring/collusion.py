"""Finds pairs of players whose payments, or results together, are out of line.

    payments = summarise_payments((sitting, replay) for ...)     # once, stored with the match
    for suspicion in find_feeders((result, payments) for ...):   # over a season, for its organiser
        print(suspicion.feeder, suspicion.partner, suspicion.evidence)

A suspicion is a reason to watch the pair's replays, not proof. docs/ratings.md has the method.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from scipy.special import betainc

from hotel_scoring.collusion_payments import Payments, summarise_payments
from hotel_scoring.ratings import MatchResult, fit_ratings

__all__ = ["Evidence", "Payments", "Suspicion", "find_feeders", "summarise_payments"]

# The chance of any false alarm in a report, for each kind of evidence.
_FALSE_ALARMS: Final = 0.025
# Honest styles suit each other more or less, and a long season would show that as significant.
# So a pair must clearly exceed this multiple of what is usual.
_HONEST_OVERPAYING: Final = 2.0
_HONEST_WINNING: Final = 1.25
# Each finding among the results costs a refit.
_MOST_RESULT_FINDINGS: Final = 10

_Pair = tuple[int, int]
"""A possible feeder and its partner."""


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
    """The suspicions that a season's matches raise, the strongest first. Usually there are none.

    Give each match with its `summarise_payments`, or with () if that is missing. A pair may be listed once
    for each kind of evidence. Two-seat matches are left out: they have no third party to cheat.
    """
    shared = [(result, tuple(payments)) for result, payments in matches if len(result.entrants) > 2]
    found = _odd_payments(shared) + _odd_results([result for result, _ in shared])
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

    def chance_beside(self, rest: "_Count", allowed: float) -> float:
        """The chance of so large an amount, if its rate is `allowed` times that of the rest.

        This is the exact test for two Poisson counts. No lot or game adds more than 1, so it errs on the
        side of silence.
        """
        if not (self.amount and self.exposure and rest.exposure):
            return 1.0
        share = allowed * self.exposure / (allowed * self.exposure + rest.exposure)
        return float(betainc(self.amount / 1000, rest.amount / 1000 + 1, share))


def _odd_payments(matches: Sequence[tuple[MatchResult, Sequence[Payments]]]) -> list[Suspicion]:
    """Compares a buyer with itself, so that one who overpays everybody is merely a poor player."""
    pairs: defaultdict[_Pair, _Count] = defaultdict(_Count)
    buyers: defaultdict[int, _Count] = defaultdict(_Count)
    for result, payments in matches:
        for record in payments:
            buyer, seller = result.entrants[record.buyer], result.entrants[record.seller]
            if buyer != seller:
                for count in pairs[buyer, seller], buyers[buyer]:
                    count.add(record.overpaid, 1000 * record.lots)

    # Some sellers' lots tempt every buyer: what a seller got, beside what its buyers usually overpay.
    usual = {pair: round(own.exposure * buyers[pair[0]].rate) for pair, own in pairs.items()}
    sellers: defaultdict[int, _Count] = defaultdict(_Count)
    for pair, own in pairs.items():
        sellers[pair[1]].add(own.amount, usual[pair])

    found = []
    for (buyer, seller), own in pairs.items():
        rest = buyers[buyer].without(own)
        others = sellers[seller].without(_Count(own.amount, usual[buyer, seller]))
        temptation = max(1.0, (others.amount + 1000) / (others.exposure + 1000))
        chance = own.chance_beside(rest, _HONEST_OVERPAYING * temptation) * len(pairs)
        if chance < _FALSE_ALARMS:
            expected = rest.rate * temptation
            found.append(Suspicion(buyer, seller, Evidence.PAYMENTS, own.matches, own.rate, expected, chance))
    return found


def _odd_results(matches: list[MatchResult]) -> list[Suspicion]:
    """One pair at a time. Its victims do better in any other company, so its matches are then set aside."""
    found: list[Suspicion] = []
    while matches and len(found) < _MOST_RESULT_FINDINGS and (worst := _oddest_result(matches)):
        found.append(worst)
        matches = [match for match in matches if not {worst.feeder, worst.partner} <= set(match.entrants)]
    return found


def _oddest_result(matches: Sequence[MatchResult]) -> Suspicion | None:
    """Compares a player's points, over what the ratings predict, with and without each opponent."""
    ratings = fit_ratings(matches, reference=min(min(match.entrants) for match in matches))
    pairs: defaultdict[_Pair, _Count] = defaultdict(_Count)
    players: defaultdict[int, _Count] = defaultdict(_Count)
    for match in matches:
        won = [math.fsum(deal[chair] for deal in match.deals) for chair in range(len(match.entrants))]
        odds = [10 ** (ratings[player].rating / 400) for player in match.entrants]
        points_per_odds = math.fsum(won) / math.fsum(odds)
        for player, points, own_odds in zip(match.entrants, won, odds, strict=True):
            together = [pairs[other, player] for other in set(match.entrants) - {player}]
            for count in players[player], *together:
                count.add(round(1000 * points), round(1000 * points_per_odds * own_odds))

    def chance(pair: _Pair) -> float:
        return pairs[pair].chance_beside(players[pair[1]].without(pairs[pair]), _HONEST_WINNING) * len(pairs)

    least, (feeder, partner) = min(((chance(pair), pair) for pair in pairs), default=(1.0, (0, 0)))
    if least >= _FALSE_ALARMS:
        return None
    own = pairs[feeder, partner]
    together_in = (match for match in matches if {feeder, partner} <= set(match.entrants))
    at_stake = 1000 * math.fsum(points for match in together_in for deal in match.deals for points in deal)
    expected = own.exposure * players[partner].without(own).rate / at_stake
    return Suspicion(feeder, partner, Evidence.RESULTS, own.matches, own.amount / at_stake, expected, least)
