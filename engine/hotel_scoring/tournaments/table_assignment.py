"""Assigns entrants to tables so that pairs who should not meet seldom do.

An entrant is a row of `cost`, whose entries say how bad it is for two to meet. All costs are integers
and every tie goes to the lowest index, so the result is the same with every release of NumPy.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import rustworkx
from numpy.typing import NDArray

Costs = NDArray[np.int64]
Tables = list[list[int]]

_INFINITE_COST = 1 << 60
# The search is limited by steps rather than time, so that every machine finds the same tables.
SEARCH_STEPS = 20_000


def get_table_sizes(entrants: int, size: int) -> list[int]:
    """Use as few tables as possible, with sizes as equal as possible and the short tables last."""
    tables = -(-entrants // size)
    return [entrants // tables + (table < entrants % tables) for table in range(tables)]


def snake_draft(entrants: int, tables: int) -> Tables:
    """Assign back and forth. A partial row goes to the last tables, so top seeds have the short ones."""
    dealt: Tables = [[] for _ in range(tables)]
    for entrant in range(entrants):
        row, column = divmod(entrant, tables)
        backwards = row % 2 == 1 or 0 < row == entrants // tables
        dealt[tables - 1 - column if backwards else column].append(entrant)
    return dealt


def same_label_matrix(labels: Sequence[object]) -> Costs:
    """1 for two different entrants with equal labels. None equals nothing."""
    codes: dict[object, int] = {}
    column = np.array([-1 - n if x is None else codes.setdefault(x, n) for n, x in enumerate(labels)])
    same: Costs = (column[:, None] == column).astype(np.int64)
    np.fill_diagonal(same, 0)
    return same


def total_cost(cost: Costs, tables: Tables) -> int:
    return sum(int(cost[a, b]) for table in tables for a in table for b in table if a < b)


def assign_greedily(cost: Costs, sizes: Sequence[int]) -> Tables:
    """Give each seat in turn to the first entrant that adds the least cost to its table."""
    seated = np.zeros(len(cost), dtype=np.int64)
    tables: Tables = []
    for size in sizes:
        price = seated.copy()
        tables.append([])
        for _ in range(size):
            entrant = int(price.argmin())
            tables[-1].append(entrant)
            price += cost[entrant]
            price[entrant] = seated[entrant] = _INFINITE_COST
    return tables


def improve_by_swaps(cost: Costs, tables: Tables, passes: int = 100) -> Tables:
    """From the last entrant up, make the swap that saves most. Ties go to the nearest entrant in order."""
    everyone = np.arange(len(cost))
    table_of = np.zeros(len(cost), dtype=np.int64)
    for index, table in enumerate(tables):
        table_of[table] = index
    # The cost of each entrant at each table, and at its own.
    cost_at = np.array([cost[table].sum(axis=0) for table in tables])
    own_cost = cost_at[table_of, everyone]
    for _ in range(passes):
        swapped = False
        for a in reversed(range(len(cost))):
            if not own_cost[a]:
                continue
            change = cost_at[:, a][table_of] + cost_at[table_of[a]] - 2 * cost[a] - own_cost - own_cost[a]
            change[table_of == table_of[a]] = 0
            if (best := change.min()) >= 0:
                continue
            b = find_nearest(change == best, a)
            cost_at[table_of[a]] += cost[b] - cost[a]
            cost_at[table_of[b]] += cost[a] - cost[b]
            table_of[a], table_of[b] = table_of[b], table_of[a]
            own_cost, swapped = cost_at[table_of, everyone], True
        if not swapped:
            break
    improved: Tables = [[] for _ in tables]
    for entrant, index in enumerate(table_of.tolist()):
        improved[index].append(entrant)
    return improved


def find_nearest(allowed: NDArray[np.bool_], entrant: int) -> int:
    """Return the closest allowed index. A tie goes to the later one, so the better seed does not move."""
    candidates = np.flatnonzero(allowed)[::-1]
    return int(candidates[np.abs(candidates - entrant).argmin()])


def find_best_pairs(cost: Costs, bye_candidates: Sequence[int]) -> Tables:
    """Return the first of the cheapest pairings. In an odd field one of `bye_candidates` is left out.

    Only the least cost is taken from the matching library, so its choice among equals cannot matter.
    """
    rows: list[list[int]] = cost.tolist()
    bye, top = len(rows), int(cost.max()) + 1
    prices = {(a, b): rows[a][b] for a, b in combinations(range(bye), 2)} | {
        (a, bye): 0 for a in bye_candidates
    }

    def optimum(players: set[int]) -> int:
        graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
        graph.add_nodes_from(range(bye + 1))
        graph.add_edges_from([(a, b, p) for (a, b), p in prices.items() if a in players and b in players])
        pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=lambda p: top - p)
        return sum(prices[min(pair), max(pair)] for pair in pairs)

    waiting = set(range(bye + bool(bye_candidates)))
    budget = optimum(waiting)
    tables: Tables = []
    while waiting:
        first, *others = sorted(waiting)
        choices = [(a, bye) for a in bye_candidates] if bye in waiting else [(first, b) for b in others]
        affordable = (pair for pair in choices if prices[pair] <= budget)
        pair = next(pair for pair in affordable if prices[pair] + optimum(waiting - {*pair}) == budget)
        budget -= prices[pair]
        waiting -= {*pair}
        if bye not in pair:
            tables.append(list(pair))
    return tables


def search_tables(cost: Costs, tables: Tables) -> Tables:
    """Search a limited number of steps for cheaper tables of the same sizes, and return the best found."""
    rows: list[list[int]] = cost.tolist()
    best, bound, steps = tables, total_cost(cost, tables), SEARCH_STEPS

    def open_table(done: Tables, waiting: list[int], sizes: list[int], spent: int) -> None:
        nonlocal best, bound
        if not waiting:
            best, bound = done, spent
        for size in dict.fromkeys(sizes):
            rest = sizes.copy()
            rest.remove(size)
            extend(done, waiting[:1], size, waiting[1:], rest, spent)

    def extend(
        done: Tables, table: list[int], size: int, waiting: list[int], sizes: list[int], spent: int
    ) -> None:
        nonlocal steps
        if len(table) == size:
            open_table([*done, table], waiting, sizes, spent)
            return
        for entrant in waiting:
            if steps <= 0 or spent >= bound:
                return
            if entrant > table[-1]:
                steps -= 1
                price = spent + sum([rows[entrant][other] for other in table])
                if price < bound:
                    extend(done, [*table, entrant], size, [e for e in waiting if e != entrant], sizes, price)

    open_table([], list(range(len(rows))), [len(table) for table in tables], 0)
    return best
