"""The podium run: extra matches, after the equal final run, for those who could still take a top place.

    budget, played = get_budget(len(entrants), matches_each, seats), 0
    while tables := choose_round(ratings, entrants, seats, budget, played, seed):
        played += len(tables)
        ratings = ...  # Play the tables, and fit all the final's matches again.
    print(estimate_podium(ratings, entrants).certainty)

The leaderboard is still `rank(ratings, entrants, final=True)`. A rating allows for the strength of the
opponents, so extra matches only make it more precise. docs/ratings.md has the method.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Final

import numpy as np

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_scoring.ratings import PLACEMENT_MATCHES, Ratings, rank

PLACES: Final = 3
"""The number of top places, unless the caller gives another."""
DEFAULT_SHARE: Final = 0.5
"""The podium run's matches, as a share of the equal run's."""
ROUNDS: Final = 8
"""The budget is spent in at most this many rounds."""

_SAMPLES: Final = 10_000
# A place is out of reach below this chance, and decided above its complement.
_MIN_CHANCE: Final = 0.005
# Nobody is sampled who is this many standard errors below all who are now on the podium.
_MAX_ERRORS: Final = 4.0


@dataclass(frozen=True, slots=True)
class Podium:
    """The top places, and how sure they are. Chances are sampled, and accurate to about 0.01."""

    players: tuple[int, ...]
    """The top of the final leaderboard, best first. It is shorter if too few have played enough."""
    certainty: float
    """The chance that these are truly the best, in this order."""
    chances: Mapping[int, tuple[float, ...]]
    """For all who could still take a top place, in leaderboard order, the chance of deserving each place."""


def get_budget(entrants: int, matches_each: int, seats: int, share: float = DEFAULT_SHARE) -> int:
    """Return the most matches that the podium run plays, after `matches_each` for each of the `entrants`."""
    _check_seats(seats)
    if not 0 <= share < math.inf:
        raise ValueError(f"The podium run's share of the final run must be 0 or more, not {share}.")
    return math.ceil(round(share * entrants * matches_each / seats, 6)) if entrants >= seats else 0


def estimate_podium(ratings: Ratings, players: Iterable[int], places: int = PLACES) -> Podium:
    """Return the podium of these players, who must be in `ratings`. The same ratings give the same chances.

    Players with fewer than `PLACEMENT_MATCHES` are ranked last whatever their ratings, so they are left out.
    """
    if places < 1:
        raise ValueError(f"A podium has at least one place, not {places}.")
    board = [row for row in rank(ratings, players, final=True) if row.rating.matches >= PLACEMENT_MATCHES]
    if not board:
        return Podium((), 0.0, {})
    places = min(places, len(board))
    floor = min(row.rating.rating - _MAX_ERRORS * row.rating.error for row in board[:places])
    near = [row.player for row in board if row.rating.rating + _MAX_ERRORS * row.rating.error >= floor]
    # The symmetric root is unique, unlike the eigenvectors, so every machine draws the same samples.
    variances, axes = np.linalg.eigh(ratings.get_covariance(near))
    root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
    samples = np.random.default_rng(0).standard_normal((_SAMPLES, len(near))) @ root
    samples += [ratings[player].rating for player in near]
    shares, as_shown = np.empty((len(near), places)), np.ones(_SAMPLES, dtype=np.bool_)
    for place in range(places):
        best = samples.argmax(axis=1)
        samples[np.arange(_SAMPLES), best] = -np.inf
        shares[:, place] = np.bincount(best, minlength=len(near)) / _SAMPLES
        as_shown &= best == place
    chances = {
        player: tuple(own)
        for index, (player, own) in enumerate(zip(near, shares.tolist(), strict=True))
        if index < places or sum(own) >= _MIN_CHANCE
    }
    return Podium(tuple(near[:places]), float(as_shown.mean()), chances)


def choose_round(
    ratings: Ratings,
    players: Iterable[int],
    seats: int,
    budget: int,
    played: int,
    seed: int | str,
    *,
    people: Mapping[int, Collection[int]] | None = None,
    places: int = PLACES,
) -> list[tuple[int, ...]]:
    """Return the next round's tables, or none when the podium run is over.

    It is over when the `budget` is spent, the podium is decided, or no table can be filled. `ratings` are
    those of the whole final so far, of which `played` matches belong to the podium run. Call this again
    when all the tables have been played. The same arguments give the same tables.

    Seats go to `players` by how much their top places are in doubt, and the best of the others fill the
    tables. Players that have one of their `people` in common never meet.
    """
    _check_seats(seats)
    count = min(math.ceil(budget / ROUNDS), budget - played)
    if count <= 0:
        return []
    board = [row.player for row in rank(ratings, players, final=True)]
    weights = {
        player: math.sqrt(sum(chance * (1 - chance) for chance in chances))
        for player, chances in estimate_podium(ratings, board, places).chances.items()
        if sum(chances) >= _MIN_CHANCE and max(chances) <= 1 - _MIN_CHANCE
    }
    others = [player for player in board if player not in weights]
    rng, seated, tables = (
        Random(f"podium:{seed}:{played}"),
        dict.fromkeys(weights, 0),
        list[tuple[int, ...]](),
    )
    while len(tables) < count:
        # The random part varies the opponents, and gives a small weight its chance in a short round.
        queue = sorted(weights, key=lambda player: (seated[player] + 2 * rng.random()) / weights[player])
        attempts = (_fill_table(lead, queue + others, seats, people or {}) for lead in queue)
        if (table := next(filter(None, attempts), None)) is None:
            break
        for player in seated.keys() & table:
            seated[player] += 1
        tables.append(tuple(rng.sample(table, seats)))
    return tables


def _fill_table(
    lead: int, queue: Sequence[int], seats: int, people: Mapping[int, Collection[int]]
) -> list[int] | None:
    # A member of several teams can exclude all others, so try again without the first in the queue.
    for start in range(len(queue)):
        table, present = [lead], set(people.get(lead, ()))
        for player in queue[start:]:
            if player != lead and present.isdisjoint(people.get(player, ())):
                table.append(player)
                present.update(people.get(player, ()))
                if len(table) == seats:
                    return table
        if len(table) == 1:
            break
    return None


def _check_seats(seats: int) -> None:
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise ValueError(f"A table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
