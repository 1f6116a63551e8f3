"""Python bots get the worker's own interpreter, with only the SDK and the libraries on offer."""

import compileall
import importlib.util
import os
import re
import site
import stat
import sys
from functools import cache
from pathlib import Path
from typing import Final

from hotel_bot import launch
from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.base import Kit, KitSetup, make_host_mounts
from hotel_workers.runtimes.library_sets import LibrarySet, get_active

_MOUNT_POINT: Final = "/opt/hotel/python"
_EXTRAS_MOUNT_POINT: Final = "/opt/hotel/libraries"
_EXTRAS_ENV: Final = {
    # The clock counts the CPU time of all threads, and the idle threads of these pools spin.
    "MKL_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "ORT_INTER_OP_NUM_THREADS": "1",
    "ORT_INTRA_OP_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    # A sandbox has no network, and without cgroups it has no processes either.
    "ORT_DISABLE_TELEMETRY": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
}
_DEPENDENCIES = ("google.protobuf", "grpc", "mypy_extensions", "numpy", "typing_extensions")
_MODULES = ("hotel_bot", "hotel_engine", "hotel_evaluator", "hotel_proto", *_DEPENDENCIES)
# These are protobuf's C parser, and the runtime library of an engine that mypyc compiled.
_OPTIONAL_MODULES = ("google._upb", "librt")
_SHARED_LIBRARIES = {"numpy": "numpy.libs", "grpc": "grpcio.libs", "hotel_engine": "*__mypyc*.so"}
_NEVER_IMPORTED = re.compile(r"numpy[/\\].*\btests[/\\]")


def is_built_in(name: str) -> bool:
    """Whether this top-level module is in every sandbox, as a part of Python or of the SDK."""
    return name in sys.stdlib_module_names or any(name == known.partition(".")[0] for known in _MODULES)


def is_importable(name: str) -> bool:
    """Whether a bot in a sandbox can import this top-level module."""
    if is_built_in(name):
        return True
    extras = get_active()
    modules = [module for library in (extras.libraries if extras else ()) for module in library.modules]
    return any(name == module.partition(".")[0] for module in modules)


def is_reserved(module: str) -> bool:
    """Whether an extra library with this module would replace a part of Python or of the SDK."""
    provided = (*_MODULES, *_OPTIONAL_MODULES, "sitecustomize", "usercustomize")
    return module.partition(".")[0] in sys.stdlib_module_names or any(
        f"{known}.".startswith(f"{module}.") or module.startswith(f"{known}.") for known in provided
    )


def get_interpreter(*, sandboxed: bool) -> str:
    """A sandbox has no virtual environment, so it gets the Python that the environment was made from."""
    if not sandboxed:
        return sys.executable
    executable = Path(sys.executable).resolve()
    if sys.prefix == sys.base_prefix or not executable.is_relative_to(Path(sys.prefix).resolve()):
        return str(executable)
    # The environment was made with --copies, so its Python is not a link to the original.
    return str(Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}").resolve())


def get_launch_script(*, sandboxed: bool) -> str:
    return f"{_MOUNT_POINT}/hotel_bot/launch.py" if sandboxed else launch.__file__


class PythonKit(Kit):
    def warm_up(self) -> None:
        # A sandbox cannot write bytecode, so it would compile the SDK again for each bot.
        for path in _find_libraries().values():
            if not os.access(path, os.W_OK):
                continue
            if path.is_dir():
                compileall.compile_dir(path, rx=_NEVER_IMPORTED, quiet=2)
            else:
                compileall.compile_file(path, quiet=2)

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        return make_sandbox_setup(get_active()) if sandboxed else KitSetup()


def make_sandbox_setup(extras: LibrarySet | None) -> KitSetup:
    if extras is None:
        return KitSetup({"PYTHONPATH": _MOUNT_POINT}, _get_mounts())
    env = {"PYTHONPATH": f"{_MOUNT_POINT}:{_EXTRAS_MOUNT_POINT}", **_EXTRAS_ENV}
    return KitSetup(env, (*_get_mounts(), Mount(extras.packages, _EXTRAS_MOUNT_POINT)))


@cache
def _get_mounts() -> tuple[Mount, ...]:
    prefix = Path(sys.base_prefix).resolve()
    # The whole prefix is not mounted, because it can hold other things too, as ~/.local does.
    python = make_host_mounts(
        Path(get_interpreter(sandboxed=True)), *sorted({prefix / "lib", prefix / sys.platlibdir})
    )
    site_packages = {Path(folder).resolve() for folder in site.getsitepackages([str(prefix)])}
    masks = [Mount(None, str(folder)) for folder in sorted(site_packages) if folder.is_dir()]
    libraries = [Mount(path, f"{_MOUNT_POINT}/{name}") for name, path in _find_libraries().items()]
    return (*python, *masks, *libraries)


def _find_libraries() -> dict[str, Path]:
    """Map names on PYTHONPATH to their sources. Mounting them singly keeps an editable checkout out."""
    found: dict[str, Path] = {}
    for module in (*_MODULES, *_OPTIONAL_MODULES):
        spec = importlib.util.find_spec(module)
        if spec is None:
            if module in _MODULES:
                raise LaunchError(
                    f"Python bots need {module}, which is not installed. Reinstall hotel-arena."
                )
        elif spec.submodule_search_locations:
            found[module.replace(".", "/")] = Path(next(iter(spec.submodule_search_locations)))
        elif spec.origin:
            found[Path(spec.origin).name] = Path(spec.origin)
            bytecode = Path(spec.cached or "")
            if bytecode.is_file() and bytecode.stat().st_mode & stat.S_IROTH:
                found[f"__pycache__/{bytecode.name}"] = bytecode
    for module, pattern in _SHARED_LIBRARIES.items():
        found |= {path.name: path for path in sorted(found[module].parent.glob(pattern))}
    return {name: path.resolve() for name, path in found.items()}
