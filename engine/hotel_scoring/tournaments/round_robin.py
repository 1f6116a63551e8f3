"""Groups, and schedules in which every pair meets."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import Final

import numpy as np

from hotel_scoring.tournaments import table_assignment as assignment
from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.plan import Stage

Schedule = tuple[tuple[tuple[int, ...], ...], ...]
"""For each round, its tables."""

_MAX_FULL_SCHEDULE: Final = 8


def get_groups(history: History) -> tuple[tuple[int, ...], ...]:
    owners = tuple(entrant.owner for entrant in history.entrants)
    return _draw_groups(owners, history.plan.group_count(len(owners)))


@lru_cache(maxsize=64)
def _draw_groups(owners: tuple[str | None, ...], count: int) -> tuple[tuple[int, ...], ...]:
    groups = assignment.snake_draft(len(owners), count)
    if count > 1:
        groups = assignment.improve_by_swaps(assignment.same_label_matrix(owners), groups)
    return tuple(map(tuple, groups))


def next_round(history: History) -> Round | None:
    """The schedule is fixed at the start. Entrants who leave are dropped, and empty rounds are skipped."""
    played, groups = len(history.league_rounds), get_groups(history)
    schedules = [schedule(len(group), history.plan.table_size) for group in groups]

    def tables(index: int, gone: set[int]) -> Iterator[Table]:
        for slot, (group, rounds) in enumerate(zip(groups, schedules, strict=True)):
            for table in rounds[index] if index < len(rounds) else ():
                present = tuple(group[member] for member in table if group[member] not in gone)
                if len(present) > 1:
                    yield Table(present, Stage.LEAGUE, slot)

    number = 1
    for index in range(max(map(len, schedules))):
        gone = history.gone_before(number)
        if not any(tables(index, gone)):
            continue
        if number > played:
            due = tuple(tables(index, gone))
            busy = gone.union(*(table.entrants for table in due))
            running = (group for group, rounds in zip(groups, schedules, strict=True) if index < len(rounds))
            return Round(due, tuple(sorted(e for group in running for e in group if e not in busy)))
        number += 1
    return None


@lru_cache(maxsize=16)
def schedule(entrants: int, size: int) -> Schedule:
    """Everyone plays the same number of tables."""
    if size == 2:
        return _circle_schedule(entrants)
    if entrants <= _MAX_FULL_SCHEDULE:
        return _full_schedule(entrants, min(size, entrants))
    return _covering_schedule(entrants, size)


def _circle_schedule(entrants: int) -> Schedule:
    """Berger's tables, rotated so that the top two seeds meet last."""
    ring = entrants - 1 + entrants % 2
    rounds = []
    for turn in reversed(range(ring)):
        pairs = [(0, 1 + turn)]
        pairs += [(1 + (turn + step) % ring, 1 + (turn - step) % ring) for step in range(1, ring // 2 + 1)]
        rounds.append(tuple(sorted((min(pair), max(pair)) for pair in pairs if entrants not in pair)))
    return tuple(rounds)


def _full_schedule(entrants: int, size: int) -> Schedule:
    remaining, played = list(combinations(range(entrants), size)), [0] * entrants
    rounds = []
    while remaining:
        tables: list[tuple[int, ...]] = []
        for table in sorted(remaining, key=lambda table: sum(played[entrant] for entrant in table)):
            if all(set(table).isdisjoint(other) for other in tables):
                tables.append(table)
                remaining.remove(table)
                for entrant in table:
                    played[entrant] += 1
        rounds.append(tuple(tables))
    return tuple(rounds)


def _covering_schedule(entrants: int, size: int) -> Schedule:
    """Each round brings together those who have met least, until every pair has met."""
    met = np.zeros((entrants, entrants), dtype=np.int64)
    sizes, rounds = assignment.get_table_sizes(entrants, size), []
    while (unmet := (met == 0).sum(axis=1) - 1).any():
        order = np.argsort(-unmet, kind="stable")
        cost = met[order][:, order] ** 2
        filled = assignment.assign_greedily(cost, sizes)
        improved = assignment.improve_by_swaps(cost, filled, passes=2)
        # The first table as filled has a new pair, so the schedule ends.
        has_new = any(cost[pair] == 0 for table in improved for pair in combinations(table, 2))
        tables = [sorted(order[table].tolist()) for table in (improved if has_new else filled)]
        first, second = np.array([pair for table in tables for pair in combinations(table, 2)]).T
        met[first, second] += 1
        met[second, first] += 1
        rounds.append(tuple(sorted(map(tuple, tables))))
    return tuple(rounds)
