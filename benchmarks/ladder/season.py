"""A ladder without the platform: the real matchmaker and the real fit, over any way of playing a match."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from hotel_scoring.matchmaking import Candidate, choose_tables
from hotel_scoring.ratings import MatchResult, Ratings, fit_ratings

DEALS = 8
SHARED_LUCK = 0.35
"""With this, rotation divides the variance between equal players by about 1.15, as it does in real games."""
VARIANCE_RATIOS = {2: 2.9, 3: 2.6, 4: 2.3}
"""By seats, the measured variance of a deal's points over that of its skill scores."""

Play = Callable[[Sequence[int]], MatchResult]


class Season:
    """Each player has its own owner. The clock moves one second with each match."""

    def __init__(self, players: Sequence[int], reference: int, seats: int, play: Play, rng: Random) -> None:
        self.players = list(players)
        self.matches: list[MatchResult] = []
        self._reference, self._seats, self._play, self._rng = reference, seats, play, rng
        self._last_played: dict[int, int] = {}

    def ratings(self) -> Ratings:
        return fit_ratings(self.matches, self._reference, self.players)

    def candidates(self) -> list[Candidate]:
        ratings = self.ratings()
        return [
            Candidate(
                id=player,
                owner=player,
                rating=ratings[player].rating,
                margin=ratings[player].margin,
                matches=ratings[player].matches,
                waited=len(self.matches) - self._last_played.get(player, 0),
            )
            for player in self.players
        ]

    def play_chosen(self, count: int) -> None:
        """Refit, and play the tables that the matchmaker then asks for."""
        for table in choose_tables(self.candidates(), self._seats, count, self._rng):
            self.matches.append(self._play(table))
            self._last_played.update(dict.fromkeys(table, len(self.matches)))

    def play_random(self, count: int) -> None:
        self.matches += [self._play(self._rng.sample(self.players, self._seats)) for _ in range(count)]


def simulated_play(
    true_ratings: Sequence[float], shared_luck: float, seed: int, variance_ratio: float = 1
) -> Play:
    """Matches between players of known strength, in which each wins exactly as often as its rating says.

    The best sum of strength and luck wins a game. With the chance `shared_luck` a game takes each seat's
    luck from the deal, as all its sittings may; otherwise it has luck of its own.

    With a `variance_ratio` above 1, matches report luck whose subtraction divides a deal's variance by it.
    """
    strengths = np.asarray(true_ratings) * np.log(10) / 400
    rng = np.random.default_rng(seed)
    explained = 1 - 1 / variance_ratio

    def play_deals(table: Sequence[int]) -> NDArray[np.int64]:
        seats = len(table)
        of_deal = rng.gumbel(size=(DEALS, seats))
        rotated = of_deal[:, (np.arange(seats) - np.arange(seats)[:, None]) % seats]
        shared = rng.random((DEALS, seats, 1)) < shared_luck
        luck = np.where(shared, rotated, rng.gumbel(size=rotated.shape))
        winners = (strengths[list(table)] + luck).argmax(axis=2)
        points: NDArray[np.int64] = (winners[:, :, None] == np.arange(seats)).sum(axis=1)
        return points

    def play(table: Sequence[int]) -> MatchResult:
        points = play_deals(table)
        if not explained:
            return MatchResult(table, points.tolist())
        odds = np.exp(strengths[list(table)])
        expected = len(table) * odds / odds.sum()
        # The evaluator's error comes from other deals, which gives it the right covariance.
        error = np.sqrt(explained * (1 - explained)) * (play_deals(table) - expected)
        return MatchResult(table, points.tolist(), (explained * (points - expected) + error).tolist())

    return play
