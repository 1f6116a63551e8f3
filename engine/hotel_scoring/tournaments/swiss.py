"""Swiss pairing: entrants with similar scores meet, and rematches are avoided where possible."""

from collections.abc import Sequence
from itertools import groupby, permutations
from typing import Final

import numpy as np

from hotel_scoring.tournaments import look_ahead
from hotel_scoring.tournaments import table_assignment as assignment
from hotel_scoring.tournaments.brackets import count_rounds
from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.league import LeagueRow, rank_league
from hotel_scoring.tournaments.plan import Plan, Stage

_REMATCH_COST: Final = 1 << 16
"""Outweighs all the meetings of one owner's bots that a round can hold."""

_MAX_SEARCHED_ENTRANTS: Final = 64
"""With more entrants, swaps alone fix any two-seat rematch: `MAX_ROUNDS` opponents cannot block them all."""


def round_count(plan: Plan, entrants: int) -> int:
    if plan.rounds is not None:
        return plan.rounds
    if entrants <= plan.table_size:
        return 1
    return min(count_rounds(entrants, plan.table_size) + 2, entrants - 1 + entrants % 2)


def next_round(history: History) -> Round | None:
    everyone, size = range(len(history.entrants)), history.plan.table_size
    rows = [row for row in rank_league(history, [everyone])[0] if row.place]
    rounds_left = round_count(history.plan, len(everyone)) - len(history.rounds)
    if len(rows) < 2 or rounds_left < 1:
        return None

    # The bye goes to one of the entrants with the fewest byes, preferably the lowest placed.
    fewest = min(row.byes for row in rows)
    has_bye = size == 2 and len(rows) % 2 == 1
    bye_candidates = [row for row in reversed(rows) if has_bye and row.byes == fewest]
    playing = [row for row in rows if row not in bye_candidates[:1]]
    sizes = assignment.get_table_sizes(len(playing), size)
    order = _order_by_score_group(playing, sizes) + [row.entrant for row in bye_candidates[:1]]
    cost = _meeting_costs(history)[order][:, order]
    may_sit_out = [order.index(row.entrant) for row in bye_candidates]

    among_playing = cost[: len(playing), : len(playing)]
    tables = assignment.improve_by_swaps(among_playing, assignment.assign_greedily(among_playing, sizes))
    if len(rows) <= _MAX_SEARCHED_ENTRANTS and assignment.total_cost(cost, tables):
        if size == 2:
            tables = assignment.find_best_pairs(cost, may_sit_out)
        else:
            tables = assignment.search_tables(cost, tables)
    if history.plan.rules_version >= 2 and len(rows) <= look_ahead.MAX_ENTRANTS:
        tables = look_ahead.avoid_later_rematches(tables, cost, _REMATCH_COST, may_sit_out, rounds_left)
    seated = [tuple(sorted(order[index] for index in table)) for table in tables]
    byes = set(order).difference(*seated)
    return Round(tuple(Table(entrants, Stage.LEAGUE) for entrants in seated), tuple(byes))


def _order_by_score_group(rows: Sequence[LeagueRow], sizes: Sequence[int]) -> list[int]:
    """Order the entrants by table, ignoring rematches. Among equal scores the top half meets the bottom."""
    queue = iter(rows)
    tables = [[next(queue) for _ in range(size)] for size in sizes]
    order: list[int] = []
    for _, run in groupby(tables, key=lambda table: (table[0].average, table[-1].average)):
        level = list(run)
        entrants = [row.entrant for table in level for row in table]
        for column in range(len(level)):
            order += entrants[column :: len(level)]
    return order


def _meeting_costs(history: History) -> assignment.Costs:
    cost = assignment.same_label_matrix([entrant.owner for entrant in history.entrants])
    pairs = [pair for played in history.rounds for t in played.tables for pair in permutations(t.entrants, 2)]
    if pairs:
        np.add.at(cost, tuple(np.array(pairs).T), _REMATCH_COST)
    return cost
