"""Searches for the cheapest tables of a small field, where swaps have left some cost."""

from collections.abc import Sequence
from itertools import combinations
from typing import Final

import rustworkx

from hotel_scoring.tournaments.packing import Costs, Tables, total_cost

SEARCH_STEPS: Final = 20_000
"""A count, not a time, so that every machine finds the same tables."""


def best_pairs(cost: Costs, may_rest: Sequence[int]) -> Tables:
    """The first in order of the cheapest pairings. In an odd field one of `may_rest` is left out.

    Only the least cost is taken from the matching library, so its choice among equals cannot matter.
    """
    rows: list[list[int]] = cost.tolist()
    bye, top = len(rows), int(cost.max()) + 1
    prices = {(a, b): rows[a][b] for a, b in combinations(range(bye), 2)} | {(a, bye): 0 for a in may_rest}

    def least(players: set[int]) -> int:
        graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
        graph.add_nodes_from(range(bye + 1))
        graph.add_edges_from([(a, b, p) for (a, b), p in prices.items() if a in players and b in players])
        pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=lambda p: top - p)
        return sum(prices[min(pair), max(pair)] for pair in pairs)

    waiting = set(range(bye + bool(may_rest)))
    budget = least(waiting)
    tables: Tables = []
    while waiting:
        first, *others = sorted(waiting)
        choices = [(a, bye) for a in may_rest] if bye in waiting else [(first, b) for b in others]
        pair = next(p for p in choices if prices[p] <= budget and prices[p] + least(waiting - {*p}) == budget)
        budget -= prices[pair]
        waiting -= {*pair}
        if bye not in pair:
            tables.append(list(pair))
    return tables


def better_tables(cost: Costs, tables: Tables) -> Tables:
    """The cheapest tables of the same sizes that a bounded search finds, or else those given."""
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
