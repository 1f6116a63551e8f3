"""Luce's choice model on skill scores, with the deal as the independent sample.

A player of strength s wins a table with a probability proportional to exp(s).

A table's luck is split among its pairs of players, and a pair's part fades out as their strengths move apart.
There the result is all but certain, so luck would add noise, and a total below zero or above the games played
would pull without limit. The fade depends on the strengths and not on the dice, so luck keeps a mean of zero.
"""

import math
from typing import Final

import numpy as np

from hotel_scoring.ratings.pairs import Pairs
from hotel_scoring.ratings.tally import Floats, Totals

ELO_SCALE: Final = 400 / math.log(10)
"""Rating points for each unit of strength."""

_FADE_START: Final = 200 / ELO_SCALE
_FADE_LENGTH: Final = 450 / ELO_SCALE
# With this much information (about one even match), a player's observed covariance gets a weight of 1/2.
_HALF_TRUST: Final = 4.0
# The assumption that luck explains nothing counts as much as this much information (about two even deals).
_DOUBT_IN_LUCK: Final = 1.0
_TABLES_PER_BATCH: Final = 4096


class Likelihood:
    """The log-likelihood of the strengths. Its matrices are given as a weight for each of `pairs`."""

    def __init__(self, tables: Totals) -> None:
        self.pairs = pairs = Pairs(tables.seats, len(tables.players))
        self._tables = tables
        self._games = tables.points.sum(axis=0)
        self._sizes = tables.taken.sum(axis=0)
        differences = (tables.luck[pairs.left] - tables.luck[pairs.right]) * tables.taken[pairs.right]
        self._luck = pairs.sum_tables(differences / self._sizes)

    def get_chances(self, strengths: Floats) -> Floats:
        """By seat and table, the chance to win a game."""
        seated = strengths[self._tables.seats]
        odds = np.exp(np.maximum(seated - seated.max(axis=0), -600)) * self._tables.taken
        chances: Floats = odds / odds.sum(axis=0)
        return chances

    def get_value(self, strengths: Floats, chances: Floats) -> float:
        gaps, faded = self._get_gaps(strengths)
        # The integral of `_get_luck_weights` over the gap.
        reach = np.minimum(np.abs(gaps), _FADE_START) + _FADE_LENGTH * (faded + np.sin(faded)) / (2 * np.pi)
        plain = np.vdot(self._tables.points, np.log(np.where(self._tables.taken, chances, 1)))
        return float(plain - self._luck @ (np.sign(gaps) * reach))

    def get_gradient(self, strengths: Floats, chances: Floats) -> Floats:
        """By player, its skill score less the points that the strengths predict."""
        surplus = self._tables.points - self._games * chances
        plain = np.bincount(self._tables.seats.ravel(), surplus.ravel(), len(strengths))
        return plain - self.pairs.get_balance(self._luck * self._get_luck_weights(strengths))

    def get_information(self, chances: Floats) -> Floats:
        """The expected curvature, which is also the covariance of the points of independent games."""
        return self.pairs.sum_tables(self._get_expected_noise(chances))

    def get_luck_curvature(self, strengths: Floats) -> Floats:
        """What the fade adds to the curvature. It has a mean of zero."""
        gaps, faded = self._get_gaps(strengths)
        return -self._luck * np.sign(gaps) * np.sin(faded) * (np.pi / 2 / _FADE_LENGTH)

    def get_noise(self, strengths: Floats, chances: Floats, known: Floats) -> Floats:
        """The covariance of the gradient, as observed over the deals.

        A few deals, or nothing but wins or losses, underestimate it. So it is shrunk towards the usual noise
        of such games while little is `known` about any player at the table.
        """
        tables, pairs = self._tables, self.pairs
        weights = pairs.get_by_table(self._get_luck_weights(strengths)) * tables.taken[pairs.right]
        usual, observed = self._get_expected_noise(chances), np.empty_like(weights)
        for start in range(0, len(self._games), _TABLES_PER_BATCH):
            batch = slice(start, start + _TABLES_PER_BATCH)
            observed[:, batch] = self._get_observed_noise(batch, chances[:, batch], weights[:, batch])
        if tables.measured.any():
            weights *= tables.measured / self._games
            usual *= 1 - weights * self._estimate_explained_share(weights, usual, observed)
        shrinkage = _HALF_TRUST / (_HALF_TRUST + known[tables.seats].min(axis=0))
        return pairs.sum_tables(shrinkage * usual + (1 - shrinkage) * observed)

    def _get_gaps(self, strengths: Floats) -> tuple[Floats, Floats]:
        """By pair, the difference in strength, and how far its luck has faded, from 0 to pi."""
        gaps = strengths[self.pairs.first] - strengths[self.pairs.second]
        return gaps, np.pi * np.clip((np.abs(gaps) - _FADE_START) / _FADE_LENGTH, 0, 1)

    def _get_luck_weights(self, strengths: Floats) -> Floats:
        weights: Floats = (1 + np.cos(self._get_gaps(strengths)[1])) / 2
        return weights

    def _get_expected_noise(self, chances: Floats) -> Floats:
        noise: Floats = (self._games * chances)[self.pairs.left] * chances[self.pairs.right]
        return noise

    def _get_observed_noise(self, batch: slice, chances: Floats, weights: Floats) -> Floats:
        left, right, identity = self.pairs.left, self.pairs.right, np.eye(len(chances))
        # Each seat's share of the gradient is linear in the terms of a deal, whose products are tallied.
        signs = identity[left] - identity[right]
        of_luck = np.tensordot((weights / self._sizes[batch]).T, signs[:, :, None] * signs[:, None, 1:], 1)
        linear = np.concatenate([identity - chances.T[:, :, None], -of_luck], axis=2)
        covariance = linear @ self._tables.get_products(batch) @ linear.transpose(0, 2, 1)
        by_pair: Floats = -covariance[:, left, right].T
        return by_pair

    def _estimate_explained_share(self, weights: Floats, expected: Floats, observed: Floats) -> float:
        """Return the share of the variance that subtracting luck in full removes, over all tables."""
        tables = self._tables
        # Fitted strengths follow the noise, so each leaves one sample less to observe it by.
        samples = float(tables.measured @ ((self._sizes - 1) / self._sizes))
        fitted = np.count_nonzero(np.bincount(tables.seats[:, tables.measured > 0].ravel())) - 1
        if samples <= fitted:
            return 0.0
        removed = np.vdot(weights, expected) - np.vdot(weights, observed) * samples / (samples - fitted)
        return float(np.clip(removed / (np.vdot(weights**2, expected) + _DOUBT_IN_LUCK), 0, 1))
