"""Python bots get the worker's own interpreter, with only the packages that a bot needs."""

import compileall
import importlib.util
import os
import re
import site
import stat
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import Final

from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.kit import Kit, Supplies, outside_system

_LIBRARIES: Final = "/opt/hotel/python"
_MODULES = (
    "google.protobuf",
    "grpc",
    "hotel_bot",
    "hotel_engine",
    "hotel_proto",
    "mypy_extensions",
    "numpy",
    "typing_extensions",
)
# Protobuf's parser in C, and what an engine compiled by mypyc runs on.
_OPTIONAL_MODULES = ("google._upb", "librt")
_NEVER_IMPORTED = re.compile(r"numpy[/\\].*\btests[/\\]")


def has_module(name: str) -> bool:
    """Whether a bot in a sandbox can import this top-level module."""
    return name in sys.stdlib_module_names or any(name == known.partition(".")[0] for known in _MODULES)


def interpreter(*, sandboxed: bool) -> str:
    """In a sandbox, the Python that the virtual environment was made from."""
    if not sandboxed:
        return sys.executable
    executable = Path(sys.executable).resolve()
    if sys.prefix == sys.base_prefix or not executable.is_relative_to(Path(sys.prefix).resolve()):
        return str(executable)
    # The environment was made with --copies, so its Python is not a link to the original.
    return str(Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}").resolve())


class PythonKit(Kit):
    def warm_up(self) -> None:
        # A sandbox cannot write bytecode, so it would compile the SDK afresh for each bot.
        for path in _libraries().values():
            if not os.access(path, os.W_OK):
                continue
            if path.is_dir():
                compileall.compile_dir(path, rx=_NEVER_IMPORTED, quiet=2)
            else:
                compileall.compile_file(path, quiet=2)

    def for_running(self, *, sandboxed: bool) -> Supplies:
        return Supplies({"PYTHONPATH": _LIBRARIES}, _get_mounts()) if sandboxed else Supplies()


@cache
def _get_mounts() -> tuple[Mount, ...]:
    prefix = Path(sys.base_prefix).resolve()
    # The whole prefix is not mounted, because it can hold other things too, as ~/.local does.
    python = outside_system(
        Path(interpreter(sandboxed=True)), *sorted({prefix / "lib", prefix / sys.platlibdir})
    )
    site_packages = {Path(folder).resolve() for folder in site.getsitepackages([str(prefix)])}
    masks = [Mount(None, str(folder)) for folder in sorted(site_packages) if folder.is_dir()]
    return (*python, *masks, *(Mount(path, f"{_LIBRARIES}/{name}") for name, path in _libraries().items()))


def _libraries() -> dict[str, Path]:
    """Each file and folder by its place on PYTHONPATH. One by one, to leave out an editable checkout."""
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
            if spec.cached and _anyone_can_read(Path(spec.cached)):
                found[f"__pycache__/{Path(spec.cached).name}"] = Path(spec.cached)
    for module, pattern in (
        ("numpy", "numpy.libs"),
        ("grpc", "grpcio.libs"),
        ("hotel_engine", "*__mypyc*.so"),
    ):
        found |= {path.name: path for path in sorted(found[module].parent.glob(pattern))}
    return {name: path.resolve() for name, path in found.items()}


def _anyone_can_read(bytecode: Path) -> bool:
    return bytecode.is_file() and bool(bytecode.stat().st_mode & stat.S_IROTH)
