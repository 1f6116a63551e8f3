"""A simulated open season in which authors upload versions, rated and scheduled as the platform does it."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace
from random import Random

from benchmarks.ladder.season import VARIANCE_RATIOS, simulated_play
from hotel_scoring.matchmaking import Candidate, choose_tables, get_pause_seconds
from hotel_scoring.ratings import REFERENCE_RATING, MatchResult, fit_ratings, rank

AUTHORS = 20
STRENGTH = REFERENCE_RATING + 600
"""The true rating of every author's first version."""
MATCH_SECONDS = 10.0
"""The time between two results while the ladder does not pause."""
BATCH = 16
"""The most matches between two refits. The platform refits more often, which is too slow to simulate."""
_REFERENCE = 0
_SHARED_LUCK = 0.7


class OpenLadder:
    """Authors are numbered from 1, and each has one place. `guarded` passes `people` and `rank` on.

    With `skill`, matches report their luck.
    """

    def __init__(
        self, seed: str, seats: int, *, guarded: bool, history: int = 0, skill: bool = False
    ) -> None:
        """Enter all authors but the last, and let each play about `history` matches at random tables."""
        self.seats, self.guarded, self.rng = seats, guarded, Random(seed)
        self._variance_ratio = VARIANCE_RATIOS[seats] if skill else 1
        self.truth = [REFERENCE_RATING]
        self.people: dict[int, frozenset[int]] = {_REFERENCE: frozenset()}
        self.active: dict[int, int] = {}
        """Each author's active version."""
        self.matches: list[MatchResult] = []
        self.played = Counter[int]()
        self.seconds = 0.0
        self._owners: dict[int, Hashable | None] = {_REFERENCE: None}
        self._waiting_since = {_REFERENCE: 0.0}
        field = [_REFERENCE, *(self.upload(author) for author in range(1, AUTHORS))]
        for _ in range(history * len(field) // seats):
            self._play_table(self.rng.sample(field, seats))
        self.refit()

    def fork(self, *, guarded: bool) -> "OpenLadder":
        """Return a ladder with the same past, whose games are its own from its next upload."""
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items()}, guarded=guarded)
        return other

    def upload(self, author: int, gain: float = 0, *, new_team: bool = False) -> int:
        """Activate a new version that is `gain` points stronger than the first versions."""
        version = len(self.truth)
        self.truth.append(STRENGTH + gain)
        self.people[version] = frozenset([author])
        self._owners[version] = ("team", version) if new_team else author
        self._play = simulated_play(self.truth, _SHARED_LUCK, self.rng.getrandbits(64), self._variance_ratio)
        self.activate(author, version)
        return version

    def activate(self, author: int, version: int) -> None:
        self.active[author] = version
        self._waiting_since[version] = self.seconds

    def refit(self) -> None:
        self.ratings = fit_ratings(self.matches, _REFERENCE)

    def get_ranks(self) -> dict[int, int]:
        entered = [version for version in (_REFERENCE, *self.active.values()) if self.played[version]]
        board = rank(self.ratings, entered, people=self.people if self.guarded else None)
        return {row.player: row.rank for row in board}

    def is_first(self, author: int) -> bool:
        return self.get_ranks().get(self.active[author]) == 1

    def get_candidates(self) -> list[Candidate]:
        ranks = self.get_ranks() if self.guarded else {}
        candidates = []
        for version in _REFERENCE, *self.active.values():
            waited = self.seconds - self._waiting_since[version]
            candidate = Candidate(version, self._owners[version], people=self.people[version], waited=waited)
            if self.played[version]:
                own = self.ratings[version]
                candidate = replace(
                    candidate,
                    rating=own.rating,
                    margin=own.margin,
                    matches=own.matches,
                    rank=ranks.get(version),
                )
            candidates.append(candidate)
        return candidates

    def play_batch(self, count: int = BATCH, *, until: tuple[int, int] | None = None) -> None:
        """Play and refit. `until` is a version and its number of matches at which the batch ends early."""
        candidates = self.get_candidates()
        interval = max(MATCH_SECONDS, get_pause_seconds(candidates))
        for table in choose_tables(candidates, self.seats, count, self.rng):
            self.seconds += interval
            self._play_table(table)
            if until and self.played[until[0]] >= until[1]:
                break
        self.refit()

    def play_until(self, version: int, matches: int) -> None:
        while self.played[version] < matches:
            self.play_batch(until=(version, matches))

    def wait_until(self, seconds: float) -> None:
        while True:
            interval = max(MATCH_SECONDS, get_pause_seconds(self.get_candidates()))
            due = math.floor((seconds - self.seconds) / interval)
            if due < 1:
                return
            self.play_batch(min(due, BATCH))

    def play_at_random_tables(self, version: int, matches: int) -> None:
        """Give a version a past quickly, without the matchmaker or a refit."""
        others = [each for each in self.active.values() if self.people[each] != self.people[version]]
        for _ in range(matches):
            self._play_table([version, *self.rng.sample(others, self.seats - 1)])

    def _play_table(self, table: Sequence[int]) -> None:
        self.matches.append(self._play(table))
        self.played.update(table)
        self._waiting_since.update(dict.fromkeys(table, self.seconds))
