"""The C++ kit is compiled once for all the bots that have not changed it."""

import re
import shutil
import sys
from pathlib import Path
from typing import Final

from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import SYSTEM_PATH, Mount
from hotel_workers.runtimes.kits.base import KIT_SOURCES, Kit, KitSetup, Project, is_copy_of, run_tool
from hotel_workers.runtimes.kits.toolchains import ask

_HEADER: Final = KIT_SOURCES / "hotel_lines.h"
_MOUNT_POINT: Final = "/opt/hotel/cpp-kit"
_OPTIONS: Final = ("-std=c++20", "-O2", "-pthread", "-DHOTEL_INLINE=", "-w", "-c", "-o", "kit.o", "-xc++")
# Another version of the kit, or whatever could change its types, such as `#define int long long`.
_AFFECTS_KIT: Final = re.compile(rb"namespace hotel\b|_GLIBCXX_|#[ \t]*(define[ \t]+[a-z]|pragma[ \t]+pack)")


class CppLinesKit(Kit):
    def install(self) -> None:
        if sys.platform == "linux":
            _ensure_object()

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        return KitSetup(mounts=(Mount(_ensure_object(), _MOUNT_POINT),)) if sandboxed else KitSetup()

    def get_link_options(self, project: Project) -> list[str]:
        if not project.sandboxed:
            return []
        found = [data for data in map(project.read, project.paths) if _AFFECTS_KIT.search(data)]
        is_unchanged = found and all(is_copy_of(_HEADER, data) for data in found)
        return ["-DHOTEL_KIT_LINKED", f"{_MOUNT_POINT}/kit.o"] if is_unchanged else []


def _ensure_object() -> Path:
    # It must be the compiler that a sandbox finds.
    compiler = shutil.which("g++", path=SYSTEM_PATH) or "g++"
    inputs = [_HEADER.read_bytes(), *(text.encode() for text in (ask(compiler, "--version"), *_OPTIONS))]
    argv, env = [compiler, *_OPTIONS, str(_HEADER)], {"PATH": SYSTEM_PATH}
    return create_once(cache_path("cpp-kit", inputs), lambda folder: run_tool(argv, folder, env=env))
