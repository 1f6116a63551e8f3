"""Chooses between the engine's two forms: its source, and a build of that source by mypyc.

A build lives inside the package, in a folder named after the source and the interpreter that it was made
for. After any edit that name is a different one, so a stale build is never found and the source runs.

The build script runs this file outside the package, so it imports nothing from it.
"""

import os
import sys
import zlib
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES

COMPILED_MODULES = (
    "answers",
    "board",
    "codes",
    "luck",
    "machine",
    "masks",
    "playouts",
    "policies",
    "position",
    "snapshots",
    "state",
)


def build_folder(package: str) -> str:
    """Where a build of the package's present source belongs."""
    # Not pathlib or hashlib: importing either takes many times as long as this whole check.
    checksum = zlib.crc32(EXTENSION_SUFFIXES[0].encode())
    for entry in sorted(os.scandir(package), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            with open(entry, "rb") as source:  # noqa: PTH123
                checksum = zlib.crc32(source.read(), checksum)
    return os.path.join(package, "_compiled", f"{checksum:08x}")  # noqa: PTH118


def _use_build() -> str | None:
    """Put the build ahead of the source on the package's path, or say why that cannot be done."""
    package = sys.modules["hotel_engine"]
    path = package.__path__
    folder = build_folder(path[0])
    if not os.path.isdir(folder):  # noqa: PTH112
        return "there is no build of this source. In a checkout, run: python hatch_build.py"
    # A new list: the old one is also the spec's, by which others find the package's folder.
    package.__path__ = [folder, *path]
    try:
        import_module("librt.vecs")
        import_module("hotel_engine.board")
    except (ImportError, ValueError) as error:  # A librt of another ABI raises ValueError.
        package.__path__ = path
        for module in COMPILED_MODULES:
            sys.modules.pop(f"hotel_engine.{module}", None)
            vars(package).pop(module, None)
        return f"its build does not load ({error}). Install hotel-arena again"
    return None


def _choose(wanted: str) -> bool:
    if wanted not in ("", "source", "compiled"):
        raise ImportError(f"HOTEL_ENGINE is {wanted!r}. Set it to source or compiled, or leave it unset.")
    if wanted == "source":
        return False
    obstacle = _use_build()
    if obstacle and wanted == "compiled":
        raise ImportError(f"HOTEL_ENGINE asks for the compiled engine, but {obstacle}")
    return obstacle is None


COMPILED: bool = __package__ == "hotel_engine" and _choose(os.environ.get("HOTEL_ENGINE", ""))
"""Whether this process runs the compiled engine."""
