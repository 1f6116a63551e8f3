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
    folder = _prepare_environment()
    for name, mode, measure, peer, unit, target in _COMPARISONS:
        yield Comparison(measure, peer, f"{unit}/s", _measure(folder, mode, "peers", name), target)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hotel-arena/engine-benchmark"


def _prepare_environment() -> Path:
    folder = _cache_folder()
    python, requirements, installed = (
        folder / "bin/python",
        HERE / "requirements.txt",
        folder / "installed.txt",
    )
    if not (python.exists() and installed.exists() and installed.read_bytes() == requirements.read_bytes()):
        print(f"Installing the peers into {folder}", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        shutil.copy(requirements, installed)
    package = folder / "engine/hotel_engine"
    for old in package.glob("*.py"):
        old.unlink()
    ignore = shutil.ignore_patterns("_compiled", "__pycache__")
    shutil.copytree(ROOT / "engine/hotel_engine", package, ignore=ignore, dirs_exist_ok=True)
    subprocess.run([python, "-m", "compileall", "-q", package], check=True)
    subprocess.run(
        [python, ROOT / "hatch_build.py", package], env=_environment(folder, "compiled"), check=True
    )
    return folder


def _environment(folder: Path, mode: str) -> dict[str, str]:
    return os.environ | {"HOTEL_ENGINE": mode, "PYTHONPATH": str(folder / "engine"), "PYTHONHASHSEED": "0"}


def _measure(folder: Path, mode: str, module: str, *arguments: str) -> Any:
    command = [str(folder / "bin/python"), "-m", f"benchmarks.engine.{module}", *arguments]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=_environment(folder, mode)))


def main() -> None:
    folder = _prepare_environment()
    compiled, source = (_measure(folder, mode, "calls") for mode in ("compiled", "source"))
    print("| Call | Compiled, µs | Source, µs |\n|---|--:|--:|")
    for call in compiled:
        print(f"| {call} | {compiled[call]:,.1f} | {source[call]:,.1f} |")


if __name__ == "__main__":
    main()
