"""The sequential test's error rates, and the games that it saves against a test of fixed length.

    python -m benchmarks.compare.error_rates [TRIALS]

Many tests run at once, on the functions that `SequentialTest` uses. Exits with 1 if a rate is over the limit.
"""

import sys
from dataclasses import astuple, dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from hotel_scoring.sequential import SequentialTest, Sums, evidence_above, luck_weight, threshold

Floats = NDArray[np.float64]
DEFAULTS = SequentialTest()
MARGIN, ERROR = DEFAULTS.margin, DEFAULTS.error


@dataclass(frozen=True)
class Distribution:
    """A distribution of a deal's difference, before it is tilted to a given mean."""

    name: str
    values: tuple[float, ...]
    weights: tuple[float, ...]
    luck: tuple[float, ...] = ()
    """The difference in luck that goes with each value, if it is measured."""

    def odds(self, mean: float) -> Floats:
        """The odds nearest to the weights under which the difference has this mean, and luck has mean 0."""
        offsets = np.array([np.subtract(self.values, mean), self.luck or np.zeros(len(self.values))])

        def objective(tilt: Floats) -> tuple[float, Floats]:
            logits = np.log(self.weights) + tilt @ offsets
            return logsumexp(logits), offsets @ softmax(logits)

        tilt = minimize(objective, np.zeros(2), jac=True, tol=1e-10).x
        odds: Floats = softmax(np.log(self.weights) + tilt @ offsets)
        assert np.abs(offsets @ odds).max() < 1e-6, f"{self.name} cannot have a mean of {mean}."
        return odds


DISTRIBUTIONS = (
    Distribution("Head to head, unrelated bots", (-1, 0, 1), (0.25, 0.5, 0.25)),
    Distribution("Head to head, similar bots", (-1, 0, 1), (0.1, 0.8, 0.1)),
    Distribution("Head to head, rarely different", (-1, 0, 1), (0.005, 0.99, 0.005)),
    Distribution(
        "Four seats, fixed field", (-0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75), (1, 6, 22, 42, 22, 6, 1)
    ),
    Distribution("Small gains, rare disasters", (-1, 0, 0.25), (0.05, 0.75, 0.2)),
    Distribution("Small losses, rare triumphs", (-0.25, 0, 1), (0.2, 0.75, 0.05)),
)


@dataclass(frozen=True)
class Rates:
    stronger: float
    no_gain: float
    covered: float
    """How often the interval at the stop holds the true difference."""
    deals: float


def simulate(
    distribution: Distribution,
    mean: float,
    trials: int,
    rng: np.random.Generator,
    *,
    uses_luck: bool = False,
    margin: float = MARGIN,
    max_deals: int = DEFAULTS.max_deals,
) -> Rates:
    odds, limit, values = distribution.odds(mean), threshold(ERROR), np.array(distribution.values)
    lucks = np.array(distribution.luck) if uses_luck else np.zeros(len(values))
    gain, no_gain, above, below, deals = np.zeros((5, trials))
    sums, running = Sums(0, *np.zeros((5, trials))), np.arange(trials)
    while len(running) and sums.deals < max_deals:
        weight = luck_weight(sums, margin) if uses_luck else 0.0
        bet, drawn = sums.stake(weight, margin), rng.choice(len(values), len(running), p=odds)
        sample = values[drawn] - weight * lucks[drawn]
        gain[running] += evidence_above(0, sample, bet, weight)
        no_gain[running] += evidence_above(-margin, -sample, bet, weight)
        above[running] += evidence_above(mean, sample, bet, weight)
        below[running] += evidence_above(-mean, -sample, bet, weight)
        deals[running] += 1
        goes_on = (gain[running] < limit) & (no_gain[running] < limit)
        count, *totals = astuple(sums.plus(values[drawn], lucks[drawn]))
        sums, running = Sums(count, *(total[goes_on] for total in totals)), running[goes_on]
    stronger, covered = gain >= limit, (above < limit) & (below < limit)
    return Rates(stronger.mean(), ((no_gain >= limit) & ~stronger).mean(), covered.mean(), deals.mean())


def fixed_length(distribution: Distribution) -> int:
    """The deals of a z-test with the same error rates. It is told the true variances, as no real test is."""
    values = np.array(distribution.values)
    spread = sum(np.sqrt(distribution.odds(mean) @ (values - mean) ** 2) for mean in (0, MARGIN))
    return ceil(float(norm.isf(ERROR) * spread / MARGIN) ** 2)


def main(trials: int) -> int:
    rng, worst = np.random.default_rng(1), 0.0
    means = (-2 * MARGIN, 0, MARGIN / 2, MARGIN, 2 * MARGIN)
    print(f"{trials:,} trials each. Mean deals, and the saving on the fixed length, by true difference.\n")
    print("| Deals | False `stronger` | False `no_gain` | Least coverage | Fixed | ", end="")
    print(" | ".join(f"{mean:g}" for mean in means) + " |\n" + "|---" * (5 + len(means)) + "|")
    for distribution in DISTRIBUTIONS:
        rates, fixed = (
            {mean: simulate(distribution, mean, trials, rng) for mean in means},
            fixed_length(distribution),
        )
        errors = rates[0].stronger, rates[MARGIN].no_gain
        worst = max(worst, *errors)
        cells = [f"{share:.1%}" for share in (*errors, min(rate.covered for rate in rates.values()))]
        cells += [f"{fixed:,}", *(f"{r.deals:,.0f} ({1 - r.deals / fixed:.0%})" for r in rates.values())]
        print(f"| {distribution.name} | {' | '.join(cells)} |")
    identical = SequentialTest()
    while not identical.add(0):
        pass
    print(f"\nIdentical bots: {identical.verdict} after {identical.summary().deals} deals.")
    return int(worst > ERROR)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
