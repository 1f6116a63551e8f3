"""A trained network for one board and one number of seats."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine import Claim, Claims, Decision, HotelError, Ruleset, State, codes, load_ruleset
from hotel_evaluator.features import Array, Floats, Positions, encode, pack
from hotel_evaluator.network import Weights, forward, softmax

Chances = NDArray[np.float64]

BOARDS: Final = {"classic": "classic", "eyes-open": "classic", "le-grand": "le-grand"}
"""The board of each built-in ruleset. A model assumes that everyone claims, so it serves either kind."""

# Larger batches are no faster, and use more memory.
_BATCH_SEATS: Final = 4096
# Once a block this large has been freed, glibc keeps smaller ones for reuse. It would otherwise return every
# batch's arrays to the kernel, and fault them in again. The block is never touched, so it uses no memory.
np.empty(16 << 20, dtype=np.uint8)


class Model:
    """Gives each seat's chance to win. Get one from `find_model` or `load_model`."""

    def __init__(self, board: str, seats: int, weights: Weights) -> None:
        self.board = board
        """The name of the ruleset that it was trained on."""
        self.seats = seats
        """The number of seats that its games begin with."""
        self.weights = weights
        self.ruleset = load_ruleset(board)
        self._rulesets = [load_ruleset(name) for name in BOARDS if BOARDS[name] == board]

    @cached_property
    def id(self) -> str:
        """Its board, its seats and a hash of its weights, such as `classic-2-0a1b2c3d`."""
        digest = hashlib.sha256(b"".join(matrix.astype("<f2").tobytes() for matrix in self.weights))
        return f"{self.board}-{self.seats}-{digest.hexdigest()[:8]}"

    def covers(self, ruleset: Ruleset, seats: int) -> bool:
        """Whether it can evaluate games of this ruleset with this many seats."""
        return seats == self.seats and ruleset in self._rulesets

    def evaluate(
        self, states: Sequence[State], faulted: Collection[int] | None = None, *, expert: int | None = None
    ) -> Chances:
        """Return a row for each state, with each seat's chance to win. Seats in `faulted` cannot win.

        Each seat is taken to be an unknown bot, except that the seat `expert` goes on to play by the model.
        """
        eligible = np.array([[seat not in (faulted or ())] for seat in range(self.seats)], dtype=np.float32)
        return self.evaluate_rows(self.pack(states, codes.NOBODY if expert is None else expert), eligible)

    def pack(self, states: Sequence[State], expert: int | Array = codes.NOBODY) -> Array:
        """Return the states as the rows that `evaluate_rows` takes."""
        ruleset = states[0].ruleset if states else self.ruleset
        if states and not self.covers(ruleset, states[0].seats):
            raise HotelError(f"The model {self.id} is not for {ruleset.name} with {states[0].seats} seats.")
        if ruleset.claims is Claims.EXPLICIT:
            states = [_claim(state) for state in states]
        return pack(states, ruleset, self.seats, expert)

    def evaluate_rows(self, rows: Array, eligible: Floats | None = None) -> Chances:
        """`eligible` is 0 where a seat has faulted, with the axes seat and position."""
        eligible = np.broadcast_to(np.float32(1) if eligible is None else eligible, (self.seats, len(rows)))
        chances = np.empty((len(rows), self.seats))
        size = _BATCH_SEATS // self.seats
        for first in range(0, len(rows), size):
            part = slice(first, first + size)
            chances[part] = self._evaluate(
                Positions(rows[part], self.ruleset, self.seats), eligible[:, part]
            ).T
        return chances

    def _evaluate(self, positions: Positions, eligible: Floats) -> Floats:
        scores = forward(self.weights, encode(positions), positions.playing)
        chances = softmax(scores, eligible * positions.playing)
        # When only faulted seats are left, the best placed of the others will get the point.
        is_settled = (positions.game["stage"] == codes.OVER) | ~chances.any(axis=0)
        return np.where(is_settled, softmax(-1000 * positions.places.astype(np.float32), eligible), chances)

    def save(self, folder: Path) -> Path:
        """Write `ID.npz` in the folder, with the weights at half precision."""
        path = folder / f"{self.id}.npz"
        np.savez_compressed(path, *(matrix.astype(np.float16) for matrix in self.weights))
        return path

    @staticmethod
    def read(path: Path) -> "Model":
        """Read a file that `save` wrote."""
        board, seats, _ = path.stem.rsplit("-", 2)
        with np.load(path) as file:
            return Model(board, int(seats), [file[name].astype(np.float32) for name in file.files])


def _claim(state: State) -> State:
    while state.decision is Decision.CLAIM:
        state = state.copy()
        state.apply(Claim())
    return state
