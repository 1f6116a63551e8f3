"""How often the 95% intervals contain the true rating, in simulated seasons under the real matchmaker.

    python -m benchmarks.ladder.coverage [--skill]

Exits with 1 unless the coverage of `low` to `high` is from 93 to 97% at every stage of the season.
"""

import argparse
from collections import defaultdict
from itertools import pairwise, product
from random import Random
from statistics import fmean

from benchmarks.ladder.season import VARIANCE_RATIOS, Season, simulated_play
from hotel_scoring.ratings import REFERENCE_RATING, Ratings, rank

PLAYERS = 20
LATECOMERS = 4
STAGES = (5, 15, 40)
"""Matches per player. The latecomers enter after the first stage."""
SEATS = (2, 3, 4)
SHARED_LUCK = (0.5, 0.7, 0.9)
REFERENCE_GAPS = (300, 600, 900)
"""How far the reference is below the middle of the field."""
REPEATS = 10
MEASURES = ("low to high", "against the reference", "between neighbours")


def check_intervals(ratings: Ratings, truth: list[float]) -> tuple[list[bool], list[bool], list[bool]]:
    """Whether each interval contains the true value, for each of `MEASURES`."""
    shift = sum(
        ratings.field_weight(player) * (own.rating - truth[player]) for player, own in ratings.items()
    )

    def contains_truth(player: int, other: int) -> bool:
        difference = ratings.difference(player, other)
        return abs(difference.points - (truth[player] - truth[other])) <= difference.margin

    return (
        [own.low <= truth[player] + shift <= own.high for player, own in ratings.items()],
        [contains_truth(player, 0) for player in ratings if player != 0],
        [contains_truth(above.player, below.player) for above, below in pairwise(rank(ratings))],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="How often the intervals contain the true rating.")
    parser.add_argument("--skill", action="store_true", help="rate skill scores instead of plain points")
    skill = parser.parse_args().skill
    rows: defaultdict[str, list[list[float]]] = defaultdict(list)
    settings = list(product(SEATS, SHARED_LUCK, REFERENCE_GAPS, range(REPEATS)))
    for seed, (seats, luck, gap, _) in enumerate(settings):
        rng = Random(seed)
        truth = [REFERENCE_RATING] + [rng.gauss(REFERENCE_RATING + gap, 150) for _ in range(PLAYERS - 1)]
        play = simulated_play(truth, luck, seed, VARIANCE_RATIOS[seats] if skill else 1)
        season = Season(range(PLAYERS - LATECOMERS), 0, seats, play, rng)
        for stage in STAGES:
            while len(season.matches) * seats < stage * len(season.players):
                season.play_chosen(8)
            ratings = season.ratings()
            margins = sorted(own.margin for own in ratings.values())
            figures = [
                *map(fmean, check_intervals(ratings, truth)),
                margins[len(margins) // 2],
                ratings.scale_margin,
            ]
            for row in "all", f"{stage} matches each", f"{seats} seats", f"luck {luck}", f"gap {gap}":
                rows[row].append(figures)
            season.players = list(range(PLAYERS))

    print(f"{len(settings)} seasons. Columns: {', '.join(MEASURES)}, median margin, scale margin")
    means = {row: [fmean(column) for column in zip(*figures, strict=True)] for row, figures in rows.items()}
    for row, (*covered, margin, scale_margin) in sorted(means.items()):
        print(f"{row:16}", *(f"{share:7.1%}" for share in covered), f"{margin:6.0f} {scale_margin:6.0f}")
    raise SystemExit(not all(0.93 <= means[f"{stage} matches each"][0] <= 0.97 for stage in STAGES))


if __name__ == "__main__":
    main()
