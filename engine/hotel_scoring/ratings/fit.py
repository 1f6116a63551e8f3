"""Luce's choice model, fitted by Newton's method, with the deal as the independent sample.

A player of strength s wins a table with a probability proportional to exp(s).
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_scoring.ratings.tally import Floats, Totals

_MAX_STEPS: Final = 100
_CONVERGED: Final = 1e-8
# With this much information (about one even match), a player's observed covariance gets a weight of 1/2.
_HALF_TRUST: Final = 4.0
_REFERENCE_PRIOR_SCALE: Final = 2.5


@dataclass(frozen=True)
class Fit:
    """By player index. `covariance` is that of each strength minus the mean weighted by `field`."""

    strengths: Floats
    covariance: Floats
    field: Floats


def fit_strengths(tables: Totals, reference: int, prior_deviation: float) -> Fit:
    """The normal prior keeps the strengths of unbeaten, winless and unconnected players finite."""
    precision = np.full(len(tables.players), prior_deviation**-2)
    # The reference is expected to lie far from the field. Pulling it in would shift the whole scale.
    precision[reference] /= _REFERENCE_PRIOR_SCALE**2
    prior = np.diag(precision)
    strengths = _maximise_posterior(tables, precision)
    chances = _win_chances(tables, strengths)
    expected = _expected_covariance(tables, chances)
    information = _sum_blocks(tables, expected)

    # The sandwich estimate: the variation of results between deals, propagated through the fit.
    bread = np.linalg.inv(information + prior)
    observed = _sum_blocks(tables, _observed_covariance(tables, chances, expected, information.diagonal()))
    field = _field_weights(information, reference)
    bread -= field @ bread
    return Fit(strengths, bread @ (observed + prior) @ bread.T, field)


def get_prior_mean(strengths: Floats, is_reference: NDArray[np.bool_]) -> float:
    """Recover the middle of the field from fitted strengths, around which the prior's pulls cancel out."""
    return float(np.average(strengths, weights=np.where(is_reference, _REFERENCE_PRIOR_SCALE**-2, 1.0)))


def fit_one_strength(
    tables: Totals, player: int, known: Floats, variances: Floats, prior_deviation: float
) -> tuple[float, float]:
    """Return one player's strength and its variance, given the others', measured from the prior's mean."""
    precision = prior_deviation**-2
    own = tables.seats == player
    totals = tables.points.sum(axis=1, keepdims=True)

    def get_chances(strength: float) -> Floats:
        return _win_chances(tables, np.where(np.arange(len(known)) == player, strength, known))

    def slope(strength: float) -> float:
        return float((tables.points - totals * get_chances(strength))[own].sum()) - precision * strength

    # Bisection, because importing scipy.optimize would slow the start of every process that rates. The
    # results cannot pull harder than all their points together, so the root is within the first step.
    strength, step = 0.0, float(totals.sum()) / precision
    while (step := step / 2) > _CONVERGED:
        strength += step * float(np.sign(slope(strength)))
    chances = get_chances(strength)
    expected = _expected_covariance(tables, chances)
    information = _sum_blocks(tables, expected)[player]
    own_information = np.full(len(known), information[player])
    observed = _sum_blocks(tables, _observed_covariance(tables, chances, expected, own_information))
    # An error in an opponent's strength carries over in proportion to the information from their games.
    inherited = np.delete(information**2 * variances, player).sum()
    variance = (observed[player, player] + precision + inherited) / (information[player] + precision) ** 2
    return strength, float(variance)


def _maximise_posterior(tables: Totals, precision: Floats) -> Floats:
    size = len(tables.players)
    totals = tables.points.sum(axis=1, keepdims=True)

    def loss(strengths: Floats) -> float:
        log_loss = -np.log(_win_chances(tables, strengths)[tables.taken])
        return float((tables.points[tables.taken] * log_loss).sum() + precision @ strengths**2 / 2)

    strengths = np.zeros(size)
    for _ in range(_MAX_STEPS):
        chances = _win_chances(tables, strengths)
        residuals = np.bincount(tables.seats.ravel(), (tables.points - totals * chances).ravel(), size)
        hessian = _sum_blocks(tables, _expected_covariance(tables, chances)) + np.diag(precision)
        step = np.linalg.solve(hessian, residuals - precision * strengths).astype(np.float64)
        if np.abs(step).max() < _CONVERGED:
            break
        # Lopsided results make a long step overshoot. A short one is safe, and too small to check.
        while np.abs(step).max() > 0.1 and not loss(strengths + step) < loss(strengths):
            step /= 2
        strengths += step
    return strengths


def _win_chances(tables: Totals, strengths: Floats) -> Floats:
    seated = strengths[tables.seats]
    odds = np.exp(np.maximum(seated - seated.max(axis=1, keepdims=True), -600)) * tables.taken
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def _expected_covariance(tables: Totals, chances: Floats) -> Floats:
    """By table, the covariance of its points if every game were independent."""
    expected = tables.points.sum(axis=1, keepdims=True) * chances
    blocks: Floats = expected[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])
    return blocks


def _observed_covariance(tables: Totals, chances: Floats, expected: Floats, information: Floats) -> Floats:
    """By table, the covariance of its points as observed over its deals.

    A few deals, or nothing but wins or losses, underestimate it. So the estimate is shrunk towards
    `expected` while little is known about any player at the table.
    """
    to_residual = np.eye(chances.shape[1]) - chances[:, :, None]
    observed = to_residual @ tables.products @ to_residual.transpose(0, 2, 1)
    shrinkage = (_HALF_TRUST / (_HALF_TRUST + information[tables.seats].min(axis=1)))[:, None, None]
    blended: Floats = shrinkage * expected + (1 - shrinkage) * observed
    return blended


def _sum_blocks(tables: Totals, blocks: Floats) -> Floats:
    """Add each table's block into one matrix over all players."""
    size = len(tables.players)
    cells = tables.seats[:, :, None] * size + tables.seats[:, None, :]
    sums = np.bincount(cells.ravel(), blocks.ravel(), size * size)
    return np.asarray(sums, dtype=np.float64).reshape(size, size)


def _field_weights(information: Floats, reference: int) -> Floats:
    """Weight the players connected to the reference, or the best known group until the reference has played.

    Weights are proportional to information, so that a newcomer does not widen everyone's interval.
    """
    # Imported here, because it would slow the start of every platform process and command.
    from scipy.sparse.csgraph import connected_components

    diagonal = information.diagonal()
    linked = information < 0
    np.fill_diagonal(linked, False)
    if not linked.any():
        return np.full(len(diagonal), 1 / len(diagonal))
    _, groups = connected_components(linked, directed=False)
    main = groups[reference] if linked[reference].any() else np.bincount(groups, diagonal).argmax()
    weights: Floats = diagonal * (groups == main)
    return weights / float(weights.sum())
