"""The covariance of the fitted strengths, each measured against the mean of the field.

It is the sandwich estimate: the noise of the results, propagated through the fit. `information` and `noise`
are weights by pair, and the prior's `precision` adds to the diagonal of both.
"""

from typing import Final, Protocol

import numpy as np
from numpy.typing import NDArray

from hotel_scoring.ratings.pairs import Pairs, solve_iteratively
from hotel_scoring.ratings.tally import Floats, Indices

_SAMPLES: Final = 128
_TOLERANCE: Final = 3e-3
_PAIRS_PER_BATCH: Final = 32_768


class Covariance(Protocol):
    def get(self, ones: Indices, others: Indices) -> Floats:
        """The covariance of each player in `ones` with the player at the same position in `others`."""


class ExactCovariance:
    """Takes time by the cube of the number of players, and memory by its square."""

    def __init__(
        self, pairs: Pairs, information: Floats, noise: Floats, precision: Floats, field: Floats
    ) -> None:
        bread = np.linalg.inv(pairs.to_dense(information, precision))
        bread -= field @ bread
        self._matrix: Floats = bread @ pairs.to_dense(noise, precision) @ bread.T

    def get(self, ones: Indices, others: Indices) -> Floats:
        return self._matrix[ones, others]


class SampledCovariance:
    """Takes time and memory in proportion to the pairs that have met.

    A player's error is the noise of its own results plus the error that it inherits from its opponents. The
    first part is known and is usually most of it. The second is sampled, from a fixed seed.
    """

    def __init__(
        self, pairs: Pairs, information: Floats, noise: Floats, precision: Floats, field: Floats
    ) -> None:
        matrix = pairs.to_sparse(information, precision)
        self._noise, self._scale = pairs.to_sparse(noise, precision), 1 / matrix.diagonal()
        # Single precision is ample for samples, and halves the time of the costliest part of a large fit.
        coarse = matrix.astype(np.float32)
        errors = solve_iteratively(coarse, _draw_noise(pairs, noise, precision), _TOLERANCE)
        self._inherited = errors - self._scale[:, None] * (coarse @ errors) - field @ errors
        # A player's own noise also moves the mean of the field.
        pull = solve_iteratively(matrix, field[:, None], 1e-4)
        self._with_field = self._scale * np.asarray(self._noise @ pull)[:, 0]

    def get(self, ones: Indices, others: Indices) -> Floats:
        # Between two players that met, what each inherits from the other reverses the sign of this term.
        own = np.abs(self._noise[ones, others]) * self._scale[ones] * self._scale[others]
        inherited = np.einsum("ij,ij->i", self._inherited[ones], self._inherited[others]) / _SAMPLES
        covariance: Floats = own + inherited - self._with_field[ones] - self._with_field[others]
        return covariance


def _draw_noise(pairs: Pairs, noise: Floats, precision: Floats) -> NDArray[np.float32]:
    """By player and sample, a total that has the covariance of the results and the prior."""
    from scipy.sparse import csc_array

    rng = np.random.default_rng(0)

    def draw_signs(rows: int) -> NDArray[np.float32]:
        bits = np.unpackbits(np.frombuffer(rng.bytes(rows * _SAMPLES // 8), dtype=np.uint8))
        return (2 * bits.view(np.int8) - 1).reshape(rows, _SAMPLES).astype(np.float32)

    draws = np.sqrt(precision).astype(np.float32)[:, None] * draw_signs(pairs.players)
    step = max(_PAIRS_PER_BATCH, pairs.players)
    for start in range(0, len(noise), step):
        batch = slice(start, start + step)
        deviations = np.sqrt(np.maximum(noise[batch], 0))
        players = np.column_stack([pairs.first[batch], pairs.second[batch]]).ravel()
        columns = (
            np.outer(deviations, [1, -1]).astype(np.float32).ravel(),
            players,
            np.arange(0, len(players) + 1, 2),
        )
        draws += csc_array(columns, shape=(pairs.players, len(deviations))) @ draw_signs(len(deviations))
    return draws
