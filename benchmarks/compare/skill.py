"""The deals that a verdict takes with skill scores and with plain points, and the error rates of both.

    python -m benchmarks.compare.skill [DEALS [TRIALS]]

Each pairing plays real games. Its deals are then weighted to give a known true difference, which error rates
need, and drawn at random for many tests. Exits with 1 if an error rate or the saving misses its target.
"""

import sys
import time
from collections.abc import Sequence
from functools import partial
from statistics import median

import numpy as np

from benchmarks.compare.error_rates import ERROR, MARGIN, Distribution, simulate
from hotel_bot import Bot
from hotel_bot.house import BotSpec, Builder, Temper
from hotel_bot.tuning import play_games
from hotel_engine import Action, State
from hotel_evaluator import with_luck
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import seating
from hotel_scoring.sequential import MAX_LUCK, SequentialTest

TARGET = 1 / 3
SEED = "c0ffee"


class Sensible(Bot):
    def decide(self, state: State) -> Action:
        return state.sensible_action()


class Blunderer(Builder):
    def decide(self, state: State) -> Action:
        if self.game.random.random() < 0.03:
            return self.game.random.choice(state.legal_actions())
        return super().decide(state)


# The two must be close in strength, or the weights would fall on a few of their deals.
PAIRINGS: dict[str, Sequence[BotSpec]] = {
    "The sensible policy, `miser`": [Sensible, "house:miser"],
    "`builder`, `miser`": ["house:builder", "house:miser"],
    "`builder`, one that blunders": ["house:builder", Blunderer],
    "`builder`, one with another reserve": ["house:builder", partial(Builder, Temper(reserve=3000))],
    "`tycoon`, `builder`, in a field of two": [
        "house:tycoon",
        "house:builder",
        "house:miser",
        "house:builder",
    ],
}
EXTREMES = (
    # Subtracting luck takes out all the noise, except in rare deals at the very ends of the range.
    Distribution(
        "Made up: rare deals at the bound",
        (-1, 0, 1, 0.1, -1, 1),
        (0.2, 0.3, 0.2, 0.3, 0.002, 0.002),
        (-1, 0, 1, 0, MAX_LUCK, -MAX_LUCK),
    ),
    Distribution("Made up: luck that is only noise", (-1, -1, 1, 1), (1, 1, 1, 1), (MAX_LUCK, -MAX_LUCK) * 2),
)


def play_table(bots: Sequence[BotSpec], deals: int) -> tuple[np.ndarray, float]:
    """Return the points and the luck per game, by entrant and deal, and the CPU time that luck took."""
    totals, seconds = np.zeros((2, len(bots), deals)), 0.0
    for game, (sitting, replay) in enumerate(play_games(bots, deals=deals, seed=SEED)):
        began = time.process_time()
        luck = with_luck(replay).luck
        seconds += time.process_time() - began
        assert luck is not None
        points = [score.points for score in score_game(replay.result)]
        totals[:, list(seating(len(bots), sitting)), game % deals] += np.array([points, luck.seats])
    return totals / len(bots), seconds


def play_pairing(name: str, deals: int) -> tuple[Distribution, float]:
    """Return the deals as `hotel compare` sees them, and how many times as long luck makes one take."""
    new, old, *field = PAIRINGS[name]
    began = time.process_time()
    if field:
        deals //= 3
        (of_new, first), (of_old, second) = (play_table([bot, *field], deals) for bot in (new, old))
        (points, luck), seconds = of_new[:, 0] - of_old[:, 0], first + second
    else:
        totals, seconds = play_table([new, old], deals)
        points, luck = totals[:, 0] - totals[:, 1]
    spent = time.process_time() - began
    return Distribution(name, tuple(points), (1.0,) * deals, tuple(luck)), spent / (spent - seconds)


def report(distribution: Distribution, trials: int, rng: np.random.Generator) -> tuple[float, float]:
    """Print a row. Return skill's deals as a share of those of points, and its higher error rate."""
    points, skill = (
        [simulate(distribution, mean, trials, rng, uses_luck=uses_luck) for mean in (0, MARGIN)]
        for uses_luck in (False, True)
    )
    values, odds = np.array(distribution.values), distribution.odds(0)
    before, after = (np.mean([rates.deals for rates in both]) for both in (points, skill))
    cells = [
        distribution.name,
        f"{(odds @ values**2) / (odds @ (values - distribution.luck) ** 2):.1f}",
        *(f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.2f}"),
        f"{points[0].stronger:.1%}, {skill[0].stronger:.1%}",
        f"{points[1].no_gain:.1%}, {skill[1].no_gain:.1%}",
        f"{min(rates.covered for rates in skill):.1%}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return float(after / before), max(skill[0].stronger, skill[1].no_gain)


def main(deals: int = 750, trials: int = 5000) -> int:
    rng = np.random.default_rng(1)
    print(f"{deals:,} deals a pairing (a third of that in a field), and {trials:,} tests a rate.\n")
    print("| NEW, OLD | Variance ratio | Deals, points | Deals, skill | Share | ", end="")
    print("False `stronger` | False `no_gain` | Coverage |\n" + "|---" * 8 + "|")
    played = [play_pairing(name, deals) for name in PAIRINGS]
    real = [report(distribution, trials, rng) for distribution, _ in played]
    made_up = [report(distribution, trials, rng) for distribution in EXTREMES]
    share, worst = median(share for share, _ in real), max(rate for _, rate in real + made_up)
    print(f"\nMedian share on real games: {share:.2f}, against a target of {TARGET:.2f}.")
    print(f"With luck, a deal of these bots takes {median(cost for _, cost in played):.1f} times the CPU.")
    identical = SequentialTest(uses_luck=True)
    while not identical.add(0):
        pass
    print(f"Identical bots: {identical.verdict} after {identical.summary().deals} deals.")
    print(f"CPU time: {time.process_time():.0f} s.")
    return int(share > TARGET or worst > ERROR)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
