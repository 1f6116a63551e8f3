"""How often the 95% intervals contain the true rating, on real games with the evaluator's luck.

    python -m benchmarks.ladder.real_coverage

It plays a pool of deals at every possible table of six bots. Seasons then draw their deals from the pool,
with replacement, so the ratings of the whole pool are the true ones. Exits with 1 unless the coverage of
`low` to `high` is from 93 to 97% at each number of seats and deals.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from random import Random
from statistics import fmean, median

from benchmarks.ladder.coverage import check_intervals
from hotel_bot import Bot, Game
from hotel_bot.house import HOUSE_BOTS, Builder
from hotel_engine import Action, Dice, Replay, State, Step, load_ruleset
from hotel_evaluator import with_luck
from hotel_scoring.ratings import MatchResult, fit_ratings
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import seating

POOL_DEALS = {2: 90, 4: 20}
"""By seats, the deals that are played at each table."""
SEASON_DEALS = {2: (2, 8, 40), 4: (1, 8, 40)}
"""By seats, the deals that a season draws for each table."""
SEASONS = 300
_RULESET = load_ruleset("classic")


class Blunderer(Builder):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate

    def decide(self, state: State) -> Action:
        rng = self.game.random
        return rng.choice(state.legal_actions()) if rng.random() < self._rate else super().decide(state)


BOTS: Sequence[Callable[[], Bot]] = (
    *(HOUSE_BOTS[name].make for name in ("random", "builder", "miser", "tycoon")),
    partial(Blunderer, 0.1),
    partial(Blunderer, 0.3),
)


def play_game(table: Sequence[int], seed: str, rng: Random) -> Replay:
    bots = [BOTS[player]() for player in table]
    for seat, bot in enumerate(bots):
        bot.game = Game(seat, Random(rng.random()))
    state, dice, steps = State(_RULESET, len(bots)), Dice(seed), []
    while (result := state.result) is None:
        what = dice.roll(state) if state.is_chance else bots[state.seat].decide(state)
        assert not isinstance(what, str)
        steps.append(Step(state.seat, what))
        state.apply(what)
    return with_luck(Replay(_RULESET, seed, ("bot",) * len(bots), tuple(steps), result))


def play_match(entrants: Sequence[int], deals: int, rng: Random) -> MatchResult:
    points, luck = ([[0.0] * len(entrants) for _ in range(deals)] for _ in range(2))
    for deal in range(deals):
        seed = f"{rng.getrandbits(128):032x}"
        for sitting in range(len(entrants)):
            order = seating(len(entrants), sitting)
            replay = play_game([entrants[entrant] for entrant in order], seed, rng)
            assert replay.luck is not None
            for entrant, score, own in zip(order, score_game(replay.result), replay.luck.seats, strict=True):
                points[deal][entrant] += score.points
                luck[deal][entrant] += own
    return MatchResult(entrants, points, luck)


def draw_deals(match: MatchResult, deals: int, rng: Random) -> MatchResult:
    drawn = rng.choices(range(len(match.deals)), k=deals)
    luck = [match.luck[deal] for deal in drawn] if match.luck else []
    return MatchResult(match.entrants, [match.deals[deal] for deal in drawn], luck)


def measure(pool: Sequence[MatchResult], deals: int, rng: Random) -> tuple[float, float, float]:
    """Return the coverage of `low` to `high` and of differences between neighbours, and the median margin."""
    # Repeating the pool takes the prior's pull out of the true ratings.
    truth = [own.rating for own in fit_ratings(list(pool) * 20, reference=0).values()]
    intervals, differences, margins = [], [], []
    for _ in range(SEASONS):
        ratings = fit_ratings((draw_deals(match, deals, rng) for match in pool), reference=0)
        covered, _, neighbours = check_intervals(ratings, truth)
        # The reference's rating is fixed, so a leaderboard shows no interval for it.
        intervals += covered[1:]
        differences += neighbours
        margins += [own.margin for own in ratings.values()][1:]
    return fmean(intervals), fmean(differences), median(margins)


def report(pool: Sequence[MatchResult], rng: Random) -> bool:
    seats, met = len(pool[0].entrants), True
    plain = [replace(match, luck=()) for match in pool]
    for deals in SEASON_DEALS[seats]:
        rows = [measure(matches, deals, rng) for matches in (pool, plain)]
        each = deals * len(pool) * seats // len(BOTS)
        print(f"{seats} seats, {each:3} deals each:", *(f"{a:8.1%} {b:6.1%} {c:4.0f}" for a, b, c in rows))
        met &= 0.93 <= rows[0][0] <= 0.97
    return met


def main() -> None:
    print("With skill scores, then plain points: low to high, between neighbours, median margin")
    rng, met = Random("real coverage"), True
    for seats, deals in POOL_DEALS.items():
        met &= report([play_match(table, deals, rng) for table in combinations(range(len(BOTS)), seats)], rng)
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
