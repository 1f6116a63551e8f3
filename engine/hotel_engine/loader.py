"""Loads the engine's mypyc build if there is an up-to-date one, and otherwise its source.

A build lives inside the package, in a folder named after a checksum of the source and the interpreter.
Any edit changes the checksum, so a stale build is never found and the source runs instead.

The build script runs this file outside the package, so it imports nothing from it.
"""

import os
import sys
import zlib
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES

COMPILED_MODULES = (
    *("action_codes", "bitmasks", "board", "codes", "machine", "playouts"),
    *("policies", "position", "rng", "rows", "snapshots", "state"),
)


def get_build_folder(package: str) -> str:
    """Return the folder for a build of the package's current source."""
    # This avoids pathlib and hashlib, because importing either is much slower than the whole check.
    checksum = zlib.crc32(EXTENSION_SUFFIXES[0].encode())
    for entry in sorted(os.scandir(package), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            with open(entry, "rb") as source:  # noqa: PTH123
                checksum = zlib.crc32(source.read(), checksum)
    return os.path.join(package, "_compiled", f"{checksum:08x}")  # noqa: PTH118


def _activate_build() -> str | None:
    """Put the build ahead of the source on the package's path, or return the reason why that failed."""
    package = sys.modules["hotel_engine"]
    path = package.__path__
    folder = get_build_folder(path[0])
    if not os.path.isdir(folder):  # noqa: PTH112
        return "there is no build of this source. In a checkout, run: python hatch_build.py"
    # The old list must not change: it is shared with the module spec, where the sandbox finds the package.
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


def _load(mode: str) -> bool:
    if mode not in ("", "source", "compiled"):
        raise ImportError(f"HOTEL_ENGINE is {mode!r}. Set it to source or compiled, or leave it unset.")
    if mode == "source":
        return False
    problem = _activate_build()
    if problem and mode == "compiled":
        raise ImportError(f"HOTEL_ENGINE asks for the compiled engine, but {problem}")
    return problem is None


COMPILED: bool = __package__ == "hotel_engine" and _load(os.environ.get("HOTEL_ENGINE", ""))
"""Whether this process runs the compiled engine."""
