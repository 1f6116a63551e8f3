"""How many real games each method needs to put twenty strategies in their true order.

    pip install -r benchmarks/ladder/requirements.txt
    python -m benchmarks.ladder.economy [--seats 4] [--seeds 16]

Exits with 1 unless the ladder needs at most half the games of the baseline.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

import numpy as np
from scipy.stats import kendalltau

from benchmarks.ladder import true_order
from benchmarks.ladder.baseline import BASELINE, CHECK_EVERY, SETTINGS, TARGET, OpenSkill
from benchmarks.ladder.season import DEALS, Play, Season, simulated_play
from benchmarks.ladder.strategies import PLAYERS, play_game, play_match, random_seed
from hotel_scoring.ratings import MatchResult, Ratings, fit_ratings

MAX_GAMES = 6400
SIMULATED_SEEDS = 200
REFERENCE = PLAYERS[-1]
LADDER = "The fit, rotation and matchmaking"

Run = Iterator[list[list[float]]]
"""After every `CHECK_EVERY` games, the strengths according to each method that watches these games."""


def strengths(ratings: Ratings) -> list[float]:
    return [ratings[player].rating for player in PLAYERS]


def fresh_deals(seats: int, rng: Random) -> Run:
    """A random table and a fresh deal for each game, rated by each OpenSkill and by the fit."""
    raters = [OpenSkill(settings) for settings in SETTINGS]
    games = []
    while True:
        for _ in range(CHECK_EVERY):
            table = rng.sample(PLAYERS, seats)
            scores = play_game(table, random_seed(rng), rng)
            games.append(MatchResult(table, [[score.points for score in scores]]))
            for rater in raters:
                rater.learn(table, scores)
        yield [*(rater.strengths() for rater in raters), strengths(fit_ratings(games, REFERENCE, PLAYERS))]


def make_real_play(rng: Random) -> Play:
    return lambda table: play_match(table, DEALS, rng)


def matches(
    schedule: Callable[[Season, int], None], make_play: Callable[[Random], Play], seats: int, rng: Random
) -> Run:
    season = Season(PLAYERS, REFERENCE, seats, make_play(rng), rng)
    while True:
        schedule(season, CHECK_EVERY // (DEALS * seats))
        yield [strengths(season.ratings())]


def games_needed(names: Sequence[str], runs: Sequence[Run], truth: Sequence[float]) -> dict[str, float]:
    """Plays all seeds side by side until every method has reached the target, and prints when each did."""
    history = []
    for _ in range(MAX_GAMES // CHECK_EVERY):
        history.append([[kendalltau(method, truth).statistic for method in next(run)] for run in runs])
        if (np.mean(history, axis=1).max(axis=0) >= TARGET).all():
            break
    needed, played = {}, len(history) * CHECK_EVERY
    for name, curves in zip(names, np.transpose(history), strict=True):
        needed[name] = first_reached(curves)
        draws = np.random.default_rng(0).integers(len(runs), size=(1000, len(runs)))
        low, high = np.quantile([first_reached(curves[draw]) for draw in draws], [0.1, 0.9], method="nearest")
        games_text, low_text, high_text = (
            f"{n:.0f}" if n <= played else f">{played}" for n in (needed[name], low, high)
        )
        print(
            f"{name:36} {games_text:>6} games (80% of resampled seeds: {low_text} to {high_text});"
            f" tau {curves[:, -1].mean():.3f} after {played}",
            flush=True,
        )
    return needed


def first_reached(curves: np.ndarray) -> float:
    """From tau by seed and check. Infinite if the mean stays below the target."""
    reached = np.flatnonzero(curves.mean(axis=0) >= TARGET)
    return float(CHECK_EVERY * (reached[0] + 1)) if len(reached) else np.inf


def compare_schedules(truth: true_order.TrueOrder) -> None:
    """Matchmaking's gain is smaller than the noise of a few real seeds, so it is also simulated on many."""
    ratings = [400 * math.log10(rate / (1 - rate)) for rate in truth.win_rates]

    def make_play(rng: Random) -> Play:
        return simulated_play(ratings, shared_luck=0.5, seed=rng.getrandbits(64))

    for name, schedule in ("random tables", Season.play_random), ("matchmaking", Season.play_chosen):
        runs = [matches(schedule, make_play, truth.seats, Random(seed)) for seed in range(SIMULATED_SEEDS)]
        games_needed([f"Simulated, {name}"], runs, truth.win_rates)


def main() -> None:
    parser = argparse.ArgumentParser(description="Games needed to find the true order of 20 strategies.")
    parser.add_argument("--seats", type=int, choices=true_order.SEATS, default=4)
    parser.add_argument("--seeds", type=int, default=16)
    options = parser.parse_args()
    truth = true_order.load(options.seats)
    print(
        f"{options.seats} seats, {options.seeds} seeds. Rotation divides variance by {truth.rotation_gain}."
    )

    methods: list[tuple[list[str], Callable[[int, Random], Run]]] = [
        ([*(settings.name for settings in SETTINGS), "The fit"], fresh_deals),
        (["The fit and rotation"], partial(matches, Season.play_random, make_real_play)),
        ([LADDER], partial(matches, Season.play_chosen, make_real_play)),
    ]
    needed: dict[str, float] = {}
    for names, start in methods:
        runs = [start(options.seats, Random(f"{names[-1]} {seed}")) for seed in range(options.seeds)]
        needed |= games_needed(names, runs, truth.win_rates)
    compare_schedules(truth)
    ratio = needed[LADDER] / min(needed[BASELINE.name], MAX_GAMES)
    bound = "" if needed[BASELINE.name] <= MAX_GAMES else "under "
    print(f"The ladder needs {bound}{ratio:.2f} of the baseline's games. The target is at most 0.5.")
    raise SystemExit(ratio > 0.5)


if __name__ == "__main__":
    main()
