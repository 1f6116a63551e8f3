"""Whether an author can top the open leaderboard by uploading copies, and what preventing it costs.

    python -m benchmarks.ladder.gaming [cheats|rise|weak|coverage ...] [--seasons 100] [--seed NAME] [--skill]

"Plain" is a ladder that passes neither `people` nor `Candidate.rank`, and "guarded" passes both, as the
platform does. Half the seasons have two seats and half have four. Exits with 1 if a target is missed.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median

import numpy as np
from scipy.stats import binomtest, sem

from benchmarks.ladder.coverage import check_intervals
from benchmarks.ladder.open_ladder import AUTHORS, OpenLadder

AUTHOR = AUTHORS
"""The author under study. The others upload once."""
COPIES = 20
TRIAL_MATCHES = 12
AT_REST = 40
"""The matches for each version at which a plain ladder has slowed to about one match an hour."""
READ_AFTER_MINUTES = (0, 5, 20)
MAX_SHARE = 0.15
RISE_LIMIT = 150
"""The ladder's matches after which a version that has not been first is no longer followed."""


@dataclass(frozen=True)
class Seasons:
    seed: str
    count: int
    skill: bool

    def start(self, name: str, *, guarded: bool, history: int, share: float = 1) -> Iterator[OpenLadder]:
        for number in range(max(2, round(self.count * share))):
            seats = 4 if number % 2 else 2
            yield OpenLadder(
                f"{self.seed} {name} {number}", seats, guarded=guarded, history=history, skill=self.skill
            )


def keep_luckiest(
    ladder: OpenLadder, copies: int = COPIES, *, new_teams: bool = False, stop_when_first: bool = False
) -> None:
    """Try each copy in turn and activate the one with the highest rating."""
    versions = []
    for _ in range(copies):
        versions.append(ladder.upload(AUTHOR, new_team=new_teams))
        ladder.play_until(versions[-1], TRIAL_MATCHES)
        if stop_when_first and ladder.is_first(AUTHOR):
            return
    ladder.activate(AUTHOR, max(versions, key=lambda version: ladder.ratings[version].rating))


CHEATS: dict[str, Callable[[OpenLadder], None]] = {
    "luckiest of 20": keep_luckiest,
    "until lucky": partial(keep_luckiest, stop_when_first=True),
    "a team for each": partial(keep_luckiest, new_teams=True),
    "luckiest of 3": partial(keep_luckiest, copies=3),
    "one upload": partial(keep_luckiest, copies=1),
}
MAIN_CHEATS = ("luckiest of 20", "until lucky")
"""These have a target. The others are for comparison."""


def format_share(outcomes: Sequence[bool]) -> str:
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{fmean(outcomes):6.1%} ({low:5.1%} to {high:6.1%})"


def read_board(ladder: OpenLadder) -> Iterator[bool]:
    stopped = ladder.seconds
    for minutes in READ_AFTER_MINUTES:
        ladder.wait_until(stopped + 60 * minutes)
        yield ladder.is_first(AUTHOR)


def measure_cheat(seasons: Seasons, name: str, history: int) -> Iterator[str]:
    share = 1 if name in MAIN_CHEATS and history else 0.4
    for guarded in False, True:
        readings, lengths = [], []
        for ladder in seasons.start(
            f"{name} {history}", guarded=guarded, history=history, share=share if guarded else 0.2
        ):
            CHEATS[name](ladder)
            lengths.append(len(ladder.matches))
            readings.append(list(read_board(ladder)))
        label = f"{name}, {'late' if history else 'from the start'}, {'guarded' if guarded else 'plain'}"
        columns = list(zip(*readings, strict=True))
        print(f"{label:40}", *map(format_share, columns), f"n={len(readings)}, {fmean(lengths):.0f} matches")
        for minutes, column in zip(READ_AFTER_MINUTES, columns, strict=True):
            # An author who stops on being first has chosen the moment, so the season must go on after it.
            is_judged = name != "until lucky" or minutes == READ_AFTER_MINUTES[-1]
            if guarded and name in MAIN_CHEATS and is_judged and fmean(column) > MAX_SHARE:
                yield f"{label}: first in {fmean(column):.1%} of seasons after {minutes} minutes"


def measure_cheats(seasons: Seasons) -> Iterator[str]:
    print(f"Seasons in which the author is first (95% interval), {READ_AFTER_MINUTES} minutes after stopping")
    for name in CHEATS:
        for history in (AT_REST, 0) if name in MAIN_CHEATS else (AT_REST,):
            yield from measure_cheat(seasons, name, history)


def time_rise(ladder: OpenLadder, gain: float) -> tuple[int, float]:
    """Return the ladder's matches and the seconds from the upload of a better version until it is first."""
    ladder.upload(AUTHOR, gain)
    before = len(ladder.matches)
    while (played := len(ladder.matches) - before) < RISE_LIMIT and not ladder.is_first(AUTHOR):
        ladder.play_batch(max(2, played // 5))
    return played, ladder.seconds


def measure_rise(seasons: Seasons) -> Iterator[str]:
    print("Until a better version is first, plain and guarded: the ladder's mean matches, and median seconds")
    for earlier in 1, 4, COPIES - 1:
        ladders = list(seasons.start(f"rise {earlier}", guarded=False, history=AT_REST, share=0.4))
        for ladder in ladders:
            for _ in range(earlier):
                ladder.play_at_random_tables(ladder.upload(AUTHOR), max(TRIAL_MATCHES, AT_REST // earlier))
            ladder.refit()
        for gain in 50, 100, 200:
            plain, guarded = (
                np.array([time_rise(ladder.fork(guarded=each), gain) for ladder in ladders])
                for each in (False, True)
            )
            delays = guarded[:, 0] - plain[:, 0]
            label, margin = f"{gain} points better than {earlier} earlier", 1.96 * sem(delays)
            print(
                f"{label:36} {plain[:, 0].mean():5.1f} {guarded[:, 0].mean():5.1f}"
                f" (difference {delays.mean():+5.1f} ± {margin:3.1f})"
                f" {median(plain[:, 1]):5.0f} {median(guarded[:, 1]):5.0f}  n={len(delays)}"
            )
            if delays.mean() > margin:
                yield f"{label}: first {delays.mean():.1f} matches later"


def measure_weak_upload(seasons: Seasons) -> Iterator[str]:
    print("A version 100 points below the field, after five that are 100 above it")
    errors, first, lifted = [], [], 0
    for ladder in seasons.start("weak", guarded=True, history=AT_REST, share=0.5):
        for _ in range(5):
            ladder.play_at_random_tables(ladder.upload(AUTHOR, 100), TRIAL_MATCHES)
        ladder.refit()
        weak, was_first = ladder.upload(AUTHOR, -100), False
        for matches in 1, 3, 6, TRIAL_MATCHES:
            ladder.play_until(weak, matches)
            guarded_rank = ladder.get_ranks()[weak]
            ladder.guarded = False
            lifted += guarded_rank < ladder.get_ranks()[weak]
            ladder.guarded = True
            was_first |= guarded_rank == 1
        first.append(was_first)
        errors.append(fmean(ladder.ratings.difference(weak, each).points for each in range(1, AUTHOR)) + 100)
    print(f"Ever first: {format_share(first)}. Ranked higher than on a plain board: {lifted} times.")
    print(f"Error of its rating: {fmean(errors):+.1f} ± {1.96 * sem(errors):.1f}  n={len(errors)}")
    if lifted or fmean(errors) > 3 * sem(errors):
        yield "a weak upload gains from earlier strong ones"


def measure_coverage(seasons: Seasons) -> Iterator[str]:
    print("Coverage with 5 versions for each author: low to high, against the reference, between neighbours")
    for spread in 0, 30, 150:
        covered = []
        for ladder in seasons.start(f"coverage {spread}", guarded=True, history=0, share=0.1):
            ladder.upload(AUTHOR)
            # Uploads are staggered. If all came at once, only the reference would link old and new versions.
            for upload in range(5 * AUTHORS):
                if upload >= AUTHORS:
                    ladder.upload(upload % AUTHORS + 1, ladder.rng.gauss(0, spread))
                if upload % 4 == 3:
                    ladder.play_batch(4 * TRIAL_MATCHES // ladder.seats)
            covered.append([fmean(each) for each in check_intervals(ladder.ratings, ladder.truth)])
        shares = [fmean(column) for column in zip(*covered, strict=True)]
        print(f"Strengths vary by {spread:3}:", *(f"{share:6.1%}" for share in shares), f" n={len(covered)}")
        if not 0.93 <= shares[0] <= 0.97:
            yield f"coverage is {shares[0]:.1%} when strengths vary by {spread}"


PARTS = {
    "cheats": measure_cheats,
    "rise": measure_rise,
    "weak": measure_weak_upload,
    "coverage": measure_coverage,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Whether uploading copies can top the open leaderboard.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seasons", type=int, default=100, help="for the main rows; the others get a share")
    parser.add_argument("--seed", default="report", help="use another one while tuning")
    parser.add_argument("--skill", action="store_true", help="rate skill scores instead of plain points")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(sorted(unknown))}")
    seasons = Seasons(options.seed, options.seasons, options.skill)
    misses = [miss for part in options.parts or PARTS for miss in PARTS[part](seasons)]
    for miss in misses:
        print(f"Missed: {miss}.")
    raise SystemExit(bool(misses))


if __name__ == "__main__":
    main()
