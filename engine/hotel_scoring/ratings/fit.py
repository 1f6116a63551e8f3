"""Finds the most probable strengths by Newton's method, and their covariance."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_scoring.ratings.covariance import Covariance, ExactCovariance, SampledCovariance
from hotel_scoring.ratings.likelihood import Likelihood
from hotel_scoring.ratings.pairs import Pairs, solve_iteratively
from hotel_scoring.ratings.tally import Floats, Totals

MAX_EXACT_PLAYERS: Final = 1000
"""With more players than this, margins are estimated, unless the caller asks for exact ones."""

_MAX_STEPS: Final = 100
_CONVERGED: Final = 1e-8
_MAX_DENSE_PLAYERS: Final = 300
_STEP_TOLERANCE: Final = 1e-3
_REFERENCE_PRIOR_SCALE: Final = 2.5


@dataclass(frozen=True)
class Fit:
    """By player index. `covariance` is that of each strength minus the mean weighted by `field`."""

    strengths: Floats
    covariance: Covariance
    field: Floats


def fit_strengths(tables: Totals, reference: int, prior_deviation: float, *, exact: bool) -> Fit:
    """The normal prior keeps the strengths of unbeaten, winless and unconnected players finite."""
    precision = np.full(len(tables.players), prior_deviation**-2)
    # The reference is expected to lie far from the field. Pulling it in would shift the whole scale.
    precision[reference] /= _REFERENCE_PRIOR_SCALE**2
    likelihood = Likelihood(tables)
    pairs = likelihood.pairs
    strengths = _maximise_posterior(likelihood, precision)
    chances = likelihood.get_chances(strengths)
    information = likelihood.get_information(chances)
    noise = likelihood.get_noise(strengths, chances, known=pairs.get_degrees(information))
    field = _get_field_weights(pairs, information, reference)
    kind = ExactCovariance if exact or pairs.players <= MAX_EXACT_PLAYERS else SampledCovariance
    return Fit(strengths, kind(pairs, information, noise, precision, field), field)


def get_prior_mean(strengths: Floats, is_reference: NDArray[np.bool_]) -> float:
    """Recover the middle of the field from fitted strengths, around which the prior's pulls cancel out."""
    return float(np.average(strengths, weights=np.where(is_reference, _REFERENCE_PRIOR_SCALE**-2, 1.0)))


def fit_one_strength(
    tables: Totals, player: int, known: Floats, variances: Floats, prior_deviation: float
) -> tuple[float, float]:
    """Return one player's strength and its variance, given the others', measured from the prior's mean."""
    precision = prior_deviation**-2
    likelihood, strengths = Likelihood(tables), known.copy()
    pairs = likelihood.pairs

    # Bisection, because importing scipy.optimize would slow the start of every process that rates. The
    # results cannot pull harder than all their points and luck, so the root is within the first step.
    strengths[player], step = 0.0, float(tables.points.sum() + np.abs(tables.luck).sum()) / precision
    while (step := step / 2) > _CONVERGED:
        gradient = likelihood.get_gradient(strengths, likelihood.get_chances(strengths))
        strengths[player] += step * np.sign(gradient[player] - precision * strengths[player])
    chances = likelihood.get_chances(strengths)
    information = likelihood.get_information(chances)
    own_information = pairs.get_degrees(information)[player]
    noise = likelihood.get_noise(strengths, chances, known=np.full(len(known), own_information))
    # An error in an opponent's strength carries over in proportion to the information from their games.
    is_own = (pairs.first == player) != (pairs.second == player)
    inherited = information[is_own] ** 2 @ variances[(pairs.first + pairs.second)[is_own] - player]
    variance = (noise[is_own].sum() + precision + inherited) / (own_information + precision) ** 2
    return float(strengths[player]), float(variance)


def _maximise_posterior(likelihood: Likelihood, precision: Floats) -> Floats:
    def evaluate(strengths: Floats) -> tuple[Floats, float]:
        chances = likelihood.get_chances(strengths)
        return chances, likelihood.get_value(strengths, chances) - float(precision @ strengths**2) / 2

    # Always from zero, so that the result depends on the matches alone and not on earlier fits.
    strengths = np.zeros(len(precision))
    chances, value = evaluate(strengths)
    for _ in range(_MAX_STEPS):
        gradient = likelihood.get_gradient(strengths, chances) - precision * strengths
        information, curvature = likelihood.get_information(chances), likelihood.get_luck_curvature(strengths)
        step = _solve(likelihood.pairs, information + curvature, precision, gradient)
        # Much luck in few games can bend the posterior the wrong way, so that Newton's step leads downhill.
        if not step @ gradient > 0:
            step = _solve(likelihood.pairs, information + np.maximum(curvature, 0), precision, gradient)
        if np.abs(step).max() < _CONVERGED:
            break
        # Lopsided results make a long step overshoot. A short one is safe, and too small to check.
        chances, new_value = evaluate(strengths + step)
        while np.abs(step).max() > 0.01 and not new_value > value:
            step /= 2
            chances, new_value = evaluate(strengths + step)
        strengths, value = strengths + step, new_value
    return strengths


def _solve(pairs: Pairs, weights: Floats, precision: Floats, gradient: Floats) -> Floats:
    if pairs.players <= _MAX_DENSE_PLAYERS:
        return np.linalg.solve(pairs.to_dense(weights, precision), gradient).astype(np.float64)
    return solve_iteratively(pairs.to_sparse(weights, precision), gradient[:, None], _STEP_TOLERANCE)[:, 0]


def _get_field_weights(pairs: Pairs, information: Floats, reference: int) -> Floats:
    """Weight the players connected to the reference, or the best known group until the reference has played.

    Weights are proportional to information, so that a newcomer does not widen everyone's interval.
    """
    known = pairs.get_degrees(information)
    if not known.any():
        return np.full(len(known), 1 / len(known))
    groups = pairs.get_groups(information)
    main = groups[reference] if known[reference] else np.bincount(groups, known).argmax()
    weights: Floats = known * (groups == main)
    return weights / float(weights.sum())
