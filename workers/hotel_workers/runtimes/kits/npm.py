"""Downloads the npm packages that a folder's package.json and package-lock.json pin."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Final

from hotel_workers.cache import cache_path
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.kits.base import run_tool

NPM_FILES: Final = ("package.json", "package-lock.json")


def get_download_path(pins: Path) -> Path:
    return cache_path("npm", [(pins / name).read_bytes() for name in NPM_FILES])


def download_packages(pins: Path, folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise LaunchError("This machine lacks npm. On Debian or Ubuntu, run: sudo apt-get install npm")
    for name in NPM_FILES:
        shutil.copyfile(pins / name, folder / name)
    options = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-bin-links")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        # npm's cache and logs go in the home folder, which a service's user may not have.
        cache = () if os.access(os.path.expanduser("~"), os.W_OK) else (f"--cache={scratch}",)  # noqa: PTH111
        run_tool([npm, "ci", *options, *cache], folder)
