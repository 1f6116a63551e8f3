"""Which tables a ladder plays next, and how soon.

if seconds_since_last_match >= pace(candidates):
    tables = choose_tables(candidates, seats=4, count=free_places_in_queue, rng=random.Random())
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_scoring.ratings import NEW_MARGIN, PLACEMENT_MATCHES, REFERENCE_RATING, SETTLED_MARGIN

__all__ = ["LONGEST_PAUSE", "Candidate", "choose_tables", "pace"]

LONGEST_PAUSE: Final = 3600.0
"""Seconds between the matches of a ladder that has nothing left to learn."""

_FIRST_PAUSE: Final = 10.0
# A version that always wins or always loses never gets a narrow interval. This many matches must do.
_ENOUGH_MATCHES: Final = 30
# The share of tables with a chair for whoever has waited longest, whatever its rating.
_GUEST_SHARE: Final = 0.2
# An opponent this many points away is about a third as likely as an equal.
_NEIGHBOURHOOD: Final = 75.0

_Floats = NDArray[np.float64]
_Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Candidate:
    """An active version. The defaults suit one that the last fit did not know."""

    id: int
    owner: Hashable | None
    """Any key for the user or team, such as ("team", 7). None for a house bot."""
    rating: float = REFERENCE_RATING
    margin: float = NEW_MARGIN
    """`Rating.margin`: half the width of the interval."""
    matches: int = 0
    """Matches finished this season."""
    pending: int = 0
    """Matches queued or being played."""
    waited: float = 0.0
    """Seconds since its last match was made or, without one, since it was entered."""
    people: frozenset[int] = frozenset()
    """The users behind it: its author or its team's members. Versions that share one never meet."""


def choose_tables(
    candidates: Iterable[Candidate], seats: int, count: int, rng: Random
) -> list[tuple[int, ...]]:
    """`count` tables of `seats` different ids, the most urgent first; none if no table can be filled.

    New versions come first, then those whose order is in doubt, against their neighbours. Some chairs go
    to whoever has waited longest, which also keeps the field connected. An owner's versions share one
    owner's priority and never meet. House bots play like anyone else, and may meet each other, so they
    fill the chairs that owners cannot. The order within a table is random. Raises `ValueError` for a
    repeated id or an impossible number of seats.
    """
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise ValueError(f"A table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
    entered = sorted(candidates, key=lambda candidate: candidate.id)
    if len({candidate.id for candidate in entered}) < len(entered):
        raise ValueError("A candidate is listed twice. Give each version once.")
    if len(entered) < seats or count <= 0:
        return []
    field = _Field(entered, rng)
    may_lead = np.ones(len(entered), dtype=np.bool_)
    tables: list[tuple[int, ...]] = []
    while len(tables) < count and may_lead.any():
        lead = field.next_lead(may_lead)
        table = field.table_around(lead, seats)
        if table is None:
            may_lead[lead] = False
            continue
        field.book(table)
        rng.shuffle(table)
        tables.append(tuple(entered[index].id for index in table))
    return tables


def pace(candidates: Iterable[Candidate]) -> float:
    """Seconds to leave between one match and the next: 0 while any version is unsettled.

    After that it grows with what is known of the least known version, up to `LONGEST_PAUSE`.
    """
    least = min(map(_progress, candidates), default=math.inf)
    return 0.0 if least < 1 else min(LONGEST_PAUSE, _FIRST_PAUSE * min(least, 100) ** 4)


def _progress(candidate: Candidate) -> float:
    """What is known of a version, where 1 is just settled. It grows in proportion to the matches played."""
    by_count = (candidate.matches + candidate.pending) / _ENOUGH_MATCHES
    if candidate.matches < PLACEMENT_MATCHES:
        return by_count
    return max(by_count, (SETTLED_MARGIN / max(candidate.margin, 1)) ** 2)


class _Field:
    """The candidates as arrays, kept up to date as tables are booked."""

    def __init__(self, candidates: list[Candidate], rng: Random) -> None:
        self._rng = rng
        self._candidates = candidates
        first_of_owner: dict[Hashable, int] = {}
        self._by_person: dict[int, list[int]] = {}
        owners = []
        for index, candidate in enumerate(candidates):
            is_house = candidate.owner is None
            owners.append(index if is_house else first_of_owner.setdefault(candidate.owner, index))
            for person in candidate.people:
                self._by_person.setdefault(person, []).append(index)
        versions = Counter(owners)
        self._owner = np.array(owners)
        self._share = np.array([1 / versions[owner] for owner in owners])
        self._rating = np.array([candidate.rating for candidate in candidates], dtype=np.float64)
        self._margin = np.array([max(candidate.margin, 1.0) for candidate in candidates])
        self._pending = np.array([candidate.pending for candidate in candidates])
        self._booked = np.array([candidate.matches + candidate.pending for candidate in candidates])
        self._waited = np.array([candidate.waited for candidate in candidates], dtype=np.float64)
        self._unsettled = np.array([_progress(candidate) < 1 for candidate in candidates])
        self._doubt = self._doubt_about_order()

    def _doubt_about_order(self) -> _Floats:
        """About how many others each version may be confused with through its own uncertainty."""
        variance = (self._margin / 2) ** 2
        joint = variance[:, None] + variance
        confusion = np.exp(-((self._rating[:, None] - self._rating) ** 2) / (2 * joint)) / joint
        # Its confusion with itself stays in as a floor, so that a clear leader is still played.
        doubt: _Floats = variance * confusion.sum(axis=1)
        return doubt

    def _need(self) -> _Floats:
        """What one more match would teach: after n matches it removes 1/(n + 1) of the variance."""
        gain = self._doubt * (1 + self._unsettled) / (self._booked + 1)
        # Squared, so that the draw clearly favours the most useful match and still rules none out.
        need: _Floats = gain**2 * self._share
        return need

    def next_lead(self, allowed: _Mask) -> int:
        """The version that the next table is made for."""
        new = allowed & (self._booked < PLACEMENT_MATCHES)
        if not new.any():
            return self._draw(self._need() * allowed)
        queued_by_owner = np.bincount(self._owner, self._pending)[self._owner]
        order = np.lexsort((-self._waited * self._share, self._booked, queued_by_owner))
        return int(order[new[order]][0])

    def table_around(self, lead: int, seats: int) -> list[int] | None:
        """The lead and its opponents, or None if it has too few."""
        reach = _NEIGHBOURHOOD + self._margin[lead] / 2
        appeal = self._need() * np.exp(-np.abs(self._rating - self._rating[lead]) / reach) + 1e-300
        # Someone in several teams can shut out the rest, so a failed draw does not prove there is no table.
        for attempt in range(8):
            table, free = [lead], self._may_meet(lead)
            wants_guest = self._rng.random() < _GUEST_SHARE
            while len(table) < seats and free.any():
                if wants_guest and len(table) == 1:
                    chosen = self._longest_waiting(free)
                else:
                    chosen = self._draw(np.where(free, appeal if attempt == 0 else 1.0, 0.0))
                table.append(chosen)
                free &= self._may_meet(chosen)
            if len(table) == seats:
                return table
        return None

    def book(self, table: list[int]) -> None:
        self._booked[table] += 1
        self._pending[table] += 1
        self._waited[table] = 0

    def _may_meet(self, index: int) -> _Mask:
        free: _Mask = self._owner != self._owner[index]
        for person in self._candidates[index].people:
            free[self._by_person[person]] = False
        return free

    def _longest_waiting(self, free: _Mask) -> int:
        claim = np.where(free, self._waited * self._share, -np.inf)
        return self._draw(self._share * (claim == claim.max()))

    def _draw(self, weights: _Floats) -> int:
        possible = np.flatnonzero(weights)
        bounds = np.cumsum(weights[possible])
        return int(possible[np.searchsorted(bounds, self._rng.random() * bounds[-1])])
