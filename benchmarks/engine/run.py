"""The engine's speed beside OpenSpiel and Catanatron: python -m benchmarks engine

The peers and a compiled copy of this checkout's engine go into an environment of their own, in the user's
cache folder. `python -m benchmarks.engine.run` prints what single calls cost.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.comparison import Comparison

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

_COMPARISONS = (
    ("playouts", "compiled", "Random playouts in the engine", "OpenSpiel, native rollouts", "steps", 2.0),
    ("loop", "compiled", "Random games from a Python loop", "OpenSpiel, the same loop", "steps", 1.1),
    ("uncompiled", "source", "The same loop, uncompiled", "Catanatron, random players", "steps", 6.0),
    ("copies", "compiled", "Copying a mid-game state", "OpenSpiel, clone", "copies", 1.0),
)


def rows() -> Iterator[Comparison]:
    """Set up the environment if need be, and run the four comparisons. Rates are by CPU time."""
    home = _prepare()
    for name, form, measure, beside, unit, target in _COMPARISONS:
        yield Comparison(measure, beside, f"{unit}/s", _measure(home, form, "peers", name), target)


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


def main() -> None:
    home = _prepare()
    compiled, source = (_measure(home, form, "calls") for form in ("compiled", "source"))
    print("| Call | Compiled, µs | Source, µs |\n|---|--:|--:|")
    for call in compiled:
        print(f"| {call} | {compiled[call]:,.1f} | {source[call]:,.1f} |")


if __name__ == "__main__":
    main()
