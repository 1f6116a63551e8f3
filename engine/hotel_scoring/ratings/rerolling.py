"""Allows for the luck that an author gains by trying many versions and keeping the one that did best."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import Final

# Two versions that are further apart than this many standard errors are not copies of one another.
_DISTINCT_ERRORS: Final = 3.0


def discount_luck(rating: float, error: float, others: Iterable[tuple[float, float]]) -> float:
    """Return the part of `rating` that is not explained by picking the luckiest of several attempts.

    `error` is its standard error, and `others` has both figures for the other versions of the same people.
    This is a limited translation estimate: the rating shrinks to the mean of the versions that could be
    copies of it, but never by more than the luckiest of that many gains on average. It never rises, so a
    weak version gains nothing from strong ones.
    """
    attempts = [(rating, error)] + [
        (other, other_error)
        for other, other_error in others
        if abs(rating - other) <= _DISTINCT_ERRORS * math.hypot(error, other_error)
    ]
    weights = [each_error**-2 for _, each_error in attempts]
    mean = sum(weight * each for weight, (each, _) in zip(weights, attempts, strict=True)) / sum(weights)
    return min(rating, max(mean, rating - _get_expected_maximum(len(attempts)) * error))


def _get_expected_maximum(draws: int) -> float:
    """Blom's approximation for standard normal draws: 0 for one, 0.6 for two and 1.9 for twenty."""
    return NormalDist().inv_cdf((draws - 0.375) / (draws + 0.25))
