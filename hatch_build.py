"""Compiles the engine with mypyc: a hatchling hook for installs, and a command for a checkout.

    python hatch_build.py [PACKAGE]    build engine/hotel_engine, or a copy of it, unless it is up to date

Without a working C compiler the engine is left as source, which plays the same games more slowly.
HOTEL_ENGINE=compiled makes that an error, and HOTEL_ENGINE=source builds nothing.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path(__file__).parent / "engine" / "hotel_engine"

# The group's name puts the shared library inside the package, which is all that a sandbox mounts.
_SETUP = """
import sys

from mypyc.build import mypycify
from setuptools import Extension, setup

# Without a compiler this fails at once, and saves the time that mypyc takes to write its C.
with open("probe.c", "w") as probe:
    probe.write("#include <Python.h>\\nPyMODINIT_FUNC PyInit_probe(void) {{ return NULL; }}\\n")
setup(packages=[], ext_modules=[Extension("probe", ["probe.c"])])

extensions = mypycify({sources!r}, group_name="hotel_engine.native", debug_level="0")
if sys.platform != "win32":
    for extension in extensions:
        # The compiler does not inline a function that a shared library exports.
        extension.extra_compile_args = [*extension.extra_compile_args, "-fvisibility=hidden"]
setup(packages=[], ext_modules=extensions)
"""


def build(package: Path) -> Path | None:
    """Return the folder of an up-to-date build, compiling if necessary, or None if the source should run."""
    mode = os.environ.get("HOTEL_ENGINE")
    if mode == "source":
        return None
    with tempfile.TemporaryDirectory(prefix="hotel-engine-") as scratch:
        # The checksum and the build both come from a copy, so an edit during the build cannot mismatch them.
        copy = _copy_source(package, Path(scratch))
        loader = runpy.run_path(str(copy / "loader.py"))
        folder = package / Path(loader["get_build_folder"](str(copy))).relative_to(copy)
        if folder.is_dir():
            return folder
        print("Compiling the engine, which takes up to a minute.", file=sys.stderr)
        try:
            _install(_compile(copy, loader["COMPILED_MODULES"]), folder)
        except subprocess.CalledProcessError as error:
            print("\n".join(error.output.splitlines()[-20:]), file=sys.stderr)
            advice = "Compiling the engine failed as shown above. It needs a C compiler and Python's headers."
            if mode == "compiled":
                raise SystemExit(advice) from None
            print(advice, "The engine will run uncompiled, and slower.", file=sys.stderr)
            return None
    return folder


def _copy_source(package: Path, scratch: Path) -> Path:
    return shutil.copytree(package, scratch / "hotel_engine", ignore=shutil.ignore_patterns("_compiled"))


def _compile(copy: Path, modules: tuple[str, ...]) -> list[Path]:
    root = copy.parent
    sources = [f"hotel_engine/{module}.py" for module in modules]
    (root / "setup.py").write_text(_SETUP.format(sources=sources), encoding="utf-8")
    subprocess.run(
        [sys.executable, "setup.py", "--quiet", "build_ext", "--build-lib", "out"],
        cwd=root,
        check=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return list((root / "out" / "hotel_engine").glob(f"*{EXTENSION_SUFFIXES[0]}"))


def _install(libraries: list[Path], folder: Path) -> None:
    """Delete stale builds, and install this one with an atomic rename so that no process sees half of it."""
    builds = folder.parent
    shutil.rmtree(builds, ignore_errors=True)
    staging = builds / f"partial-{os.getpid()}"
    staging.mkdir(parents=True)
    (builds / ".gitignore").write_text("*\n", encoding="utf-8")
    for library in libraries:
        shutil.copy(library, staging)
    staging.rename(folder)


class CompileEngine(BuildHookInterface):  # type: ignore[type-arg]
    _scratch: Path | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            build(PACKAGE)
            return
        if tag := self.config.get("tag"):  # An arena is packing an engine that is compiled already.
            build_data.update(pure_python=False, tag=tag)
            return
        # The author's kit has no folder engine/.
        package = Path(self.root, self.config.get("engine", PACKAGE))
        # A wheel is built from a copy, which leaves the checkout as it was.
        self._scratch = Path(tempfile.mkdtemp(prefix="hotel-wheel-"))
        if folder := build(_copy_source(package, self._scratch)):
            build_data["force_include"][str(folder)] = folder.relative_to(self._scratch).as_posix()
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            shutil.rmtree(self._scratch)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else PACKAGE)
