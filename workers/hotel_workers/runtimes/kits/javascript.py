"""JavaScript bots get the module `hotel-bot`, and the gRPC libraries that node/package-lock.json pins."""

import shutil
from pathlib import Path

from hotel_proto import PROTO_FILE
from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.base import Kit, KitSetup, run_tool

_SDK_FOLDER = Path(__file__).parent / "node"
_NPM_FILES = (_SDK_FOLDER / "package.json", _SDK_FOLDER / "package-lock.json")


class JavaScriptKit(Kit):
    install_hint = "Install Node.js 18.19 or later with npm, then run: hotel runtime install javascript"

    def describe_missing(self) -> str:
        return "" if _npm_path().is_dir() else "It lacks gRPC for Node. Run: hotel runtime install javascript"

    def install(self) -> None:
        create_once(_npm_path(), _run_npm)
        _ensure_modules()

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        if sandboxed:
            # Node looks in each folder above /bot, for `require` and `import` alike.
            return KitSetup(mounts=(Mount(_ensure_modules(), "/node_modules"),))
        hook = (_ensure_modules() / "hotel-bot" / "register.mjs").as_uri()
        return KitSetup({"NODE_PATH": str(_ensure_modules()), "NODE_OPTIONS": f"--import={hook}"})


def _npm_path() -> Path:
    return cache_path("npm", [path.read_bytes() for path in _NPM_FILES])


def _run_npm(folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise LaunchError(f"This machine lacks npm. {JavaScriptKit.install_hint}")
    for path in _NPM_FILES:
        shutil.copyfile(path, folder / path.name)
    run_tool([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-bin-links"], folder)


def _ensure_modules() -> Path:
    """Combine the SDK with npm's download, which is cached separately so that a new SDK needs no network."""
    sdk = [*sorted((_SDK_FOLDER / "hotel-bot").iterdir()), PROTO_FILE]

    def assemble(folder: Path) -> None:
        shutil.copytree(_npm_path() / "node_modules", folder / "node_modules")
        (folder / "node_modules" / "hotel-bot").mkdir()
        for path in sdk:
            shutil.copyfile(path, folder / "node_modules" / "hotel-bot" / path.name)

    inputs = [path.read_bytes() for path in (*_NPM_FILES, *sdk)]
    return create_once(cache_path("javascript", inputs), assemble) / "node_modules"
