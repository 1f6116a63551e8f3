"""JavaScript bots get the module `hotel-bot`, and the gRPC libraries that node/package-lock.json pins."""

import shutil
from pathlib import Path

from hotel_proto import PROTO_FILE
from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import Mount
from hotel_workers.runtimes.kits.base import Kit, KitSetup
from hotel_workers.runtimes.kits.npm import NPM_FILES, download_packages, get_download_path

_SDK_FOLDER = Path(__file__).parent / "node"
_NPM_FILES = tuple(_SDK_FOLDER / name for name in NPM_FILES)


class JavaScriptKit(Kit):
    install_hint = "Install Node.js 18.19 or later with npm, then run: hotel runtime install javascript"

    def describe_missing(self) -> str:
        if get_download_path(_SDK_FOLDER).is_dir():
            return ""
        return "It lacks gRPC for Node. Run: hotel runtime install javascript"

    def install(self) -> None:
        create_once(get_download_path(_SDK_FOLDER), lambda folder: download_packages(_SDK_FOLDER, folder))
        _ensure_modules()

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        if sandboxed:
            # Node looks in each folder above /bot, for `require` and `import` alike.
            return KitSetup(mounts=(Mount(_ensure_modules(), "/node_modules"),))
        hook = (_ensure_modules() / "hotel-bot" / "register.mjs").as_uri()
        return KitSetup({"NODE_PATH": str(_ensure_modules()), "NODE_OPTIONS": f"--import={hook}"})


def _ensure_modules() -> Path:
    """Combine the SDK with npm's download, which is cached separately so that a new SDK needs no network."""
    sdk = [*sorted((_SDK_FOLDER / "hotel-bot").iterdir()), PROTO_FILE]

    def assemble(folder: Path) -> None:
        shutil.copytree(get_download_path(_SDK_FOLDER) / "node_modules", folder / "node_modules")
        (folder / "node_modules" / "hotel-bot").mkdir()
        for path in sdk:
            shutil.copyfile(path, folder / "node_modules" / "hotel-bot" / path.name)

    inputs = [path.read_bytes() for path in (*_NPM_FILES, *sdk)]
    return create_once(cache_path("javascript", inputs), assemble) / "node_modules"
