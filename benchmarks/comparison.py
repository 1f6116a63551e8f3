"""One row of the speed table."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """Medians of rounds in which the two sides take turns."""

    measure: str
    beside: str
    unit: str
    rounds: list[tuple[float, float]]
    target: float
    at_most: bool = False

    @property
    def ratios(self) -> list[float]:
        return [ours / theirs for ours, theirs in self.rounds]

    @property
    def met(self) -> bool:
        ratio = statistics.median(self.ratios)
        return ratio <= self.target if self.at_most else ratio >= self.target

    def __str__(self) -> str:
        ours, theirs = (statistics.median(side) for side in zip(*self.rounds, strict=True))
        ratio = f"{statistics.median(self.ratios):.2f} ({min(self.ratios):.2f} to {max(self.ratios):.2f})"
        target = (
            f"at {'most' if self.at_most else 'least'} {self.target:g}: {'met' if self.met else 'MISSED'}"
        )
        cells = self.measure, f"{_round(ours)} {self.unit}", self.beside, _round(theirs), ratio, target
        return f"| {' | '.join(cells)} |"


def _round(figure: float) -> str:
    return f"{float(f'{figure:.3g}'):,.0f}" if figure >= 100 else f"{figure:.3g}"


def in_turns(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int
) -> list[tuple[float, float]]:
    return [(ours(), theirs()) for _ in range(rounds)]


def show(comparisons: Iterable[Comparison]) -> bool:
    """Print the table as it is measured, and say whether every target is met."""
    print("| Measure | Ours | Beside | Theirs | Ratio (range) | Target |\n|---|--:|---|--:|--:|---|")
    met = True
    for comparison in comparisons:
        print(comparison, flush=True)
        met &= comparison.met
    return met
