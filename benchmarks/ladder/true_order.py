"""Finds the true order of the twenty strategies from their win rates in a long run, and stores it.

    python -m benchmarks.ladder.true_order

Each round splits the whole field into random tables, so all play equally often. No rating is involved.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.ladder.strategies import PLAYERS, play_deal, play_match

GAMES = 60_000
SEATS = (4, 2)


@dataclass(frozen=True)
class TrueOrder:
    seats: int
    games: int
    win_rates: list[float]
    standard_errors: list[float]
    rotation_gain: float
    """The variance of a score over fresh deals, divided by that over one deal in every rotation."""
    sample: list[list[float]]
    """One match, to show whether the engine and the strategies still play as they did."""


def _path(seats: int) -> Path:
    return Path(__file__).with_name(f"true-order-{seats}.json")


def _sample(seats: int) -> list[list[float]]:
    return [list(deal) for deal in play_match(PLAYERS[:seats], 12, Random(0)).deals]


def load(seats: int) -> TrueOrder:
    order = TrueOrder(**json.loads(_path(seats).read_text()))
    if order.sample != _sample(seats):
        raise SystemExit("The strategies' play has changed. Run: python -m benchmarks.ladder.true_order")
    return order


def measure(seats: int) -> TrueOrder:
    rng = Random(f"true order {seats}")
    rounds = GAMES // len(PLAYERS)
    points = np.zeros((rounds, len(PLAYERS), seats))
    for round_ in range(rounds):
        drawn = rng.sample(PLAYERS, len(PLAYERS))
        for start in range(0, len(drawn), seats):
            table = drawn[start : start + seats]
            points[round_, table] = play_deal(table, rng)
    by_deal = points.mean(axis=2)
    return TrueOrder(
        seats=seats,
        games=GAMES,
        win_rates=by_deal.mean(axis=0).round(5).tolist(),
        standard_errors=np.sqrt(by_deal.var(axis=0) / rounds).round(5).tolist(),
        rotation_gain=round(float(points.var(axis=(0, 2)).sum() / seats / by_deal.var(axis=0).sum()), 3),
        sample=_sample(seats),
    )


def main() -> None:
    for seats in SEATS:
        order = measure(seats)
        lines = (f' "{name}": {json.dumps(value)}' for name, value in asdict(order).items())
        _path(seats).write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print(f"{seats} seats: win rates {order.win_rates}", flush=True)


if __name__ == "__main__":
    main()
