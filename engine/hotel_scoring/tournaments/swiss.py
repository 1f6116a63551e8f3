"""Swiss rounds: like meets like, with no rematch that can be avoided."""

from collections.abc import Sequence
from itertools import groupby, permutations
from typing import Final

import numpy as np

from hotel_scoring.tournaments.brackets import depth_of
from hotel_scoring.tournaments.exact import best_pairs, better_tables
from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.league import LeagueRow, league_rows
from hotel_scoring.tournaments.packing import (
    Costs,
    Tables,
    fill,
    improve,
    same_label,
    table_sizes,
    total_cost,
)
from hotel_scoring.tournaments.plan import Plan, Stage

_REMATCH: Final = 1 << 16
"""Outweighs all the meetings of one owner's bots that a round can hold."""

_SEARCH_UP_TO: Final = 64
"""Above this, swaps alone undo every rematch of two: `MAX_ROUNDS` opponents cannot block all other tables."""


def round_count(plan: Plan, entrants: int) -> int:
    if plan.rounds is not None:
        return plan.rounds
    if entrants <= plan.table_size:
        return 1
    return min(depth_of(entrants, plan.table_size) + 2, entrants - 1 + entrants % 2)


def next_round(history: History) -> Round | None:
    everyone, size = range(len(history.entrants)), history.plan.table_size
    rows = [row for row in league_rows(history, [everyone])[0] if row.place]
    if len(rows) < 2 or len(history.rounds) >= round_count(history.plan, len(everyone)):
        return None

    # Those who may have the bye, in order of claim: the lowest placed of those with the fewest.
    fewest = min(row.byes for row in rows)
    resting = [row for row in reversed(rows) if row.byes == fewest] if size == 2 and len(rows) % 2 else []
    playing = [row for row in rows if row not in resting[:1]]
    sizes = table_sizes(len(playing), size)
    order = _folded(playing, sizes) + [row.entrant for row in resting[:1]]
    cost = _costs(history)[order][:, order]

    among_playing = cost[: len(playing), : len(playing)]
    tables: Tables = improve(among_playing, fill(among_playing, sizes))
    if len(rows) <= _SEARCH_UP_TO and total_cost(cost, tables):
        if size == 2:
            tables = best_pairs(cost, [order.index(row.entrant) for row in resting])
        else:
            tables = better_tables(cost, tables)
    seated = [tuple(sorted(order[index] for index in table)) for table in tables]
    byes = set(order).difference(*seated)
    return Round(tuple(Table(entrants, Stage.LEAGUE) for entrants in seated), tuple(byes))


def _folded(rows: Sequence[LeagueRow], sizes: Sequence[int]) -> list[int]:
    """The entrants table by table, if nobody had met: among equal scores the top half meets the bottom."""
    queue = iter(rows)
    tables = [[next(queue) for _ in range(size)] for size in sizes]
    order: list[int] = []
    for _, run in groupby(tables, key=lambda table: (table[0].average, table[-1].average)):
        level = list(run)
        entrants = [row.entrant for table in level for row in table]
        for column in range(len(level)):
            order += entrants[column :: len(level)]
    return order


def _costs(history: History) -> Costs:
    cost = same_label([entrant.owner for entrant in history.entrants])
    pairs = [pair for played in history.rounds for t in played.tables for pair in permutations(t.entrants, 2)]
    if pairs:
        np.add.at(cost, tuple(np.array(pairs).T), _REMATCH)
    return cost
