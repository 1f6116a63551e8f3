"""Is the mean luck zero? Exits with 1 if it is three standard errors off: python -m benchmarks.evaluator.bias

Points and skill scores are paired on the same games, so their difference is the luck itself.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.evaluator.games import BOTS, play_deals
from benchmarks.evaluator.variance import score_deals
from hotel_bot.table import Table
from hotel_engine import Fault, FaultKind, Replay, load_ruleset, stand_in_action
from hotel_evaluator import Model, find_model
from hotel_scoring.seatings import deal_seeds, seating

_DEALS = {2: 300, 4: 80}
_BOTS = {2: "builder miser", 4: "blunderer builder tycoon miser"}
_MAX_ERRORS = 3


def spoil(model: Model) -> Model:
    """Return a model that is sure of nonsense, so that its luck also runs into the bound."""
    rng = np.random.default_rng(0)
    return Model(model.board, model.seats, [rng.permuted(matrix, axis=1) * 2 for matrix in model.weights])


def play_with_quitter(seats: int, sitting: int, seed: str) -> Replay:
    """The first entrant faults at its first decision at which it is far behind in worth."""
    table, quitter = Table(load_ruleset("classic"), seats, seed), seating(seats, sitting).index(0)
    bot, state, faults = BOTS["builder"](), table.state, []
    while table.advance():
        is_behind = state.worth(quitter) < 0.7 * max(map(state.worth, range(seats)))
        if state.seat == quitter and is_behind and not faults:
            faults.append(Fault(quitter, len(table.steps), FaultKind.CRASH))
        table.apply(stand_in_action(state) if faults and state.seat == quitter else bot.decide(state))
    return replace(
        Replay.of_steps(state.ruleset, seed, ["builder"] * seats, table.steps), faults=tuple(faults)
    )


def main() -> int:
    print("| Seats | Games | Model | Deals | Mean luck of a game | In standard errors |")
    print("|--:|---|---|--:|--:|--:|")
    worst = 0.0
    for seats, count in _DEALS.items():
        model = find_model(load_ruleset("classic"), seats)
        assert model is not None
        seeds = deal_seeds("b1a5", count)
        kinds = {
            "Plain": play_deals("classic", _BOTS[seats].split(), count),
            "A bot faults when behind": [
                [play_with_quitter(seats, n, seed) for n in range(seats)] for seed in seeds
            ],
        }
        for kind, deals in kinds.items():
            for label, each in (("Shipped", model), ("Bad", spoil(model))):
                luck = score_deals(deals, each)[1][:, 0] / seats
                errors = luck.mean() / (luck.std(ddof=1) / count**0.5)
                worst = max(worst, abs(errors))
                print(
                    f"| {seats} | {kind} | {label} | {count} | {luck.mean():+.3f} | {errors:+.1f} |",
                    flush=True,
                )
    return 0 if worst < _MAX_ERRORS else 1


if __name__ == "__main__":
    sys.exit(main())
