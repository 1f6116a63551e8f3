"""JavaScript bots get the module `hotel-bot`, and the gRPC libraries that node/package-lock.json pins."""

import shutil
from pathlib import Path

from hotel_proto import PROTO_FILE
from hotel_workers.cache import cache_path, make_once
from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.kit import Kit, Supplies, run_tool

_HERE = Path(__file__).parent / "node"
_PINS = (_HERE / "package.json", _HERE / "package-lock.json")


class JavaScriptKit(Kit):
    advice = "Install Node.js 18.19 or later with npm, then run: hotel runtime install javascript"

    def lack(self) -> str:
        return "" if _fetched().is_dir() else "It lacks gRPC for Node. Run: hotel runtime install javascript"

    def install(self) -> None:
        make_once(_fetched(), _fetch)
        _modules()

    def for_running(self, *, sandboxed: bool) -> Supplies:
        if sandboxed:
            # Node looks in each folder above /bot, for `require` and `import` alike.
            return Supplies(mounts=(Mount(_modules(), "/node_modules"),))
        hook = (_modules() / "hotel-bot" / "register.mjs").as_uri()
        return Supplies({"NODE_PATH": str(_modules()), "NODE_OPTIONS": f"--import={hook}"})


def _fetched() -> Path:
    return cache_path("npm", [path.read_bytes() for path in _PINS])


def _fetch(folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise LaunchError(f"This machine lacks npm. {JavaScriptKit.advice}")
    for path in _PINS:
        shutil.copyfile(path, folder / path.name)
    run_tool([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-bin-links"], folder)


def _modules() -> Path:
    """The SDK beside what npm fetched. They are kept apart so that a new SDK needs no network."""
    sdk = [*sorted((_HERE / "hotel-bot").iterdir()), PROTO_FILE]

    def assemble(folder: Path) -> None:
        shutil.copytree(_fetched() / "node_modules", folder / "node_modules")
        (folder / "node_modules" / "hotel-bot").mkdir()
        for path in sdk:
            shutil.copyfile(path, folder / "node_modules" / "hotel-bot" / path.name)

    inputs = [path.read_bytes() for path in (*_PINS, *sdk)]
    return make_once(cache_path("javascript", inputs), assemble) / "node_modules"
