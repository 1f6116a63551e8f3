"""Reduces matches to a few sums for each set of entrants, which is all that the fit needs."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# Scores are summed as whole multiples of 1/1200, which can represent any split among four. Such sums are
# exact, so the order of the matches cannot change even the last bit of a rating.
_UNITS_PER_POINT: Final = 1200
# Far more than a real deal has, and small enough that the sums of squares stay exact.
_MAX_LUCK: Final = 100
# The terms of a deal are each seat's points, and then each later seat's luck less that of the first seat.
_TERMS: Final = 2 * MAX_SEATS - 1
_PRODUCTS: Final = list(combinations_with_replacement(range(_TERMS), 2))
_EMPTY_SEAT: Final = np.iinfo(np.int64).max
# A table's ids as one string of big-endian bytes, which NumPy can sort and search.
_KEY: Final = f"S{8 * MAX_SEATS}"
_MIN_BUFFERED_DEALS: Final = 50_000


@dataclass(frozen=True, slots=True)
class MatchResult:
    """Two to four entrants and, for each deal, each entrant's points summed over the sittings.

    Points may be split, and a deal's may all be 0. An id may appear twice among the entrants.
    """

    entrants: Sequence[int]
    deals: Sequence[Sequence[float]]
    luck: Sequence[Sequence[float]] = ()
    """Each entrant's luck, in the shape of `deals`. If it is empty, the plain points count."""


@dataclass(frozen=True)
class Totals:
    """Arrays by seat and table, with one table for each distinct set of entrants."""

    players: list[int]
    """Ids in ascending order. Everything else names a player by its index here."""
    matches: list[int]
    """By player, the matches in which anyone scored."""
    seats: Indices
    """Who sits there, in ascending order. An empty seat repeats the one before it."""
    taken: NDArray[np.bool_]
    points: Floats
    luck: Floats
    """Each seat's luck less that of the first seat."""
    measured: Floats
    """By table, the points of the deals whose luck is known."""
    _products: Sequence[Floats]

    def get_products(self, tables: slice) -> Floats:
        """By table, the product of each two terms, summed over its deals.

        The terms are the rows of `points`, followed by all rows of `luck` but the first.
        """
        width = len(self.seats)
        terms = [*range(width), *range(MAX_SEATS, MAX_SEATS + width - 1)]
        columns = dict(zip(_PRODUCTS, self._products, strict=True))
        square = [[columns[min(one, two), max(one, two)][tables] for two in terms] for one in terms]
        products: Floats = np.ascontiguousarray(np.array(square).transpose(2, 0, 1)) / _UNITS_PER_POINT**2
        return products


class Tally:
    """The running sums of a season's matches. Keep one between refits, and add only the new matches.

        tally = Tally(matches)
        tally.add(new_matches)
        ratings = fit_ratings(tally, reference)

    The ratings are those of a fit from scratch, to the last bit, in whatever order and batches the matches
    were added. A match that is added twice counts twice, and none can be taken out: start a new tally after a
    ruling. It takes about 330 bytes for each distinct set of entrants, and is not thread-safe.
    """

    def __init__(self, matches: Iterable[MatchResult] = ()) -> None:
        self._played = Counter[int]()
        self._keys = np.empty(0, dtype=_KEY)
        # Separate columns, so that inserting tables never holds two copies of all the sums.
        self._columns = [np.empty(0) for _ in range(1 + _TERMS + len(_PRODUCTS))]
        self._buffers: dict[int, _Buffer] = {}
        self._buffered_deals = 0
        self.add(matches)

    def add(self, matches: Iterable[MatchResult]) -> None:
        """Raises `ValueError` at a malformed match. Those before it have then been added."""
        for match in matches:
            points, luck = _flatten(match)
            is_scored = max(points, default=0) * _UNITS_PER_POINT > 0.5
            if is_scored:
                if (size := len(match.entrants)) not in self._buffers:
                    self._buffers[size] = _Buffer(size)
                self._buffers[size].append(match.entrants, points, luck)
                self._buffered_deals += len(match.deals)
            for player in set(match.entrants):
                self._played[player] += is_scored
            # Merging copies every table, so the buffers grow with the tally to keep the total cost linear.
            if self._buffered_deals > max(_MIN_BUFFERED_DEALS, len(self._keys)):
                self._merge_buffers()

    def get_totals(self, extra_players: Iterable[int]) -> Totals:
        """`extra_players` are listed even if they have no matches."""
        self._merge_buffers()
        players = sorted({*self._played, *extra_players})
        ids = self._keys.view(">i8").reshape(-1, MAX_SEATS).T.astype(np.int64, order="C")
        width = max(MIN_SEATS, int((ids != _EMPTY_SEAT).any(axis=1).sum()))
        taken = ids[:width] != _EMPTY_SEAT
        seats = np.maximum.accumulate(np.searchsorted(players, ids[:width]) * taken, axis=0)
        measured, *sums = self._columns
        return Totals(
            players,
            [self._played[player] for player in players],
            seats,
            taken,
            points=np.array(sums[:width]) / _UNITS_PER_POINT,
            luck=np.array([0 * measured, *sums[MAX_SEATS : MAX_SEATS + width - 1]]) / _UNITS_PER_POINT,
            measured=measured / _UNITS_PER_POINT,
            _products=sums[_TERMS:],
        )

    def _merge_buffers(self) -> None:
        while self._buffers:
            self._merge(*self._buffers.popitem()[1].get_deals())
        self._buffered_deals = 0

    def _merge(self, match_keys: NDArray[np.bytes_], deal_counts: Indices, rows: Floats) -> None:
        keys, table_of_match = np.unique(match_keys, return_inverse=True)
        table_of_deal = np.repeat(table_of_match, deal_counts)
        before = np.searchsorted(self._keys, keys)
        is_new = before == np.searchsorted(self._keys, keys, side="right")
        self._keys = np.insert(self._keys, before[is_new], keys[is_new])
        places = before + np.cumsum(is_new) - is_new
        is_old = np.ones(len(self._keys), dtype=np.bool_)
        is_old[places[is_new]] = False
        terms = rows[1:]
        for index, values in enumerate(chain(rows, (terms[one] * terms[two] for one, two in _PRODUCTS))):
            column = np.zeros(len(self._keys))
            column[is_old] = self._columns[index]
            column[places] += np.bincount(table_of_deal, values)
            self._columns[index] = column


class _Buffer:
    """Matches with one number of entrants, which wait to be summed all at once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entrants, self._deal_counts, self._has_luck = array("q"), array("q"), array("b")
        self._points, self._luck = array("d"), array("d")

    def append(self, entrants: Sequence[int], points: list[float], luck: list[float]) -> None:
        self._entrants.extend(array("q", entrants))
        self._deal_counts.append(len(points) // self._size)
        self._has_luck.append(bool(luck))
        self._points.fromlist(points)
        self._luck.fromlist(luck or [0.0] * len(points))

    def get_deals(self) -> tuple[NDArray[np.bytes_], Indices, Floats]:
        """Each match's key and number of deals and, by deal, its measured points followed by its terms."""
        size, counts = self._size, np.asarray(self._deal_counts)
        entrants = np.asarray(self._entrants).reshape(-1, size)
        ids = np.full((len(entrants), MAX_SEATS), _EMPTY_SEAT, dtype=">i8")
        ids[:, :size] = np.sort(entrants)
        order = np.repeat(np.argsort(entrants, kind="stable"), counts, axis=0)
        points, luck = (
            np.rint(np.take_along_axis(np.reshape(values, (-1, size)), order, axis=1).T * _UNITS_PER_POINT)
            for values in (self._points, self._luck)
        )
        rows = np.zeros((1 + _TERMS, len(order)))
        rows[0] = points.sum(axis=0) * np.repeat(self._has_luck, counts)
        rows[1 : 1 + size] = points
        rows[1 + MAX_SEATS : MAX_SEATS + size] = luck[1:] - luck[0]
        return ids.view(_KEY).ravel(), counts, rows


def _flatten(match: MatchResult) -> tuple[list[float], list[float]]:
    """Check a match, and return its points and its luck, deal after deal."""
    entrants, size = match.entrants, len(match.entrants)
    if not MIN_SEATS <= size <= MAX_SEATS:
        raise ValueError(f"A match has {MIN_SEATS} to {MAX_SEATS} entrants, not {list(entrants)}.")
    if len(match.luck) not in (0, len(match.deals)):
        raise ValueError(
            f"A match of {list(entrants)} has {len(match.deals)} deals, but luck for {len(match.luck)}."
        )
    for deal in chain(match.deals, match.luck):
        if len(deal) != size:
            raise ValueError(f"A deal of {list(entrants)} needs {size} scores, not {list(deal)}.")
    points, luck = list(chain.from_iterable(match.deals)), list(chain.from_iterable(match.luck))
    if not _is_within(points, 0, MAX_SEATS + 1 / _UNITS_PER_POINT):
        raise ValueError(f"An entrant's points in a deal must be from 0 to {MAX_SEATS}, one for each win.")
    if not _is_within(luck, -_MAX_LUCK, _MAX_LUCK):
        raise ValueError(f"An entrant's luck in a deal must be from {-_MAX_LUCK} to {_MAX_LUCK}.")
    return points, luck


def _is_within(values: list[float], low: float, high: float) -> bool:
    return not values or (low <= min(values) and max(values) <= high and not math.isnan(sum(values)))
