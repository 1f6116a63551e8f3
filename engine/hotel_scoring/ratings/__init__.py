"""Ratings with error bars, fitted from all of a season's results, and the leaderboard that they give.

    ratings = fit_ratings(matches, reference=house_random, players=active)
    for row in rank(ratings, active):
        print(row.rank, row.player, row.rating.low, row.rating.high)

A lead of 400 points means ten times as many wins at a shared table. docs/ratings.md has the method.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from hotel_scoring.ratings.fit import MAX_EXACT_PLAYERS, Fit, fit_one_strength, fit_strengths, get_prior_mean
from hotel_scoring.ratings.likelihood import ELO_SCALE
from hotel_scoring.ratings.rerolling import discount_luck
from hotel_scoring.ratings.tally import Floats, MatchResult, Tally

__all__ = [
    "MAX_EXACT_PLAYERS",
    "NEW_MARGIN",
    "PLACEMENT_MATCHES",
    "REFERENCE_RATING",
    "SETTLED_MARGIN",
    "Difference",
    "LeaderboardRow",
    "MatchResult",
    "Rating",
    "Ratings",
    "Standing",
    "Tally",
    "fit_ratings",
    "get_sort_key",
    "rank",
    "rate_against_field",
]

_Z95: Final = 1.959964
_PRIOR_DEVIATION: Final = 400.0

REFERENCE_RATING: Final = 1000.0
"""The reference player's rating, always."""
SETTLED_MARGIN: Final = 50.0
"""A player is provisional while its interval reaches further than this on either side."""
PLACEMENT_MATCHES: Final = 3
"""A player with fewer matches is provisional, is ranked below the others, and is matched first."""
NEW_MARGIN: Final = _Z95 * _PRIOR_DEVIATION
"""About the margin of a player without results."""


@dataclass(frozen=True, slots=True)
class Rating:
    """`low` to `high` is a 95% interval against the field: see `Ratings.scale_margin`. All are finite."""

    rating: float
    low: float
    high: float
    provisional: bool
    matches: int

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2

    @property
    def error(self) -> float:
        """The standard error."""
        return self.margin / _Z95


def _make_rating(rating: float, margin: float, matches: int) -> Rating:
    provisional = margin > SETTLED_MARGIN or matches < PLACEMENT_MATCHES
    return Rating(rating, rating - margin, rating + margin, provisional, matches)


@dataclass(frozen=True, slots=True)
class Difference:
    """One rating minus another, and the half-width of its 95% interval."""

    points: float
    margin: float

    @property
    def is_clear(self) -> bool:
        """Whether the two players can be told apart."""
        return abs(self.points) > self.margin


class Ratings(Mapping[int, Rating]):
    """Each player's `Rating`, by id. Made by `fit_ratings`."""

    def __init__(self, players: Sequence[int], matches: Sequence[int], fit: Fit, reference: int) -> None:
        self._index = {player: index for index, player in enumerate(players)}
        self._fit = fit
        self._reference = reference
        points = REFERENCE_RATING + ELO_SCALE * (fit.strengths - fit.strengths[self._index[reference]])
        everyone = np.arange(len(players))
        self._variances = fit.covariance.get(everyone, everyone)
        margins = _Z95 * ELO_SCALE * np.sqrt(np.maximum(self._variances, 0))
        self._ratings = [
            _make_rating(rating, margin, played)
            for rating, margin, played in zip(points.tolist(), margins.tolist(), matches, strict=True)
        ]

    def __getitem__(self, player: int) -> Rating:
        return self._ratings[self._index[player]]

    def __iter__(self) -> Iterator[int]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    @property
    def scale_margin(self) -> float:
        """How far all ratings together may still shift relative to the reference (95%).

        A weak reference seldom wins, so the distance to it is poorly known. That uncertainty is the same
        for everyone and does not affect their order, so it is reported here and not in each interval.
        """
        return self[self._reference].margin

    def field_weight(self, player: int) -> float:
        """The player's share in "the field": the weighted mean that intervals are measured against."""
        return float(self._fit.field[self._index[player]])

    def difference(self, player: int, other: int) -> Difference:
        """How far `player` is above `other`. With the reference as `other`, the margin on the fixed scale."""
        one, two = self._index[player], self._index[other]
        (covariance,) = self._fit.covariance.get(np.array([one]), np.array([two]))
        variance = self._variances[one] + self._variances[two] - 2 * covariance
        margin = _Z95 * ELO_SCALE * math.sqrt(max(variance, 0))
        return Difference(self[player].rating - self[other].rating, margin)

    def get_covariance(self, players: Sequence[int]) -> Floats:
        """The covariance matrix of these players' ratings against the field, in squared points."""
        indices = np.array([self._index[player] for player in players], dtype=np.int64)
        rows = [self._fit.covariance.get(np.full_like(indices, index), indices) for index in indices]
        return ELO_SCALE**2 * np.array(rows)


def fit_ratings(
    matches: Iterable[MatchResult] | Tally,
    reference: int,
    players: Iterable[int] = (),
    *,
    exact: bool = False,
) -> Ratings:
    """Rate everyone in `matches`, the `reference`, and any further `players`, who may have no results yet.

    `matches` is read once and not kept, so it may stream from a database. Its order makes no difference,
    nor does the order of deals or entrants. It may also be a `Tally`, which gives the same ratings.
    Raises `ValueError` for a malformed match.

    With more than `MAX_EXACT_PLAYERS`, margins are estimated to within a few percent, which keeps the cost
    linear. Pass `exact` for figures that others will verify, such as those of a final run.
    """
    tally = matches if isinstance(matches, Tally) else Tally(matches)
    tables = tally.get_totals([reference, *players])
    fit = fit_strengths(tables, tables.players.index(reference), _PRIOR_DEVIATION / ELO_SCALE, exact=exact)
    return Ratings(tables.players, tables.matches, fit, reference)


def rate_against_field(matches: Iterable[MatchResult], player: int, field: Mapping[int, Rating]) -> Rating:
    """Rate a late entrant from its matches against a `field` whose ratings stay as they are.

    The model and the prior are those of `fit_ratings`, and the interval includes the uncertainty of the
    opponents' ratings. Matches without `player` are ignored, and so is a rating that it has in `field`.
    Raises `ValueError` for a malformed match, an empty field, or an opponent that is not in the field.
    """
    others = {other: rating for other, rating in field.items() if other != player}
    if not others:
        raise ValueError(f"Player {player} cannot be rated against an empty field.")
    tables = Tally(match for match in matches if player in match.entrants).get_totals([player, *others])
    if unknown := [other for other in tables.players if other != player and other not in others]:
        raise ValueError(f"Player {player} has opponents that are not in the field: {unknown}.")
    index = tables.players.index(player)
    sealed = [others[other] for other in sorted(others)]
    points = np.array([rating.rating for rating in sealed])
    middle = get_prior_mean(points, is_reference=points == REFERENCE_RATING)
    deviations = np.array([rating.error for rating in sealed]) / ELO_SCALE
    strength, variance = fit_one_strength(
        tables,
        index,
        known=np.insert((points - middle) / ELO_SCALE, index, 0),
        variances=np.insert(deviations**2, index, 0),
        prior_deviation=_PRIOR_DEVIATION / ELO_SCALE,
    )
    margin = _Z95 * ELO_SCALE * math.sqrt(variance)
    return _make_rating(middle + ELO_SCALE * strength, margin, tables.matches[index])


@dataclass(frozen=True, slots=True)
class LeaderboardRow:
    """A row of the leaderboard. Ranks count from 1 and are never shared."""

    rank: int
    player: int
    rating: Rating
    tied_with_next: bool
    """Whether this player and the one in the next row cannot be told apart."""
    discounted: bool = False
    """Whether it is placed lower because it may only be the luckiest of its people's versions."""


Standing = LeaderboardRow  # Its name in release 0.1.0.


def rank(
    ratings: Ratings,
    players: Iterable[int] | None = None,
    *,
    final: bool = False,
    people: Mapping[int, Collection[int]] | None = None,
) -> list[LeaderboardRow]:
    """Return the leaderboard of these players (by default all), best first. Each must be in `ratings`.

    A settled player is placed by its rating and a provisional one by the low end of its interval. Those
    with fewer than `PLACEMENT_MATCHES` come after all others, and those with none come last.

    `people` has the users behind each version that has played, whether or not it is still on the board. With
    it, a version is placed lower while its lead over its people's other versions could be luck.

    With `final`, all are placed by rating, and `people` is ignored. Ranking by the low end would favour
    those who got extra matches in a podium run, and could cost the champion the title for winning too often,
    because a stronger player has a wider interval.
    """
    listed = set(ratings if players is None else players)
    discounted = {} if final or people is None else _discount_luck(ratings, listed, people)

    def sort_key(player: int) -> tuple[bool, bool, float, int]:
        rating = ratings[player]
        score = rating.rating if final else discounted.get(player, _get_open_score(rating))
        return get_sort_key(player, score, rating.matches)

    order = sorted(listed, key=sort_key)
    return [
        LeaderboardRow(
            rank=row,
            player=player,
            rating=ratings[player],
            tied_with_next=row < len(order) and not ratings.difference(player, order[row]).is_clear,
            discounted=player in discounted,
        )
        for row, player in enumerate(order, start=1)
    ]


def get_sort_key(player: int, score: float, matches: int) -> tuple[bool, bool, float, int]:
    """Return the key by which `rank` orders players. In a final run, `score` is the rating."""
    # Rounded, so that players with the same results are ordered by id and not by rounding error.
    return matches == 0, matches < PLACEMENT_MATCHES, -round(score, 6), player


def _get_open_score(rating: Rating) -> float:
    return rating.low if rating.provisional else rating.rating


def _discount_luck(
    ratings: Ratings, players: Iterable[int], people: Mapping[int, Collection[int]]
) -> dict[int, float]:
    """Return the score of each player that its people's other versions place lower than its own results."""
    versions: defaultdict[int, set[int]] = defaultdict(set)
    for version, rating in ratings.items():
        for person in people.get(version, ()) if rating.matches else ():
            versions[person].add(version)

    def estimate(version: int) -> tuple[float, float]:
        return ratings[version].rating, ratings[version].error

    scores = {}
    for player in players:
        others = {version for person in people.get(player, ()) for version in versions[person]} - {player}
        if not others:
            continue
        score = discount_luck(*estimate(player), [estimate(other) for other in sorted(others)])
        if round(_get_open_score(ratings[player]) - score, 6) > 0:
            scores[player] = score
    return scores
