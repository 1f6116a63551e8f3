"""Python bots get the worker's own interpreter, with only the packages that a bot needs."""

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

_MOUNT_POINT: Final = "/opt/hotel/python"
_DEPENDENCIES = ("google.protobuf", "grpc", "mypy_extensions", "numpy", "typing_extensions")
_MODULES = ("hotel_bot", "hotel_engine", "hotel_evaluator", "hotel_proto", *_DEPENDENCIES)
# These are protobuf's C parser, and the runtime library of an engine that mypyc compiled.
_OPTIONAL_MODULES = ("google._upb", "librt")
_SHARED_LIBRARIES = {"numpy": "numpy.libs", "grpc": "grpcio.libs", "hotel_engine": "*__mypyc*.so"}
_NEVER_IMPORTED = re.compile(r"numpy[/\\].*\btests[/\\]")


def is_importable(name: str) -> bool:
    """Whether a bot in a sandbox can import this top-level module."""
    return name in sys.stdlib_module_names or any(name == known.partition(".")[0] for known in _MODULES)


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
        return KitSetup({"PYTHONPATH": _MOUNT_POINT}, _get_mounts()) if sandboxed else KitSetup()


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
