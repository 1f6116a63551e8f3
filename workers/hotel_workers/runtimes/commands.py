"""The commands that build and run a bot, inside a sandbox or out of one."""

import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hotel_contracts.runtimes import Runtime
from hotel_workers.launching import Command, Mount
from hotel_workers.runtimes.kits import kit_of
from hotel_workers.runtimes.kits.kit import Supplies, outside_system
from hotel_workers.runtimes.kits.python import interpreter
from hotel_workers.runtimes.machine import require

if TYPE_CHECKING:
    from hotel_contracts.packages import Manifest

_TEST = re.compile(r"(^|/)(tests?/|test_)|(^|[._/])tests?\.\w+$")


def run_command(manifest: "Manifest", folder: Path, *, sandboxed: bool) -> Command:
    """How to start the program unpacked in `folder`. Raises `LaunchError` if its runtime is missing."""
    runtime = require(manifest.language)
    values = {"entry": _as_argument(manifest.entry), "python": interpreter(sandboxed=sandboxed)}
    argv = [_filled(word, values) for word in runtime.run]
    mounts: tuple[Mount, ...] = ()
    if "{" not in runtime.run[0]:
        argv[0] = shutil.which(argv[0]) or argv[0]
        if sandboxed:
            # A sandbox has no /etc/alternatives, nor the home of a version manager.
            argv[0] = str(Path(argv[0]).resolve())
            mounts = outside_system(Path(argv[0]))
    supplies = kit_of(runtime).for_running(sandboxed=sandboxed)
    return _command(argv, folder, runtime, Supplies(supplies.env, mounts + supplies.mounts))


def build_command(manifest: "Manifest", folder: Path, *, sandboxed: bool) -> Command:
    """How to build the source in `folder`: `sh -c` and a line, which writes to its working directory."""
    runtime = require(manifest.language)
    values = {
        "entry": shlex.quote(_as_argument(manifest.entry)),
        "sources": shlex.join(map(_as_argument, _sources(runtime, manifest.entry, folder))),
        "python": shlex.quote(interpreter(sandboxed=sandboxed)),
    }
    line = manifest.build or _filled(runtime.build, values)
    return _command(["sh", "-c", line], folder, runtime, kit_of(runtime).for_building(sandboxed=sandboxed))


def environment_for(runtime: Runtime) -> dict[str, str]:
    """The variables with which an author's own tools find the runtime's SDK, outside a sandbox."""
    return {**runtime.env, **kit_of(require(runtime.name)).for_building(sandboxed=False).env}


def _command(argv: list[str], folder: Path, runtime: Runtime, supplies: Supplies) -> Command:
    declared = tuple(Mount(Path(path), path) for path in runtime.folders)
    return Command(tuple(argv), folder, {**runtime.env, **supplies.env}, declared + supplies.mounts)


def _sources(runtime: Runtime, entry: str, folder: Path) -> list[str]:
    """The entry, then every other source file but tests and programs of their own."""
    helpers = [
        name
        for path in folder.rglob("*")
        if path.suffix.lower() in runtime.suffixes and path.is_file()
        if (name := path.relative_to(folder).as_posix()) != entry
        if not _TEST.search(name.lower()) and not runtime.starts_a_bot(path.read_bytes())
    ]
    return [entry, *sorted(helpers)]


def _as_argument(path: str) -> str:
    """A file's name must not pass for an option."""
    return path if path[0].isalnum() else f"./{path}"


def _filled(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
