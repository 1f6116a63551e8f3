"""Which runtimes this machine can run, and getting them ready."""

import shutil
import sys
from pathlib import Path

from hotel_contracts.runtimes import Runtime, known_runtimes
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.kits import kit_of


def available_runtimes() -> dict[str, Runtime]:
    """The runtimes that this machine can build and run, by name."""
    return {name: runtime for name, runtime in known_runtimes().items() if not lack_of(runtime)}


def lack_of(runtime: Runtime) -> str:
    """What this machine lacks for the runtime and how to get it, or nothing if it is available."""
    return _lack_of_programs(runtime) or kit_of(runtime).lack()


def require(language: str) -> Runtime:
    """The runtime of this name. Raises `LaunchError` unless it is available."""
    runtime = known_runtimes().get(language)
    if runtime is None:
        raise LaunchError(f"This machine has no runtime {language!r}. Declare it in HOTEL_RUNTIMES.")
    if lack := lack_of(runtime):
        raise LaunchError(f"This machine cannot run {runtime.title} bots. {lack}")
    return runtime


def install(runtime: Runtime) -> None:
    """Fetch or compile what the runtime's bots need. Its programs are for the operator to install."""
    if lack := _lack_of_programs(runtime):
        raise LaunchError(f"{runtime.title} cannot be set up yet. {lack}")
    kit_of(runtime).install()


def warm_up() -> None:
    """Do ahead, where files can be written, what would slow the start of every bot."""
    for runtime in available_runtimes().values():
        kit_of(runtime).warm_up()


def _lack_of_programs(runtime: Runtime) -> str:
    if runtime.has_magic(b"\x7fELF") and sys.platform != "linux":
        return "It needs Linux."
    # The bot's own file and the worker's own Python are always there.
    runner = () if "{" in runtime.run[0] else runtime.run[:1]
    missing = [program for program in (*runner, *runtime.needs) if not shutil.which(program)]
    missing += [folder for folder in runtime.folders if not Path(folder).exists()]
    return f"It lacks {', '.join(missing)}. {kit_of(runtime).advice}".strip() if missing else ""
