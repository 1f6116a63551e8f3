"""Groups, and schedules in which every pair meets."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import Final

import numpy as np

from hotel_scoring.tournaments.history import History, Round, Table
from hotel_scoring.tournaments.packing import fill, improve, same_label, snake, table_sizes
from hotel_scoring.tournaments.plan import Stage

Schedule = tuple[tuple[tuple[int, ...], ...], ...]
"""For each round, its tables."""

ALL_TABLES_UP_TO: Final = 8


def groups_of(history: History) -> tuple[tuple[int, ...], ...]:
    owners = tuple(entrant.owner for entrant in history.entrants)
    return _draw_groups(owners, history.plan.group_count(len(owners)))


@lru_cache(maxsize=64)
def _draw_groups(owners: tuple[str | None, ...], count: int) -> tuple[tuple[int, ...], ...]:
    groups = snake(len(owners), count)
    if count > 1:
        groups = improve(same_label(owners), groups)
    return tuple(map(tuple, groups))


def next_round(history: History) -> Round | None:
    """The schedule is fixed at the start. Leavers drop out of it, and rounds that they empty are skipped."""
    played, groups = len(history.league_rounds), groups_of(history)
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
        return _circle(entrants)
    if entrants <= ALL_TABLES_UP_TO:
        return _all_tables(entrants, min(size, entrants))
    return _covering(entrants, size)


def _circle(entrants: int) -> Schedule:
    """Berger's tables, turned so that the top two seeds meet last."""
    ring = entrants - 1 + entrants % 2
    rounds = []
    for turn in reversed(range(ring)):
        pairs = [(0, 1 + turn)]
        pairs += [(1 + (turn + step) % ring, 1 + (turn - step) % ring) for step in range(1, ring // 2 + 1)]
        rounds.append(tuple(sorted((min(pair), max(pair)) for pair in pairs if entrants not in pair)))
    return tuple(rounds)


def _all_tables(entrants: int, size: int) -> Schedule:
    left, played = list(combinations(range(entrants), size)), [0] * entrants
    rounds = []
    while left:
        tables: list[tuple[int, ...]] = []
        for table in sorted(left, key=lambda table: sum(played[entrant] for entrant in table)):
            if all(set(table).isdisjoint(other) for other in tables):
                tables.append(table)
                left.remove(table)
                for entrant in table:
                    played[entrant] += 1
        rounds.append(tuple(tables))
    return tuple(rounds)


def _covering(entrants: int, size: int) -> Schedule:
    """Each round brings together those who have met least, until every pair has met."""
    met = np.zeros((entrants, entrants), dtype=np.int64)
    sizes, rounds = table_sizes(entrants, size), []
    while (strangers := (met == 0).sum(axis=1) - 1).any():
        order = np.argsort(-strangers, kind="stable")
        cost = met[order][:, order] ** 2
        filled = fill(cost, sizes)
        improved = improve(cost, filled, passes=2)
        # The first table as filled has a new pair, so the schedule ends.
        has_new = any(cost[pair] == 0 for table in improved for pair in combinations(table, 2))
        tables = [sorted(order[table].tolist()) for table in (improved if has_new else filled)]
        first, second = np.array([pair for table in tables for pair in combinations(table, 2)]).T
        met[first, second] += 1
        met[second, first] += 1
        rounds.append(tuple(sorted(map(tuple, tables))))
    return tuple(rounds)
