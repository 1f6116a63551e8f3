"""Luce's choice model, fitted by Newton's method, with the deal as the sample. Internal.

A player of strength s wins a table with a chance in proportion to exp(s).
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.sparse.csgraph import connected_components

from hotel_scoring.ratings_tally import Floats, Tables

_MAX_STEPS: Final = 100
_CONVERGED: Final = 1e-8
# The information, about one even match's worth, at which a player's observed scatter is half believed.
_TRUST: Final = 4.0
_REFERENCE_SLACK: Final = 2.5


@dataclass(frozen=True)
class Fit:
    """By player index. `covariance` is that of each strength minus the mean weighted by `field`."""

    strengths: Floats
    covariance: Floats
    field: Floats


def fit_strengths(tables: Tables, reference: int, prior_deviation: float) -> Fit:
    """The normal prior keeps the unbeaten, the winless and the unconnected finite."""
    precision = np.full(len(tables.players), prior_deviation**-2)
    # The reference is expected to lie far from the field. Pulling it in would shift the whole scale.
    precision[reference] /= _REFERENCE_SLACK**2
    prior = np.diag(precision)
    strengths = _maximise(tables, precision)
    chances = _chances(tables, strengths)
    expected = _information(tables, chances)
    information = _assemble(tables, expected)

    # The sandwich estimate: how much the results scatter from deal to deal, carried through the fit.
    bread = np.linalg.inv(information + prior)
    scatter = _assemble(tables, _scatter(tables, chances, expected, information.diagonal()))
    field = _field(information, reference)
    bread -= field @ bread
    return Fit(strengths, bread @ (scatter + prior) @ bread.T, field)


def _maximise(tables: Tables, precision: Floats) -> Floats:
    size = len(tables.players)
    totals = tables.points.sum(axis=1, keepdims=True)

    def loss(strengths: Floats) -> float:
        surprise = -np.log(_chances(tables, strengths)[tables.taken])
        return float((tables.points[tables.taken] * surprise).sum() + precision @ strengths**2 / 2)

    strengths = np.zeros(size)
    for _ in range(_MAX_STEPS):
        chances = _chances(tables, strengths)
        excess = np.bincount(tables.chairs.ravel(), (tables.points - totals * chances).ravel(), size)
        curvature = _assemble(tables, _information(tables, chances)) + np.diag(precision)
        step = np.linalg.solve(curvature, excess - precision * strengths).astype(np.float64)
        if np.abs(step).max() < _CONVERGED:
            break
        # Lopsided results make a long step overshoot. A short one is safe, and too fine for the loss to show.
        while np.abs(step).max() > 0.1 and not loss(strengths + step) < loss(strengths):
            step /= 2
        strengths += step
    return strengths


def _chances(tables: Tables, strengths: Floats) -> Floats:
    seated = strengths[tables.chairs]
    odds = np.exp(np.maximum(seated - seated.max(axis=1, keepdims=True), -600)) * tables.taken
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def _information(tables: Tables, chances: Floats) -> Floats:
    """By table, the covariance of its points if every game were independent."""
    expected = tables.points.sum(axis=1, keepdims=True) * chances
    blocks: Floats = expected[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])
    return blocks


def _scatter(tables: Tables, chances: Floats, expected: Floats, information: Floats) -> Floats:
    """By table, the covariance of its points as the deals show it.

    A few deals, or nothing but wins or losses, show too little scatter. So a table leans on `expected`
    as long as little is known of any player at it.
    """
    to_residual = np.eye(chances.shape[1]) - chances[:, :, None]
    observed = to_residual @ tables.products @ to_residual.transpose(0, 2, 1)
    doubt = (_TRUST / (_TRUST + information[tables.chairs].min(axis=1)))[:, None, None]
    blended: Floats = doubt * expected + (1 - doubt) * observed
    return blended


def _assemble(tables: Tables, blocks: Floats) -> Floats:
    """Add each table's block into one matrix over all players."""
    size = len(tables.players)
    cells = tables.chairs[:, :, None] * size + tables.chairs[:, None, :]
    sums = np.bincount(cells.ravel(), blocks.ravel(), size * size)
    return np.asarray(sums, dtype=np.float64).reshape(size, size)


def _field(information: Floats, reference: int) -> Floats:
    """Weights for the players linked to the reference (until it has played, for the best known group).

    They go by information, so that a newcomer does not widen everyone's interval.
    """
    known = information.diagonal()
    linked = information < 0
    np.fill_diagonal(linked, False)
    if not linked.any():
        return np.full(len(known), 1 / len(known))
    _, groups = connected_components(linked, directed=False)
    main = groups[reference] if linked[reference].any() else np.bincount(groups, known).argmax()
    weights: Floats = known * (groups == main)
    return weights / float(weights.sum())
