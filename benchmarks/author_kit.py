"""Playouts with the author's kit, beside the arena's own: python -m benchmarks author-kit

It starts an arena, and installs the kit into a new environment with the command on the arena's guide page.
"""

import html
import re
import shlex
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib import metadata
from pathlib import Path

import httpx

from benchmarks.comparison import Comparison, alternate
from tests.e2e.arena import Arena

_PLAYOUTS_A_SECOND = """
import time
from hotel_engine import State, load_ruleset

state, batches, began = State(load_ruleset(), 4), 0, time.process_time()
while (spent := time.process_time() - began) < 0.4:
    state.win_shares(200, seed=batches)
    batches += 1
print(200 * batches / spent)
"""


def rows() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory(prefix="hotel-author-kit-") as scratch:
        author = _install_kit(Path(scratch))
        # If the arena's own engine were not compiled, any kit would keep up with it.
        arena = {"HOTEL_ENGINE": "compiled"}
        rounds = alternate(lambda: _measure(author, {}), lambda: _measure(Path(sys.executable), arena), 7)
    yield Comparison("Playouts with the author's kit", "The arena's engine", "playouts/s", rounds, 0.9)


def _install_kit(folder: Path) -> Path:
    python = folder / "author/bin/python"
    venv.create(folder / "author", symlinks=True)
    with redirect_stdout(sys.stderr), Arena(folder) as arena:
        guide = httpx.get(f"{arena.url}/guide/", trust_env=False, timeout=60).text
        (command,) = re.findall(r'id="install" data-copy>pip (.*?)<', guide)
        # The engine needs only these two of the kit's dependencies.
        needs = [f"{name}=={metadata.version(name)}" for name in ("librt", "mypy-extensions")]
        pip = [sys.executable, "-m", "pip", "--python", str(python), *shlex.split(html.unescape(command))]
        subprocess.run([*pip, "--quiet", "--no-deps", "--no-compile", *needs], check=True)
    return python


def _measure(python: Path, variables: dict[str, str]) -> float:
    return float(subprocess.check_output([python, "-I", "-c", _PLAYOUTS_A_SECOND], env=variables))
