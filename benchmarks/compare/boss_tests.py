"""How often a bot earns a boss's points, by the share of games that it truly wins and by the test's cap.

    python -m benchmarks.compare.boss_tests [DEALS [TRIALS]]

Real deals are weighted to give each share, as in `skill`. Exits with 1 if an equal bot passes too often.
"""

import sys
from functools import partial
from typing import Final

import numpy as np

from benchmarks.compare.error_rates import DISTRIBUTIONS, ERROR, simulate
from benchmarks.compare.skill import play_pairing

MARGIN: Final = 0.1
CAPS: Final = (400, 1000)
SHARES: Final = (0.5, 0.525, 0.55, 0.6, 0.7)


def main(deals: int = 200, trials: int = 10_000) -> int:
    rng, worst = np.random.default_rng(1), 0.0
    real, _ = play_pairing("`builder`, `miser`", deals)
    print(f"{trials:,} tests a cell. Each has how many pass, how many are undecided, and the mean deals.\n")
    print(
        f"| Scores | Cap | {' | '.join(f'{share:.1%}' for share in SHARES)} |\n{'|---' * (2 + len(SHARES))}|"
    )
    for name, distribution in (("Skill", real), ("Points", DISTRIBUTIONS[0])):
        for cap in CAPS:
            run = partial(simulate, uses_luck=bool(distribution.luck), margin=MARGIN, max_deals=cap)
            rates = [run(distribution, 2 * share - 1, trials, rng) for share in SHARES]
            cells = [f"{r.stronger:.1%}, {abs(1 - r.stronger - r.no_gain):.1%}, {r.deals:.0f}" for r in rates]
            print(f"| {name} | {cap:,} | {' | '.join(cells)} |", flush=True)
            worst = max(worst, rates[0].stronger)
    return int(worst > ERROR)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
