"""Is NEW stronger than OLD? A sequential probability ratio test over deals. docs/compare.md has the method.

The ratios are those of bets on each deal, whose stake is fixed before the deal is seen. A bet on a false
claim is at best fair, so the error rates hold for any distribution of differences and at any stop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import log
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine import HotelError

Numbers = float | NDArray[Any]

_PRIOR_VARIANCE: Final = 0.25
_MAX_STAKE: Final = 0.9
"""The largest share of the evidence that is bet on one deal, so that a single upset cannot erase it."""


class Verdict(StrEnum):
    STRONGER = "stronger"
    NO_GAIN = "no_gain"
    """NEW gains less than the margin, if anything. It may be weaker: see the interval."""
    UNDECIDED = "undecided"
    """The test reached `max_deals` without a verdict."""


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict | None
    """None while the test goes on."""
    deals: int
    difference: float
    """NEW's points per game minus OLD's. Head to head, winning 55% is 0.1."""
    low: float
    high: float
    confidence: float
    """The chance that the true difference is between `low` and `high` after every deal of the test."""


def deal_difference(new: Sequence[float], old: Sequence[float]) -> float:
    """One deal's sample, from each bot's points in its games of that deal: one in every seat."""
    if not new or len(new) != len(old):
        raise HotelError("Both bots must play the same number of games in a deal, and at least one.")
    return (sum(new) - sum(old)) / len(new)


class SequentialTest:
    """A bot that is no better is called `STRONGER` at most `error` of the time.

    A bot that gains `margin` or more, in points per game, gets `NO_GAIN` at most as often.
    """

    def __init__(self, *, margin: float = 0.05, error: float = 0.05, max_deals: int = 10_000) -> None:
        if not 0 < margin < 1:
            raise HotelError(f"The margin must be between 0 and 1, not {margin}.")
        if not 0 < error < 0.5:
            raise HotelError(f"The error rate must be between 0 and 0.5, not {error}.")
        if max_deals < 1:
            raise HotelError(f"The cap on deals must be at least 1, not {max_deals}.")
        self.margin, self.error, self.max_deals = margin, error, max_deals
        self.verdict: Verdict | None = None
        self._differences: list[float] = []
        self._stakes: list[float] = []
        self._sum = self._squares = self._for_gain = self._against_margin = 0.0

    def add(self, difference: float) -> Verdict | None:
        """Add the next deal's `deal_difference`, and return the verdict once there is one.

        Feed deals in the order of their seeds, not as they finish: a game's length depends on who wins it.
        Deals that come after the verdict are ignored.
        """
        if not -1 <= difference <= 1:
            raise HotelError(f"A deal's difference is from -1 to 1, not {difference}.")
        if self.verdict:
            return self.verdict
        bet = float(stake(len(self._differences), self._sum, self._squares, self.margin))
        self._differences.append(difference)
        self._stakes.append(bet)
        self._sum += difference
        self._squares += difference**2
        self._for_gain += float(evidence_above(0, difference, bet))
        self._against_margin += float(evidence_above(-self.margin, -difference, bet))
        if self._for_gain >= threshold(self.error):
            self.verdict = Verdict.STRONGER
        elif self._against_margin >= threshold(self.error):
            self.verdict = Verdict.NO_GAIN
        elif len(self._differences) >= self.max_deals:
            self.verdict = Verdict.UNDECIDED
        return self.verdict

    def summary(self) -> Comparison:
        """Return the current estimate and interval. This reads all deals, so call it only for display."""
        differences, stakes = np.array(self._differences), np.array(self._stakes)
        mean = self._sum / max(1, len(differences))
        low = min(mean, _lower_bound(differences, stakes, self.error))
        high = max(mean, -_lower_bound(-differences, stakes, self.error))
        return Comparison(self.verdict, len(differences), mean, low, high, 1 - 2 * self.error)


def threshold(error: float) -> float:
    """The log ratio that settles a claim. The bound is nearly tight, so it uses only 90% of `error`."""
    return -log(0.9 * error)


def stake(deals: Numbers, total: Numbers, squares: Numbers, margin: float) -> Numbers:
    """Wald's slope for the next deal, from the count, sum and sum of squares of the earlier ones."""
    variance = (_PRIOR_VARIANCE + squares - total**2 / np.maximum(deals, 1)) / (deals + 1)
    # This is a little below Wald's slope, which would stake far too much when large differences are rare.
    slope: Numbers = margin / (variance + margin / 2)
    return slope


def evidence_above(mean: float, difference: Numbers, bet: Numbers) -> Numbers:
    """What one deal adds to the log ratio against the claim that the true difference is at most `mean`."""
    evidence: Numbers = np.log1p(np.minimum(bet, _MAX_STAKE / (1 + mean)) * (difference - mean))
    return evidence


def _lower_bound(differences: NDArray[Any], stakes: NDArray[Any], error: float) -> float:
    """The highest mean that the deals refute. Evidence falls as the mean rises, so bisection finds it."""
    refuted, possible = -1.0, 1.0
    for _ in range(40):
        middle = (refuted + possible) / 2
        if np.sum(evidence_above(middle, differences, stakes)) >= threshold(error):
            refuted = middle
        else:
            possible = middle
    return refuted
