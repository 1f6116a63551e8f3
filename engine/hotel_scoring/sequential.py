"""Is NEW stronger than OLD? A sequential probability ratio test over deals. docs/compare.md has the method.

The ratios are those of bets on each deal, whose stake is fixed before the deal is seen. A bet on a false
claim is at best fair, so the error rates hold for any distribution of differences and at any stop.

Luck has a mean of zero, so subtracting any share of it that was fixed before the deal keeps a bet fair. That
makes a deal less noisy but widens its range, which limits the stake. `luck_weight` balances the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import log
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine import HotelError
from hotel_evaluator import LUCK_BOUND

Numbers = float | NDArray[Any]

MAX_LUCK: Final = 2 * LUCK_BOUND
"""The furthest from zero that NEW's luck per game minus OLD's can be."""

_PRIOR_VARIANCE: Final = 0.25
_MAX_STAKE: Final = 0.9
"""The largest share of the evidence that is bet on one deal, so that a single upset cannot erase it."""
_ROUNDING: Final = 1e-6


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
    """NEW's points or skill score per game, minus OLD's. Head to head, winning 55% is 0.1."""
    low: float
    high: float
    confidence: float
    """The chance that the true difference is between `low` and `high` after every deal of the test."""


def deal_difference(new: Sequence[float], old: Sequence[float]) -> float:
    """One deal's sample, from each bot's points or luck in its games of that deal: one in every seat."""
    if not new or len(new) != len(old):
        raise HotelError("Both bots must play the same number of games in a deal, and at least one.")
    return (sum(new) - sum(old)) / len(new)


@dataclass(frozen=True)
class Sums:
    """Running sums over the deals so far. With arrays for fields, it follows many tests at once."""

    deals: int = 0
    difference: Numbers = 0.0
    luck: Numbers = 0.0
    difference_squares: Numbers = 0.0
    luck_squares: Numbers = 0.0
    products: Numbers = 0.0

    def plus(self, difference: Numbers, luck: Numbers) -> "Sums":
        return Sums(
            self.deals + 1,
            self.difference + difference,
            self.luck + luck,
            self.difference_squares + difference**2,
            self.luck_squares + luck**2,
            self.products + difference * luck,
        )

    def stake(self, weight: Numbers, margin: float) -> Numbers:
        """The stake on the next deal's difference less `weight` times its luck."""
        squares = self.difference_squares - 2 * weight * self.products + weight**2 * self.luck_squares
        return stake(self.deals, self.difference - weight * self.luck, squares, margin)


class SequentialTest:
    """A bot that is no better is called `STRONGER` at most `error` of the time.

    A bot that gains `margin` or more, in points per game, gets `NO_GAIN` at most as often.
    With `uses_luck`, `add` also takes each deal's luck, and the test is on skill scores.
    """

    def __init__(
        self, *, margin: float = 0.05, error: float = 0.05, max_deals: int = 10_000, uses_luck: bool = False
    ) -> None:
        if not 0 < margin < 1:
            raise HotelError(f"The margin must be between 0 and 1, not {margin}.")
        if not 0 < error < 0.5:
            raise HotelError(f"The error rate must be between 0 and 0.5, not {error}.")
        if max_deals < 1:
            raise HotelError(f"The cap on deals must be at least 1, not {max_deals}.")
        self.margin, self.error, self.max_deals, self.uses_luck = margin, error, max_deals, uses_luck
        self.verdict: Verdict | None = None
        self._bets: list[tuple[float, float, float]] = []
        """For each deal, the last three arguments of `evidence_above`."""
        self._sums = Sums()
        self._for_gain = self._against_margin = 0.0

    def add(self, difference: float, luck: float = 0.0) -> Verdict | None:
        """Add the next deal's `deal_difference` in points and in luck. Return the verdict once there is one.

        Feed deals in the order of their seeds, not as they finish: a game's length depends on who wins it.
        Deals that come after the verdict are ignored.
        """
        if not -1 <= difference <= 1:
            raise HotelError(f"A deal's difference is from -1 to 1, not {difference}.")
        if not abs(luck) <= MAX_LUCK + _ROUNDING:
            raise HotelError(f"A deal's difference in luck is from {-MAX_LUCK} to {MAX_LUCK}, not {luck}.")
        if luck and not self.uses_luck:
            raise HotelError("This test counts plain points. To give it luck, create it with uses_luck=True.")
        if self.verdict:
            return self.verdict
        weight = float(luck_weight(self._sums, self.margin)) if self.uses_luck else 0.0
        sample, bet = difference - weight * luck, float(self._sums.stake(weight, self.margin))
        self._bets.append((sample, bet, weight))
        self._sums = self._sums.plus(difference, luck)
        self._for_gain += float(evidence_above(0, sample, bet, weight))
        self._against_margin += float(evidence_above(-self.margin, -sample, bet, weight))
        if self._for_gain >= threshold(self.error):
            self.verdict = Verdict.STRONGER
        elif self._against_margin >= threshold(self.error):
            self.verdict = Verdict.NO_GAIN
        elif self._sums.deals >= self.max_deals:
            self.verdict = Verdict.UNDECIDED
        return self.verdict

    def summary(self) -> Comparison:
        """Return the current estimate and interval. This reads all deals, so call it only for display."""
        samples, stakes, weights = np.array(self._bets).reshape(-1, 3).T
        # The true difference is from -1 to 1, though the mean skill score of a few deals need not be.
        mean = float(np.clip((self._sums.difference - self._sums.luck) / max(1, len(samples)), -1, 1))
        low = min(mean, _lower_bound(samples, stakes, weights, self.error))
        high = max(mean, -_lower_bound(-samples, stakes, weights, self.error))
        return Comparison(self.verdict, len(samples), mean, low, high, 1 - 2 * self.error)


def threshold(error: float) -> float:
    """The log ratio that settles a claim. The bound is nearly tight, so it uses only 90% of `error`."""
    return -log(0.9 * error)


def stake(deals: Numbers, total: Numbers, squares: Numbers, margin: float) -> Numbers:
    """Wald's slope for the next deal, from the count, sum and sum of squares of the earlier ones."""
    variance = (_PRIOR_VARIANCE + squares - total**2 / np.maximum(deals, 1)) / (deals + 1)
    # This is a little below Wald's slope, which would stake far too much when large differences are rare.
    slope: Numbers = margin / (variance + margin / 2)
    return slope


def luck_weight(sums: Sums, margin: float) -> Numbers:
    """The share of the next deal's luck to subtract, from 0 to 1, for the evidence to grow fastest.

    A bet returns `s * difference - c * luck`, and may not lose everything, so `s + MAX_LUCK * c <= 1`. This
    maximises `s * margin` less half the return's variance under that limit, and returns `c / s`.
    """

    def covariance(products: Numbers, first: Numbers, second: Numbers) -> Numbers:
        # The prior is one deal that was all luck.
        return (_PRIOR_VARIANCE + products - first * second / max(sums.deals, 1)) / (sums.deals + 1)

    of_points = covariance(sums.difference_squares, sums.difference, sums.difference) + margin / 2
    of_luck = covariance(sums.luck_squares, sums.luck, sums.luck)
    shared = np.maximum(covariance(sums.products, sums.difference, sums.luck), 0)
    # The limit binds only where it gives a smaller weight than the regression of the points on the luck.
    on_luck = (MAX_LUCK * (of_points - margin) + shared) / (
        MAX_LUCK**2 * of_points + 2 * MAX_LUCK * shared + of_luck
    )
    weight: Numbers = np.clip(np.minimum(shared / of_luck, on_luck / (1 - MAX_LUCK * on_luck)), 0, 1)
    return weight


def evidence_above(mean: float, difference: Numbers, bet: Numbers, weight: Numbers = 0.0) -> Numbers:
    """What one deal adds to the log ratio against the claim that the true difference is at most `mean`.

    `difference` is the deal's difference in points less `weight` times its luck.
    """
    reach = 1 + weight * MAX_LUCK
    # The wider the range, the rarer its ends, so less of the evidence is held back.
    share = 1 - (1 - _MAX_STAKE) / reach
    evidence: Numbers = np.log1p(np.minimum(bet, share / (reach + mean)) * (difference - mean))
    return evidence


def _lower_bound(samples: NDArray[Any], stakes: NDArray[Any], weights: NDArray[Any], error: float) -> float:
    """The highest mean that the deals refute. Evidence falls as the mean rises, so bisection finds it."""
    refuted, possible = -1.0, 1.0
    for _ in range(40):
        middle = (refuted + possible) / 2
        if np.sum(evidence_above(middle, samples, stakes, weights)) >= threshold(error):
            refuted = middle
        else:
            possible = middle
    return refuted
