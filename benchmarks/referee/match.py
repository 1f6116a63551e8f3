"""A sandboxed match, beside the same match in release 0.1.0: python -m benchmarks match

The release is taken from this clone's history into the cache folder, where its engine is compiled once.
Both sides run on this interpreter and its libraries.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.comparison import Comparison, alternate
from benchmarks.referee.sittings import INSTANT_BOT

_RELEASE = "53129f9"
_CHECKOUT = Path(__file__).parents[2]
_SOURCE_FOLDERS = ("cli", "workers", "sdk", "proto", "engine")
_ROUNDS = 9


def _export_release() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = cache / "hotel-arena" / f"release-{_RELEASE}"
    root.mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=_CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=root, check=True)
    return root


def _prepare(root: Path) -> dict[str, str]:
    """Compile a tree as an install does, and return the environment in which Python imports from it."""
    folders = [str(root / name) for name in _SOURCE_FOLDERS if (root / name).is_dir()]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
    subprocess.run(
        [sys.executable, root / "hatch_build.py"], env={**env, "HOTEL_ENGINE": "compiled"}, check=True
    )
    subprocess.run([sys.executable, "-m", "compileall", "-q", *folders], check=True)
    return env


def rows() -> Iterator[Comparison]:
    ours, released = _prepare(_CHECKOUT), _prepare(_export_release())
    command = [
        sys.executable,
        "-m",
        "hotel_cli",
        "play",
        *["bot.py"] * 4,
        "--sandbox",
        "--seed",
        "be",
        "--json",
    ]
    results: set[tuple[tuple[float, float, int], ...]] = set()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(INSTANT_BOT)

        def time_match(env: dict[str, str], *options: str) -> float:
            started_at = time.perf_counter()
            bots = json.loads(subprocess.check_output([*command, *options], cwd=folder, env=env))["bots"]
            results.add(tuple((bot["points"], bot["mean_place"], bot["faults"]) for bot in bots))
            return time.perf_counter() - started_at

        # The release measures no luck, whose cost has a benchmark of its own.
        rounds = alternate(lambda: time_match(ours, "--plain-points"), lambda: time_match(released), _ROUNDS)
    (result,) = results  # Both sides must have played the same games.
    assert not any(faults for *_, faults in result)
    yield Comparison(
        "A sandboxed match of four Python bots", "Release 0.1.0", "s", rounds, 1.15, at_most=True
    )
