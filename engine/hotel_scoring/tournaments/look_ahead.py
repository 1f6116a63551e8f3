"""Chooses a Swiss round that leaves a way to play the later rounds without a rematch.

A set of entrants is a bit mask. The search is limited by steps, so that every machine finds the same round.
The limits and the order of the search are part of the rules: changing them needs a new `RULES_VERSION`.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from hotel_scoring.tournaments.table_assignment import Costs, Tables, total_cost

MAX_ENTRANTS: Final = 32
_STEPS: Final = 60_000
_STEPS_PER_CANDIDATE: Final = 6_000
_MAX_CANDIDATES: Final = 200


def avoid_later_rematches(
    preferred: Tables, cost: Costs, rematch_cost: int, bye_candidates: Sequence[int], rounds: int
) -> Tables:
    """Return `preferred`, unless another round is found that allows `rounds` rounds without a rematch.

    `rounds` includes this one. Entrants are indexes into `cost`, and `bye_candidates` is best first.
    """
    # The bye is one more entrant, whom only the candidates for it have not met.
    bye = len(cost)
    unmet = [
        _to_mask([b for b, price in enumerate(row) if price < rematch_cost and a != b])
        | (a in bye_candidates) << bye
        for a, row in enumerate(cost.tolist())
    ]
    bye_tables = [[a, bye] for a in bye_candidates if not any(a in table for table in preferred)]
    if bye_tables:
        unmet.append(_to_mask(bye_candidates))
    search = _Search([len(table) for table in preferred + bye_tables])
    later = min(rounds, search.count_possible_rounds(unmet)) - 1
    has_rematch = total_cost(cost, preferred) >= rematch_cost
    if later < 0 or (not has_rematch and search.can_follow(preferred + bye_tables, unmet, later)):
        return preferred

    def without_bye(tables: Tables) -> Tables:
        return [table for table in tables if bye not in table]

    def sort_key(tables: Tables) -> tuple[int, list[int]]:
        byes = [bye_candidates.index(table[0]) for table in tables if bye in table]
        return total_cost(cost, without_bye(tables)), byes

    for tables in sorted(search.list_candidates(unmet), key=sort_key):
        if search.can_follow(tables, unmet, later):
            return without_bye(tables)
    return preferred


class _Search:
    """A depth-first search for rounds with these table sizes. `unmet` has a mask for each entrant."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = tuple(sorted(sizes, reverse=True))
        self._everyone = (1 << sum(sizes)) - 1
        self._steps = self._step_limit = 0

    def count_possible_rounds(self, unmet: list[int]) -> int:
        """Return an upper bound, from the opponents that each entrant has left and the pairs left in all."""
        opponents = [mask.bit_count() for mask in unmet]
        meetings = sum(size * (size - 1) for size in self._sizes)
        return min(min(opponents) // (self._sizes[-1] - 1), sum(opponents) // meetings)

    def list_candidates(self, unmet: list[int]) -> list[Tables]:
        """Return the first rounds without a rematch, in which the top entrants meet their neighbours."""
        self._allow_steps()
        return list(islice(self._iter_rounds(unmet, self._everyone, self._sizes), _MAX_CANDIDATES))

    def can_follow(self, tables: Tables, unmet: list[int], rounds: int) -> bool:
        """Whether this many rounds without a rematch are found to follow `tables`."""
        self._allow_steps()
        return self._can_play(_remove_meetings(unmet, tables), rounds)

    def _allow_steps(self) -> None:
        self._step_limit = min(_STEPS, self._steps + _STEPS_PER_CANDIDATE)

    def _can_play(self, unmet: list[int], rounds: int) -> bool:
        if not rounds:
            return True
        if self.count_possible_rounds(unmet) < rounds:
            return False
        for tables in self._iter_rounds(unmet, self._everyone, self._sizes):
            left = _remove_meetings(unmet, tables)
            # The order of the rounds does not matter, so entrant 0 takes its opponents in rising order.
            left[0] &= -1 << tables[0][1]
            if self._can_play(left, rounds - 1):
                return True
        return False

    def _iter_rounds(self, unmet: list[int], waiting: int, sizes: tuple[int, ...]) -> Iterator[Tables]:
        if not waiting:
            yield []
            return
        first = _get_lowest(waiting)
        for size in dict.fromkeys(sizes):
            index = sizes.index(size)
            for table in self._iter_tables(unmet, [first], waiting & unmet[first], size):
                rest = waiting & ~_to_mask(table)
                for others in self._iter_rounds(unmet, rest, sizes[:index] + sizes[index + 1 :]):
                    yield [table, *others]

    def _iter_tables(self, unmet: list[int], table: list[int], free: int, size: int) -> Iterator[list[int]]:
        if len(table) == size:
            yield table
            return
        while free and self._steps < self._step_limit:
            self._steps += 1
            entrant = _get_lowest(free)
            free &= free - 1
            yield from self._iter_tables(unmet, [*table, entrant], free & unmet[entrant], size)


def _remove_meetings(unmet: list[int], tables: Tables) -> list[int]:
    left = unmet.copy()
    for table in tables:
        seated = _to_mask(table)
        for entrant in table:
            left[entrant] &= ~seated
    return left


def _to_mask(entrants: Sequence[int]) -> int:
    return sum(1 << entrant for entrant in entrants)


def _get_lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1
