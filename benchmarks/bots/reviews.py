"""What a review costs, and how often playouts agree with the mistakes that the evaluator finds.

python -m benchmarks.bots.reviews

Playouts share nothing with the model, but play by rule of thumb, so they are only a second opinion.
"""

import statistics
import time
from bisect import bisect
from collections.abc import Callable, Sequence
from random import Random

from hotel_bot import Game
from hotel_bot.house import house_bot
from hotel_engine import Dice, Pass, Replay, State, Step, load_ruleset
from hotel_evaluator import Model, find_model, with_luck
from hotel_scoring.seatings import deal_seeds
from hotel_viewer import viewer_data
from hotel_viewer.mistakes import MIN_LOSS, find_mistakes, list_alternatives, list_choices
from hotel_viewer.review import review_game

_BOTS = ("builder", "tycoon", "miser", "random")
_LOSSES = (0.01, 0.02, 0.03, 0.05, 0.1)
_FINDINGS = 50
_PLAYOUTS = 1000


def play(seed: str, names: Sequence[str]) -> Replay:
    """A seat with an empty name always passes."""
    state, dice, steps = State(load_ruleset(), len(names)), Dice(seed), []
    bots = {seat: house_bot(name).make() for seat, name in enumerate(names) if name}
    for seat, bot in bots.items():
        bot.game = Game(seat, Random(f"{seed}{seat}"), steps)
    while not state.is_over:
        bot = bots.get(state.seat)
        what = dice.roll(state) if state.is_chance else bot.decide(state.copy()) if bot else Pass()
        steps.append(Step(state.seat, what))
        state.apply(what)
    return Replay.of_steps(state.ruleset, seed, [name or "idle" for name in names], steps)


def measure_cpu(function: Callable[[Replay], object], games: Sequence[Replay]) -> float:
    began = time.process_time()
    for game in games:
        function(game)
    return 1000 * (time.process_time() - began) / len(games)


def print_costs() -> None:
    print("| Games | CPU for a review | Over that for the viewer's frames |\n|---|---|---|")
    for label, names in [("Two seats", _BOTS[:2]), ("Four seats", _BOTS), ("1,000 turns", [""] * 4)]:
        games = [with_luck(play(seed, names)) for seed in deal_seeds("4e", 5)]
        review, frames = measure_cpu(review_game, games), measure_cpu(viewer_data, games)
        print(f"| {label} | {review:.0f} ms | {review / frames:.1f} |")


def print_agreement(model: Model) -> None:
    rng = Random(0)
    bands: list[list[tuple[float, float]]] = [[] for _ in _LOSSES]
    for seed in deal_seeds("4f", 100):
        game = play(seed, rng.sample(_BOTS, 2))
        choices = {choice.step: choice for choice in list_choices(game)}
        for found in find_mistakes(game, model, list(choices.values()), _LOSSES[0]):
            band, choice = bands[bisect(_LOSSES, found.loss) - 1], choices[found.step]
            if len(band) < _FINDINGS and rng.random() < 0.5:
                dice, endings = rng.getrandbits(60), list_alternatives(choice)[found.better]
                taken, *others = (
                    state.win_shares(_PLAYOUTS, dice)[found.seat] for state in [choice.outcome, *endings]
                )
                band.append((found.loss, min(others) - taken))
    print(f"\n{model.id}. A mistake loses at least {100 * MIN_LOSS:.0f} points.\n")
    print("| Loss from | Findings | Mean loss | By playouts | Playouts find a loss |\n|---|---|---|---|---|")
    for least, band in zip(_LOSSES, bands, strict=True):
        if band:
            own, other = (100 * statistics.fmean(column) for column in zip(*band, strict=True))
            agreed = sum(loss > 0 for _, loss in band) / len(band)
            print(f"| {100 * least:.0f} | {len(band)} | {own:.1f} | {other:.1f} | {agreed:.0%} |")


if __name__ == "__main__":
    print_costs()
    print_agreement(find_model(load_ruleset(), 2))
