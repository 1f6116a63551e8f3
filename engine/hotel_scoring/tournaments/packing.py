"""Share entrants among tables so that the pairs who should not meet seldom do.

An entrant is a row of `cost`, whose entries say how bad it is for two to meet. All is in integers and
every tie goes to the lowest index, so the answer is the same in every release of NumPy.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Costs = NDArray[np.int64]
Tables = list[list[int]]

_NEVER = 1 << 60


def table_sizes(entrants: int, size: int) -> list[int]:
    """As few tables as will do, as equal as can be, the short ones last."""
    tables = -(-entrants // size)
    return [entrants // tables + (table < entrants % tables) for table in range(tables)]


def snake(entrants: int, tables: int) -> Tables:
    """Deal back and forth. A partial row goes to the last tables, so top seeds have the short ones."""
    dealt: Tables = [[] for _ in range(tables)]
    for entrant in range(entrants):
        row, column = divmod(entrant, tables)
        backwards = row % 2 == 1 or 0 < row == entrants // tables
        dealt[tables - 1 - column if backwards else column].append(entrant)
    return dealt


def same_label(labels: Sequence[object]) -> Costs:
    """1 for two different entrants with equal labels. None equals nothing."""
    codes: dict[object, int] = {}
    column = np.array([-1 - n if x is None else codes.setdefault(x, n) for n, x in enumerate(labels)])
    same: Costs = (column[:, None] == column).astype(np.int64)
    np.fill_diagonal(same, 0)
    return same


def total_cost(cost: Costs, tables: Tables) -> int:
    return sum(int(cost[a, b]) for table in tables for a in table for b in table if a < b)


def fill(cost: Costs, sizes: Sequence[int]) -> Tables:
    """Each seat in turn goes to the first entrant that costs its table least."""
    seated = np.zeros(len(cost), dtype=np.int64)
    tables: Tables = []
    for size in sizes:
        price = seated.copy()
        tables.append([])
        for _ in range(size):
            entrant = int(price.argmin())
            tables[-1].append(entrant)
            price += cost[entrant]
            price[entrant] = seated[entrant] = _NEVER
    return tables


def improve(cost: Costs, tables: Tables, passes: int = 100) -> Tables:
    """From the last entrant up, swap each with whoever saves most: among equals, the nearest in order."""
    everyone = np.arange(len(cost))
    home = np.zeros(len(cost), dtype=np.int64)
    for index, table in enumerate(tables):
        home[table] = index
    # The cost of each entrant at each table, and at its own.
    at = np.array([cost[table].sum(axis=0) for table in tables])
    own = at[home, everyone]
    for _ in range(passes):
        swapped = False
        for a in reversed(range(len(cost))):
            if not own[a]:
                continue
            change = at[:, a][home] + at[home[a]] - 2 * cost[a] - own - own[a]
            change[home == home[a]] = 0
            if (least := change.min()) >= 0:
                continue
            b = nearest(change == least, a)
            at[home[a]] += cost[b] - cost[a]
            at[home[b]] += cost[a] - cost[b]
            home[a], home[b] = home[b], home[a]
            own, swapped = at[home, everyone], True
        if not swapped:
            break
    improved: Tables = [[] for _ in tables]
    for entrant, index in enumerate(home.tolist()):
        improved[index].append(entrant)
    return improved


def nearest(allowed: NDArray[np.bool_], entrant: int) -> int:
    """The allowed index closest to this one. Of two, the later: the better seed stays where it is."""
    candidates = np.flatnonzero(allowed)[::-1]
    return int(candidates[np.abs(candidates - entrant).argmin()])
