"""How well a simulated final of 200 bots, spread evenly over 150 points, finds the best one.

    python -m benchmarks.ladder.final [--seats 2 4] [--ratio R] [--seasons 30]

Each final is ranked by plain points, by skill scores from the same games, and again after a podium run.
Exits with 1 if the last misses a target.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from scipy.stats import sem

from benchmarks.ladder.season import SHARED_LUCK, VARIANCE_RATIOS, Play, simulated_play
from hotel_scoring.podium import choose_round, estimate_podium, get_budget
from hotel_scoring.ratings import MatchResult, Ratings, Tally, fit_ratings, rank

BOTS = 200
SPREAD = 150
MATCHES_EACH = 30
MAX_SHORTFALL = 1.5
MAX_PLACE_ERROR = 8
WITH_PODIUM = "with a podium run"
_REFERENCE = -1


class Outcome(NamedTuple):
    shortfall: float
    """How far the winner is below the best bot, in true rating points."""
    place_error: float
    """The median distance between a bot's place and its true place."""
    stated_chance: float
    """The chance that the winner is the best, as `estimate_podium` gives it."""
    is_best: bool


def play_equal_run(
    players: Sequence[int], seats: int, each: int, play: Play, rng: Random
) -> list[MatchResult]:
    """Seat everyone at random, `each` times. The number of players must be a multiple of `seats`."""
    orders = (rng.sample(players, len(players)) for _ in range(each))
    return [play(order[start : start + seats]) for order in orders for start in range(0, len(order), seats)]


def play_podium_run(
    tally: Tally, players: Sequence[int], seats: int, budget: int, play: Play, seed: int
) -> Ratings:
    played, ratings = 0, fit_ratings(tally, _REFERENCE)
    while tables := choose_round(ratings, players, seats, budget, played, seed):
        tally.add(map(play, tables))
        played, ratings = played + len(tables), fit_ratings(tally, _REFERENCE)
    return ratings


def judge(ratings: Ratings, truth: Sequence[float]) -> Outcome:
    """`truth` is in descending order, so a bot's id is its true place."""
    players = range(len(truth))
    order = [row.player for row in rank(ratings, players, final=True)]
    place_error = median(abs(place - player) for place, player in enumerate(order))
    stated = estimate_podium(ratings, players).chances[order[0]][0]
    return Outcome(truth[0] - truth[order[0]], place_error, stated, order[0] == 0)


def simulate(seats: int, ratio: float, seed: int) -> Iterator[tuple[str, Outcome]]:
    rng, players = Random(seed), range(BOTS)
    truth = sorted((rng.uniform(0, SPREAD) for _ in players), reverse=True)
    play = simulated_play(truth, SHARED_LUCK, seed, ratio)
    matches = play_equal_run(players, seats, MATCHES_EACH, play, rng)
    yield "plain points", judge(fit_ratings((replace(each, luck=()) for each in matches), _REFERENCE), truth)
    tally = Tally(matches)
    yield "skill scores", judge(fit_ratings(tally, _REFERENCE), truth)
    budget = get_budget(BOTS, MATCHES_EACH, seats)
    yield WITH_PODIUM, judge(play_podium_run(tally, players, seats, budget, play, seed), truth)


def measure(seats: int, ratio: float, seasons: int) -> bool:
    outcomes = defaultdict(list)
    for seed in range(seasons):
        for name, outcome in simulate(seats, ratio, seed):
            outcomes[name].append(outcome)
    print(f"{seats} seats, variance ratio {ratio:g}, {seasons} finals")
    means = {name: [fmean(column) for column in zip(*own, strict=True)] for name, own in outcomes.items()}
    for name, (shortfall, place_error, stated, is_best) in means.items():
        margin = 1.96 * sem([outcome.shortfall for outcome in outcomes[name]])
        print(
            f"  {name:18} shortfall {shortfall:4.1f} ± {margin:3.1f}, error of place {place_error:4.1f},"
            f" the best bot wins {is_best:4.0%} (stated: {stated:.0%})"
        )
    return means[WITH_PODIUM][0] <= MAX_SHORTFALL and means[WITH_PODIUM][1] <= MAX_PLACE_ERROR


def main() -> None:
    parser = argparse.ArgumentParser(description="How well a simulated final finds the best bot.")
    parser.add_argument("--seats", type=int, nargs="+", choices=(2, 4), default=(2, 4))
    parser.add_argument("--ratio", type=float, help=f"the variance ratio (by seats: {VARIANCE_RATIOS})")
    parser.add_argument("--seasons", type=int, default=30)
    options = parser.parse_args()
    if options.seasons < 2 or (options.ratio is not None and not options.ratio >= 1):
        parser.error("--seasons must be at least 2, and --ratio at least 1")
    met = [
        measure(seats, options.ratio or VARIANCE_RATIOS[seats], options.seasons) for seats in options.seats
    ]
    print(f"Targets: a shortfall of at most {MAX_SHORTFALL} points, and an error of {MAX_PLACE_ERROR} places")
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
