"""The rows of the speed table."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

HEADING = "| Measure | Ours | Beside | Theirs | Ratio (range) | Target |\n|---|--:|---|--:|--:|---|"


@dataclass(frozen=True)
class Comparison:
    """Two measurements, compared by the median ratio over rounds in which they alternate."""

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
        ratio = f"{statistics.median(self.ratios):.2f}"
        if len(self.rounds) > 1:
            ratio += f" ({min(self.ratios):.2f} to {max(self.ratios):.2f})"
        cells = (
            self.measure,
            f"{_format_number(ours)} {self.unit}",
            self.beside,
            _format_number(theirs),
            ratio,
        )
        return _format_row(cells, f"at {'most' if self.at_most else 'least'} {self.target:g}", self.met)


@dataclass(frozen=True)
class Size:
    """A figure that must stay under a limit."""

    measure: str
    unit: str
    figure: float
    limit: float

    @property
    def met(self) -> bool:
        return self.figure < self.limit

    def __str__(self) -> str:
        cells = self.measure, f"{_format_number(self.figure)} {self.unit}", "", "", ""
        return _format_row(cells, f"under {self.limit:,g}", self.met)


Row = Comparison | Size


def _format_row(cells: tuple[str, ...], target: str, met: bool) -> str:
    return f"| {' | '.join(cells)} | {target}: {'met' if met else 'MISSED'} |"


def _format_number(figure: float) -> str:
    return f"{float(f'{figure:.3g}'):,.0f}" if figure >= 100 else f"{figure:.3g}"


def alternate(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int
) -> list[tuple[float, float]]:
    return [(ours(), theirs()) for _ in range(rounds)]


def collect_rows(function: str) -> list[Row]:
    """Import and run a benchmark, given as `module:function`."""
    return list(resolve_name(function)())
