"""How much of a deal's variance the skill score removes. Exits with 1 if a target is missed.

python -m benchmarks.evaluator.variance [BOARD-SEATS...]    the shipped models, such as classic-2
python -m benchmarks.evaluator.variance --run FOLDER        each model that a run of training saved
"""

import argparse
import statistics
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.evaluator.games import play_deals
from hotel_engine import Replay
from hotel_evaluator import Model, load_model, measure_luck
from hotel_evaluator.catalogue import list_current_models
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import seating

TARGETS = {"classic-2": 5, "classic-4": 3}
# The bots at each table, and its number of deals.
PAIRINGS = {
    "classic-2": {
        "builder tycoon": 300,
        "builder miser": 300,
        "blunderer builder": 300,
        "blunderer search-15": 250,
        "search-40 tycoon": 250,
        "search-40 search-15": 250,
        "search builder": 100,
    },
    "classic-4": {
        "builder builder tycoon miser": 80,
        "blunderer builder tycoon miser": 80,
        "blunderer blunderer builder tycoon": 80,
        "search-15 builder tycoon miser": 80,
        "search-15 blunderer builder builder": 80,
        "search-15 search-15 builder tycoon": 80,
    },
}
_OTHER_PAIRINGS = {
    2: {"builder tycoon": 120, "builder miser": 120, "blunderer search-15": 120},
    3: {"builder tycoon miser": 60, "blunderer builder tycoon": 60, "search-15 builder miser": 60},
    4: {"blunderer builder tycoon miser": 40, "search-15 blunderer builder builder": 40},
}


def score_deals(deals: list[list[Replay]], model: Model) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the points and the luck, each by deal and entrant."""
    points, luck = np.zeros((2, len(deals), model.seats))
    for deal, games in enumerate(deals):
        for sitting, game in enumerate(games):
            entrants = list(seating(model.seats, sitting))
            points[deal, entrants] += [score.points for score in score_game(game.result, game.faults)]
            luck[deal, entrants] += measure_luck(game, model).seats
    return points, luck


def measure(model: Model, bots: str, deals: int) -> tuple[float, float, float]:
    """Return the variance of points over that of skill scores, and its 95% bootstrap interval."""
    points, luck = score_deals(play_deals(model.board, bots.split(), deals), model)
    samples = np.random.default_rng(0).integers(deals, size=(1000, deals))
    samples[0] = range(deals)
    ratios = points[samples].var(axis=1).sum(axis=1) / (points - luck)[samples].var(axis=1).sum(axis=1)
    low, high = np.quantile(ratios, [0.025, 0.975])
    return float(ratios[0]), float(low), float(high)


def get_pairings(model: Model) -> dict[str, int]:
    return PAIRINGS.get(f"{model.board}-{model.seats}", _OTHER_PAIRINGS[model.seats])


def report_model(name: str) -> bool:
    model, ratios = load_model(list_current_models()[name]), []
    print(f"\n| {model.id} | Deals | Variance ratio | 95% interval |\n|---|--:|--:|---|")
    for bots, deals in get_pairings(model).items():
        ratio, low, high = measure(model, bots, deals)
        ratios.append(ratio)
        print(f"| {bots.replace(' ', ', ')} | {deals} | {ratio:.1f} | {low:.1f} to {high:.1f} |", flush=True)
    median = statistics.median(ratios)
    is_met = median >= TARGETS.get(name, 0)
    target = f"target {TARGETS[name]}: {'met' if is_met else 'MISSED'}" if name in TARGETS else ""
    print(f"| Median | | {median:.2f} | {target} |")
    return is_met


def report_run(folder: Path) -> None:
    print("| Games | CPU, s | Median variance ratio |\n|--:|--:|--:|")
    for line in (folder / "models.csv").read_text(encoding="utf-8").splitlines():
        games, seconds, file = line.split(",")
        model = Model.read(folder / file)
        median = statistics.median(measure(model, *each)[0] for each in get_pairings(model).items())
        print(f"| {games} | {seconds} | {median:.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="BOARD-SEATS", default=list(list_current_models()))
    parser.add_argument("--run", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.run:
        report_run(options.run)
        return 0
    met = [report_model(name) for name in options.names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
