"""The pairs of players that have met, and the matrices that a weight for each pair gives."""

from itertools import combinations
from typing import TYPE_CHECKING, Final, TypeVar

import numpy as np
from numpy.typing import NDArray

from hotel_scoring.ratings.tally import Floats, Indices

# SciPy is imported where it is used, because it would slow the start of every platform process and command.
if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MAX_ITERATIONS: Final = 1000
_Float = TypeVar("_Float", np.float32, np.float64)


class Pairs:
    """`first` and `second` are the players of each pair. A player in two seats is paired with itself."""

    def __init__(self, seats: Indices, players: int) -> None:
        self.players = players
        self.left, self.right = np.array(list(combinations(range(len(seats)), 2))).T
        """The two seats of each pair of seats at a table."""
        keys = seats[self.left] * players + seats[self.right]
        distinct, self._pair_of_seats = np.unique(keys.ravel(), return_inverse=True)
        self.first, self.second = np.divmod(distinct, players)
        self.is_distinct = self.first != self.second

    def sum_tables(self, values: Floats) -> Floats:
        """Add up values by pair of seats and table into one for each pair of players."""
        return _sum_by(self._pair_of_seats, values.ravel(), len(self.first))

    def get_by_table(self, values: Floats) -> Floats:
        """Look up the values of the pairs of players by pair of seats and table."""
        return values[self._pair_of_seats].reshape(len(self.left), -1)

    def get_balance(self, flows: Floats) -> Floats:
        """By player, what it gets if each pair's first player gets this much from the second."""
        return _sum_by(self.first, flows, self.players) - _sum_by(self.second, flows, self.players)

    def get_degrees(self, weights: Floats) -> Floats:
        """By player, the sum of the weights of its pairs with others."""
        weights = weights * self.is_distinct
        return _sum_by(self.first, weights, self.players) + _sum_by(self.second, weights, self.players)

    def to_dense(self, weights: Floats, diagonal: Floats) -> Floats:
        """The Laplacian matrix of the weights, plus a diagonal."""
        matrix = np.zeros((self.players, self.players))
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weights
        np.fill_diagonal(matrix, self.get_degrees(weights) + diagonal)
        return matrix

    def to_sparse(self, weights: Floats, diagonal: Floats) -> "csr_array[np.float64]":
        """The same matrix as `to_dense`."""
        from scipy.sparse import csr_array, diags_array

        starts = np.searchsorted(self.first, np.arange(self.players + 1))
        upper = csr_array((-weights * self.is_distinct, self.second, starts), shape=(self.players,) * 2)
        return csr_array(upper + upper.T + diags_array(self.get_degrees(weights) + diagonal))

    def get_groups(self, weights: Floats) -> Indices:
        """By player, a label that it shares with all whom a chain of weights connects it to."""
        from scipy.sparse.csgraph import connected_components

        _, groups = connected_components(self.to_sparse(weights, np.ones(self.players)), directed=False)
        return groups.astype(np.int64)


def solve_iteratively(
    matrix: "csr_array[_Float]", columns: NDArray[_Float], tolerance: float
) -> NDArray[_Float]:
    """Solve for each column by conjugate gradients, until its residual has shrunk by `tolerance`.

    SciPy's `cg` takes one column at a time, which is several times slower for many.
    """
    scale = 1 / np.abs(matrix.diagonal())[:, None]
    solution, residual = np.zeros_like(columns), columns.copy()
    direction = scale * residual
    size = np.einsum("ij,ij->j", residual, direction)
    goal = tolerance**2 * size
    for _ in range(_MAX_ITERATIONS):
        if not (is_open := size > goal).any():
            break
        image = np.asarray(matrix @ direction)
        length = is_open * size / np.where(is_open, np.einsum("ij,ij->j", direction, image), 1)
        solution += length * direction
        residual -= length * image
        scaled = scale * residual
        size, previous = np.einsum("ij,ij->j", residual, scaled), size
        direction *= size / np.where(is_open, previous, np.inf)
        direction += scaled
    return solution


def _sum_by(groups: Indices, values: Floats, size: int) -> Floats:
    return np.asarray(np.bincount(groups, values, size), dtype=np.float64)
