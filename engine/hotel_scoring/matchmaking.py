"""Chooses which tables a ladder plays next, and how soon. docs/ratings.md has the method."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_scoring.ratings import NEW_MARGIN, PLACEMENT_MATCHES, REFERENCE_RATING, SETTLED_MARGIN

MAX_PAUSE_SECONDS: Final = 3600.0
"""Seconds between the matches of a ladder that has nothing left to learn."""

_MIN_PAUSE_SECONDS: Final = 10.0
# A version that always wins or always loses never gets a narrow interval. This many matches settle it.
_MATCHES_TO_SETTLE: Final = 30
# A claim to first place is played until it has this many matches, unless its lead is clear before that.
_MATCHES_TO_PROVE: Final = 120
# The share of tables that are built around an unproven claim, while there is one.
_CLAIM_SHARE: Final = 0.8
# The share of tables with a seat for the version that has waited longest, whatever its rating.
_LONGEST_WAITING_SHARE: Final = 0.2
# An opponent this many points away is about a third as likely as an equal.
_RATING_DISTANCE_SCALE: Final = 75.0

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
    rank: int | None = None
    """Its rank on the leaderboard, if it has one. Claims to first place get more matches."""


def choose_tables(
    candidates: Iterable[Candidate], seats: int, count: int, rng: Random
) -> list[tuple[int, ...]]:
    """Return `count` tables of `seats` different ids, the most urgent first, or none if none can be filled.

    New versions come first, then unproven claims to first place and those whose order is in doubt, against
    their neighbours. Some seats go to whoever has waited longest, which also keeps the field connected. An
    owner's versions share one owner's priority and never meet. House bots play like anyone else, and may
    meet each other, so they fill the seats that owners cannot. The order within a table is random. Raises
    `ValueError` for a repeated id or an impossible number of seats.
    """
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise ValueError(f"A table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
    by_id = sorted(candidates, key=lambda candidate: candidate.id)
    if len({candidate.id for candidate in by_id}) < len(by_id):
        raise ValueError("A candidate is listed twice. Give each version once.")
    if len(by_id) < seats or count <= 0:
        return []
    pool = _Pool(by_id, rng)
    may_lead = np.ones(len(by_id), dtype=np.bool_)
    tables: list[tuple[int, ...]] = []
    while len(tables) < count and may_lead.any():
        lead = pool.choose_lead(may_lead)
        table = pool.build_table(lead, seats)
        if table is None:
            may_lead[lead] = False
            continue
        pool.add_table(table)
        rng.shuffle(table)
        tables.append(tuple(by_id[index].id for index in table))
    return tables


def get_pause_seconds(candidates: Iterable[Candidate]) -> float:
    """Return the time to wait between matches, which is 0 while any version is unsettled or unproven.

    After that it grows with the progress of the least settled version, up to `MAX_PAUSE_SECONDS`.
    """
    field = list(candidates)
    if _find_unproven_claims(field):
        return 0.0
    progress = min(map(_get_progress, field), default=math.inf)
    return 0.0 if progress < 1 else min(MAX_PAUSE_SECONDS, _MIN_PAUSE_SECONDS * min(progress, 100) ** 4)


pace = get_pause_seconds  # Its name in release 0.1.0.


def _get_progress(candidate: Candidate) -> float:
    """How well a version's rating is known, where 1 is just settled. It is proportional to matches played."""
    by_count = (candidate.matches + candidate.pending) / _MATCHES_TO_SETTLE
    if candidate.matches < PLACEMENT_MATCHES:
        return by_count
    return max(by_count, (SETTLED_MARGIN / max(candidate.margin, 1)) ** 2)


def _find_unproven_claims(candidates: Sequence[Candidate]) -> set[int]:
    """Return the ids of the leader and of those rated above it, unless they have proved their ratings.

    A lucky start fades only with more matches, and without this rule the ladder would soon stop giving any.
    """
    ranked = [each for each in candidates if each.rank is not None and each.matches >= PLACEMENT_MATCHES]
    if not ranked:
        return set()
    leader = min(ranked, key=lambda each: each.rank or 0)
    is_clear = all(
        leader.rating - leader.margin > each.rating + each.margin for each in ranked if each is not leader
    )
    return {
        each.id
        for each in ranked
        if not is_clear
        and each.owner is not None
        and each.rating >= leader.rating
        and each.matches + each.pending < _MATCHES_TO_PROVE
    }


class _Pool:
    """The candidates as arrays, kept up to date as tables are added."""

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
        self._total_matches = np.array([candidate.matches + candidate.pending for candidate in candidates])
        self._waited = np.array([candidate.waited for candidate in candidates], dtype=np.float64)
        self._unsettled = np.array([_get_progress(candidate) < 1 for candidate in candidates])
        claims = _find_unproven_claims(candidates)
        self._claiming = np.array([candidate.id in claims for candidate in candidates])
        self._uncertainty = self._estimate_rank_uncertainty()

    def _estimate_rank_uncertainty(self) -> _Floats:
        """Estimate, for each version, how many others its own uncertainty could make it swap places with."""
        variance = (self._margin / 2) ** 2
        joint = variance[:, None] + variance
        confusion = np.exp(-((self._rating[:, None] - self._rating) ** 2) / (2 * joint)) / joint
        # Its confusion with itself stays in as a floor, so that a clear leader is still played.
        uncertainty: _Floats = variance * confusion.sum(axis=1)
        return uncertainty

    def _match_value(self) -> _Floats:
        """The value of one more match: after n matches it removes 1/(n + 1) of the variance."""
        gain = self._uncertainty * (1 + self._unsettled) / (self._total_matches + 1)
        # Squared, so that the draw clearly favours the most useful match and still rules none out.
        value: _Floats = gain**2 * self._share
        return value

    def choose_lead(self, allowed: _Mask) -> int:
        """Choose the version that the next table is built around."""
        new = allowed & (self._total_matches < PLACEMENT_MATCHES)
        if not new.any():
            claiming = allowed & self._claiming & (self._total_matches < _MATCHES_TO_PROVE)
            if claiming.any() and self._rng.random() < _CLAIM_SHARE:
                allowed = claiming
            return self._draw(self._match_value() * allowed)
        queued_by_owner = np.bincount(self._owner, self._pending)[self._owner]
        order = np.lexsort((-self._waited * self._share, self._total_matches, queued_by_owner))
        return int(order[new[order]][0])

    def build_table(self, lead: int, seats: int) -> list[int] | None:
        """The lead and its opponents, or None if it has too few."""
        reach = _RATING_DISTANCE_SCALE + self._margin[lead] / 2
        weights = self._match_value() * np.exp(-np.abs(self._rating - self._rating[lead]) / reach) + 1e-300
        # A member of several teams can exclude all others, so a failed draw does not prove there is no table.
        for attempt in range(8):
            table, allowed = [lead], self._allowed_opponents(lead)
            seat_longest_waiting = self._rng.random() < _LONGEST_WAITING_SHARE
            while len(table) < seats and allowed.any():
                if seat_longest_waiting and len(table) == 1:
                    chosen = self._choose_longest_waiting(allowed)
                else:
                    chosen = self._draw(np.where(allowed, weights if attempt == 0 else 1.0, 0.0))
                table.append(chosen)
                allowed &= self._allowed_opponents(chosen)
            if len(table) == seats:
                return table
        return None

    def add_table(self, table: list[int]) -> None:
        self._total_matches[table] += 1
        self._pending[table] += 1
        self._waited[table] = 0

    def _allowed_opponents(self, index: int) -> _Mask:
        allowed: _Mask = self._owner != self._owner[index]
        for person in self._candidates[index].people:
            allowed[self._by_person[person]] = False
        return allowed

    def _choose_longest_waiting(self, allowed: _Mask) -> int:
        priority = np.where(allowed, self._waited * self._share, -np.inf)
        return self._draw(self._share * (priority == priority.max()))

    def _draw(self, weights: _Floats) -> int:
        possible = np.flatnonzero(weights)
        bounds = np.cumsum(weights[possible])
        return int(possible[np.searchsorted(bounds, self._rng.random() * bounds[-1])])
