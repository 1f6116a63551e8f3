"""Finds out which runtimes this machine can run, and installs what they need."""

import shutil
import sys
from pathlib import Path

from hotel_contracts.runtimes import Runtime, known_runtimes
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes.kits import get_kit


def available_runtimes() -> dict[str, Runtime]:
    """Return the runtimes that this machine can build and run, by name."""
    return {name: runtime for name, runtime in known_runtimes().items() if not describe_missing(runtime)}


def describe_missing(runtime: Runtime) -> str:
    """Say what this machine lacks for the runtime and how to get it. Empty if the runtime is available."""
    if missing := _describe_missing_programs(runtime):
        return missing
    problem = get_kit(runtime).describe_missing()
    # A kit that can be installed says how.
    return f"{problem} {runtime.install_hint}".strip() if problem and "Run: " not in problem else problem


def get_version(runtime: Runtime) -> str:
    """Return the version of an available runtime's compiler, or an empty string."""
    return get_kit(runtime).get_version()


def require_runtime(language: str) -> Runtime:
    """Return the runtime of this name. Raises `LaunchError` unless it is available."""
    runtime = known_runtimes().get(language)
    if runtime is None:
        raise LaunchError(f"This machine has no runtime {language!r}. Declare it in HOTEL_RUNTIMES.")
    if missing := describe_missing(runtime):
        raise LaunchError(f"This machine cannot run {runtime.title} bots. {missing}")
    return runtime


def install(runtime: Runtime) -> None:
    """Fetch or compile what the runtime's bots need. The operator must install its programs first."""
    if missing := _describe_missing_programs(runtime):
        raise LaunchError(f"{runtime.title} cannot be set up yet. {missing}")
    get_kit(runtime).install()
    if missing := describe_missing(runtime):
        raise LaunchError(f"{runtime.title} cannot be set up yet. {missing}")


def warm_up() -> None:
    """Do once, outside the read-only sandbox, the work that would otherwise slow down every bot's start."""
    for runtime in available_runtimes().values():
        get_kit(runtime).warm_up()


def _describe_missing_programs(runtime: Runtime) -> str:
    if runtime.has_magic(b"\x7fELF") and sys.platform != "linux":
        return "It needs Linux."
    # A placeholder stands for the bot's own file or the worker's Python, which always exist.
    runner = () if "{" in runtime.run[0] else runtime.run[:1]
    missing = [program for program in (*runner, *runtime.needs) if not shutil.which(program)]
    missing += [folder for folder in runtime.folders if not Path(folder).exists()]
    hint = runtime.install_hint or get_kit(runtime).install_hint
    return f"It lacks {', '.join(missing)}. {hint}".strip() if missing else ""
