"""Reduces matches to a few sums for each set of entrants, which is all that the fit needs."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
_Match = tuple[Sequence[int], Sequence[Sequence[float]]]  # The entrants, and their points by deal.

# Points are summed as whole multiples of 1/1200, which can represent any split among four. Such sums are
# exact, so the order of the matches cannot change even the last bit of a rating.
_UNITS_PER_POINT: Final = 1200


@dataclass(frozen=True)
class Totals:
    """One row for each distinct set of entrants, padded to four seats."""

    players: list[int]
    """Ids in ascending order. Everything else names a player by its index here."""
    matches: list[int]
    """By player, the matches in which anyone scored."""
    seats: Indices
    """Who sits at each table. An empty seat repeats the first."""
    taken: NDArray[np.bool_]
    points: Floats
    """Each seat's points, summed over the table's deals."""
    products: Floats
    """For each two seats, the product of their points in a deal, summed over the table's deals."""


def tally_matches(matches: Iterable[_Match], extra_players: Iterable[int]) -> Totals:
    """Sum each match's points by deal. `extra_players` are listed even if they have no matches."""
    players = set(extra_players)
    rows: dict[tuple[int, ...], int] = {}
    match_rows, deal_counts, flat = array("q"), array("q"), array("d")
    for entrants, deals in matches:
        size = len(entrants)
        if not MIN_SEATS <= size <= MAX_SEATS:
            raise ValueError(f"A match has {MIN_SEATS} to {MAX_SEATS} entrants, not {list(entrants)}.")
        order = sorted(range(size), key=entrants.__getitem__)
        padding = [0.0] * (MAX_SEATS - size)
        for deal in deals:
            if len(deal) != size:
                raise ValueError(f"A deal of {list(entrants)} needs {size} scores, not {list(deal)}.")
            flat.extend([deal[entrant] for entrant in order] + padding)
        match_rows.append(rows.setdefault(tuple(sorted(entrants)), len(rows)))
        deal_counts.append(len(deals))
        players.update(entrants)

    scores = np.asarray(flat).reshape(-1, MAX_SEATS)
    if not np.all((scores >= 0) & (scores <= MAX_SEATS + 1 / _UNITS_PER_POINT)):
        raise ValueError(f"An entrant's points in a deal must be from 0 to {MAX_SEATS}, one for each win.")
    np.rint(np.multiply(scores, _UNITS_PER_POINT, out=scores), out=scores)

    tables = sorted(rows)
    sorted_row = np.argsort(np.array([rows[table] for table in tables], dtype=np.int64))
    table_of_match = sorted_row[np.asarray(match_rows)]
    match_of_deal = np.repeat(np.arange(len(match_rows)), deal_counts)
    points, products = _sum_by_table(scores, table_of_match[match_of_deal], len(tables))

    ids = sorted(players)
    index = {player: position for position, player in enumerate(ids)}
    padded = [[index[player] for player in (table + table[:1] * 2)[:MAX_SEATS]] for table in tables]
    seats = np.array(padded, dtype=np.int64).reshape(-1, MAX_SEATS)
    taken = np.arange(MAX_SEATS) < np.array([len(table) for table in tables]).reshape(-1, 1)

    scored = np.bincount(match_of_deal, scores.sum(axis=1), len(match_rows)) > 0
    played = np.bincount(table_of_match[scored], minlength=len(tables))
    first_seat = np.diff(seats, prepend=-1) > 0
    counts = np.bincount(seats.ravel(), (played[:, None] * first_seat).ravel(), len(ids))
    used, match_counts = played > 0, counts.astype(int).tolist()
    return Totals(ids, match_counts, seats[used], taken[used], points[used], products[used])


def _sum_by_table(scores: Floats, table_of_deal: Indices, tables: int) -> tuple[Floats, Floats]:
    points, products = np.zeros((tables, MAX_SEATS)), np.zeros((tables, MAX_SEATS, MAX_SEATS))
    for one in range(MAX_SEATS):
        points[:, one] = np.bincount(table_of_deal, scores[:, one], tables)
        for two in range(one + 1):
            product = np.bincount(table_of_deal, scores[:, one] * scores[:, two], tables)
            products[:, one, two] = products[:, two, one] = product
    return points / _UNITS_PER_POINT, products / _UNITS_PER_POINT**2
