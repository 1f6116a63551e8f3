"""Installs the arena with each build of Python, and plays sandboxed matches with it."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.e2e.arena import Arena, until
from tests.example_bot import EAGER
from tests.trials.debian import copy_checkout, say

_BUILDS = [f"{maker}-3.{minor}" for maker in ("conda", "uv") for minor in range(11, 15)]


class PatientArena(Arena):
    start_seconds = 900


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="*", metavar="BUILD", help=f"by default: {', '.join(_BUILDS)}")
    builds = parser.parse_args().builds or _BUILDS
    if unknown := set(builds) - set(_BUILDS):
        parser.error(f"{min(unknown)} is not one of {', '.join(_BUILDS)}")
    failed = []
    for build in builds:
        maker, version = build.split("-")
        with tempfile.TemporaryDirectory(prefix="hotel-trial-") as scratch:
            try:
                fetch = fetch_from_conda_forge if maker == "conda" else fetch_with_uv
                try_python(fetch(version, Path(scratch)), Path(scratch))
                say(f"{build} passed.")
            except (AssertionError, subprocess.CalledProcessError) as error:
                say(f"{build} FAILED: {error}")
                failed.append(build)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def fetch_from_conda_forge(version, folder):
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    assert conda, "This needs micromamba, mamba or conda."
    argv = [conda, "create", "-qy", "-p", folder / "python", "--override-channels", "-c", "conda-forge"]
    subprocess.run([*argv, f"python={version}"], check=True)
    return folder / "python/bin/python"


def fetch_with_uv(version, folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", folder / "uv", "uv"], check=True
    )
    argv = [
        folder / "uv/bin/uv",
        "python",
        "install",
        "--no-bin",
        "--install-dir",
        folder / "python",
        version,
    ]
    subprocess.run(argv, check=True)
    return min(folder.glob("python/cpython-*/bin/python3"))


def try_python(python, folder):
    clone = folder / "clone"
    hotel = clone / ".venv/bin/hotel"
    settings = {"PYTHON": str(python), "HOTEL_ENGINE": "compiled", "HOTEL_CACHE": str(folder / "cache")}
    version = subprocess.check_output([python, "-c", "import sys; print(sys.version)"], text=True).strip()
    say(f"Installing with Python {version} ...")
    copy_checkout(clone)
    subprocess.run(
        [clone / "dev", "up", "--help"], env=os.environ | settings, stdout=subprocess.DEVNULL, check=True
    )
    # The sandbox must have this very build, and a standard library whose shared libraries load.
    checks = f"import bz2, ctypes, lzma, sqlite3, ssl, sys, numpy\nassert sys.version == {version!r}\n"
    with PatientArena(folder, hotel=hotel, HOTEL_LIMIT_GAME_SECONDS="10", **settings) as arena:
        assert "ready" in arena.submit(arena.token("ada"), "eager", checks + EAGER)
        assert until(lambda: arena.standing("eager"), 600)["fault_rate"] == 0
        assert arena.stop() == 0
        assert "Traceback" not in arena.said
        assert json.loads(arena.hotel("check", "eager.py", "--json"))["sandboxed"]
        match = json.loads(
            arena.hotel("play", "--sandbox", "--deals", "1", "--json", "eager.py", "house:random")
        )
        assert [bot["faults"] for bot in match["bots"]] == [0, 0]


if __name__ == "__main__":
    main()
