"""TypeScript is compiled by the version that package-lock.json pins, or else by the machine's own tsc."""

import json
import re
import shutil
from pathlib import Path
from typing import Final

from hotel_workers.cache import create_once
from hotel_workers.launching import SYSTEM_PATH, Mount
from hotel_workers.runtimes.kits.base import BuildPlan, Kit, KitSetup, Project, as_argument, make_host_mounts
from hotel_workers.runtimes.kits.npm import download_packages, get_download_path

_FOLDER: Final = Path(__file__).parent / "tsc"
_SCRIPT: Final = _FOLDER / "transpile.js"
_MOUNT_POINT: Final = "/opt/hotel/typescript"


class TypeScriptKit(Kit):
    def describe_missing(self) -> str:
        return "" if _find_compiler() else "It lacks the compiler. Run: hotel runtime install typescript"

    def get_version(self) -> str:
        compiler = _find_compiler()
        return json.loads((compiler / "package.json").read_bytes())["version"] if compiler else ""

    def install(self) -> None:
        if shutil.which("npm") or not _find_compiler():
            create_once(get_download_path(_FOLDER), lambda folder: download_packages(_FOLDER, folder))

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        compiler = _find_compiler()
        if not sandboxed or compiler is None:
            return KitSetup({"HOTEL_TYPESCRIPT": str(compiler)})
        node = Path(shutil.which("node") or "node").resolve()
        env = {"HOTEL_TYPESCRIPT": _MOUNT_POINT, "PATH": f"{node.parent}:{SYSTEM_PATH}"}
        mounts = Mount(compiler, _MOUNT_POINT), Mount(_SCRIPT, f"/opt/hotel/{_SCRIPT.name}")
        return KitSetup(env, make_host_mounts(node) + mounts)

    def compiles(self, entry: str) -> bool:
        return True

    def plan_build(self, project: Project) -> BuildPlan:
        script = f"/opt/hotel/{_SCRIPT.name}" if project.sandboxed else str(_SCRIPT)
        output = re.sub(r"ts$", "js", project.entry)
        return BuildPlan((["node", script, as_argument(project.entry)],), output)


def _find_compiler() -> Path | None:
    """Return the folder of the package `typescript`."""
    folders = [get_download_path(_FOLDER) / "node_modules" / "typescript"]
    if tsc := shutil.which("tsc"):
        # On Windows, npm puts a script beside the packages, and not a link into one.
        folders += [Path(tsc).resolve().parent.parent, Path(tsc).parent / "node_modules" / "typescript"]
    return next((folder for folder in folders if (folder / "lib" / "typescript.js").is_file()), None)
