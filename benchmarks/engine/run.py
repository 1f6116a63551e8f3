"""The engine's speed beside OpenSpiel and Catanatron: python -m benchmarks.engine.run

The peers and a compiled copy of this checkout's engine go into an environment of their own, in the user's
cache folder. Exits with 1 if a target is missed.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@dataclass(frozen=True)
class Row:
    """One comparison. The figures are medians of the rounds, a second of CPU time; more is better."""

    measure: str
    beside: str
    unit: str
    ours: float
    theirs: float
    ratio: float
    least_ratio: float
    most_ratio: float
    target: float

    @property
    def met(self) -> bool:
        return self.ratio >= self.target


_COMPARISONS = (
    ("playouts", "compiled", "Random playouts in the engine", "OpenSpiel, native rollouts", "steps", 2.0),
    ("loop", "compiled", "Random games from a Python loop", "OpenSpiel, the same loop", "steps", 1.1),
    ("uncompiled", "source", "The same loop, uncompiled", "Catanatron, random players", "steps", 6.0),
    ("copies", "compiled", "Copying a mid-game state", "OpenSpiel, clone", "copies", 1.0),
)


def rows() -> list[Row]:
    """Set up the environment if need be, and run the four comparisons."""
    home = _prepare()
    found = []
    for name, form, measure, beside, unit, target in _COMPARISONS:
        rounds = _measure(home, form, "peers", name)
        ours, theirs = (statistics.median(side) for side in zip(*rounds, strict=True))
        ratios = [mine / peers for mine, peers in rounds]
        spread = statistics.median(ratios), min(ratios), max(ratios)
        found.append(Row(measure, beside, f"{unit}/s", ours, theirs, *spread, target))
    return found


def _home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hotel-arena/engine-benchmark"


def _prepare() -> Path:
    home = _home()
    python, requirements, installed = home / "bin/python", HERE / "requirements.txt", home / "installed.txt"
    if not (python.exists() and installed.exists() and installed.read_bytes() == requirements.read_bytes()):
        print(f"Installing the peers into {home}", file=sys.stderr)
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        shutil.copy(requirements, installed)
    package = home / "engine/hotel_engine"
    for old in package.glob("*.py"):
        old.unlink()
    leave_out = shutil.ignore_patterns("_compiled", "__pycache__")
    shutil.copytree(ROOT / "engine/hotel_engine", package, ignore=leave_out, dirs_exist_ok=True)
    subprocess.run([python, "-m", "compileall", "-q", package], check=True)
    subprocess.run([python, ROOT / "hatch_build.py", package], env=_variables(home, "compiled"), check=True)
    return home


def _variables(home: Path, form: str) -> dict[str, str]:
    return os.environ | {"HOTEL_ENGINE": form, "PYTHONPATH": str(home / "engine"), "PYTHONHASHSEED": "0"}


def _measure(home: Path, form: str, module: str, *arguments: str) -> Any:
    command = [str(home / "bin/python"), "-m", f"benchmarks.engine.{module}", *arguments]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=_variables(home, form)))


def main() -> int:
    found = rows()
    print("| Measure | Ours | Beside | Theirs | Ratio (range) | Target |\n|---|--:|---|--:|--:|---|")
    for row in found:
        ours, theirs = f"{round(row.ours, -3):,.0f} {row.unit}", f"{round(row.theirs, -2):,.0f}"
        ratio = f"{row.ratio:.2f} ({row.least_ratio:.2f} to {row.most_ratio:.2f})"
        target = f"{row.target:g}: {'met' if row.met else 'MISSED'}"
        print(f"| {row.measure} | {ours} | {row.beside} | {theirs} | {ratio} | {target} |")
    compiled, source = (_measure(_home(), form, "calls") for form in ("compiled", "source"))
    print("\n| Call | Compiled, µs | Source, µs |\n|---|--:|--:|")
    for call in compiled:
        print(f"| {call} | {compiled[call]:,.1f} | {source[call]:,.1f} |")
    return 0 if all(row.met for row in found) else 1


if __name__ == "__main__":
    sys.exit(main())
