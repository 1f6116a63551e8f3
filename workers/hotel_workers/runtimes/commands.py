"""The commands that build and run a bot, with or without a sandbox."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hotel_contracts.packages import Manifest
from hotel_contracts.runtimes import Runtime
from hotel_workers.launching import Command, Mount
from hotel_workers.runtimes.availability import require_runtime
from hotel_workers.runtimes.includes import find_includes
from hotel_workers.runtimes.kits import get_kit
from hotel_workers.runtimes.kits.base import KitSetup, Project, as_argument, join_steps, make_host_mounts
from hotel_workers.runtimes.kits.python import get_interpreter, get_launch_script
from hotel_workers.runtimes.python_layout import detect_layout

_TEST_FILE = re.compile(r"(^|/)(tests?/|test_)|(^|[._/])tests?\.\w+$")


@dataclass(frozen=True)
class Build:
    command: Command
    """An `sh -c` command, which writes to its working directory."""
    entry: str
    """The file that starts the bot afterwards."""
    note: str = ""
    """Lines to start the build's log with."""


def make_run_command(manifest: Manifest, folder: Path, *, sandboxed: bool) -> Command:
    """Return the command that starts the program in `folder`. Raises `LaunchError` without its runtime."""
    runtime = require_runtime(manifest.language)
    values = {"entry": as_argument(manifest.entry), "python": get_interpreter(sandboxed=sandboxed)}
    argv = [_fill_template(word, values) for word in runtime.run]
    if runtime.is_plain_python:
        python, entry = argv
        argv = [python, get_launch_script(sandboxed=sandboxed), entry, *detect_layout(folder, manifest.entry)]
    mounts: tuple[Mount, ...] = ()
    setup = get_kit(runtime).get_run_setup(sandboxed=sandboxed)
    if setup.program:
        argv[0] = setup.program
    elif sys.platform == "win32" and runtime.run[0] == "./{entry}":
        # Windows looks for a program from the parent's working directory.
        argv[0] = str(folder.absolute() / manifest.entry)
    elif "{" not in runtime.run[0]:
        argv[0] = shutil.which(argv[0]) or argv[0]
        if sandboxed:
            # A link may pass through folders that a sandbox lacks, such as a version manager's.
            argv[0] = str(Path(argv[0]).resolve())
            mounts = make_host_mounts(Path(argv[0]))
    return _make_command(argv, folder, runtime, KitSetup(setup.env, mounts + setup.mounts))


def format_run_command(manifest: Manifest) -> str:
    """Return the command as its author would type it, without the paths of this machine."""
    values = {"entry": as_argument(manifest.entry), "python": "python"}
    first, *rest = (_fill_template(word, values) for word in require_runtime(manifest.language).run)
    return shlex.join([Path(first).name if Path(first).is_absolute() else first, *rest])


def needs_build(manifest: Manifest) -> bool:
    runtime = require_runtime(manifest.language)
    return bool(manifest.build or runtime.build) or get_kit(runtime).compiles(manifest.entry)


def prepare_build(manifest: Manifest, folder: Path, *, sandboxed: bool) -> Build:
    """Return the build of the source in `folder`, which must be a fresh copy, because it may be changed."""
    runtime = require_runtime(manifest.language)
    kit = get_kit(runtime)
    setup = kit.get_build_setup(sandboxed=sandboxed)
    if not manifest.build and not runtime.build:
        plan = kit.plan_build(Project(folder, manifest.entry, sandboxed))
        setup = replace(setup, env={**setup.env, **plan.env})
        command = _make_command(["sh", "-c", join_steps(plan.steps)], folder, runtime, setup)
        return Build(command, plan.entry, plan.note)
    line = manifest.build or _make_default_build(runtime, manifest.entry, folder, sandboxed=sandboxed)
    is_source = manifest.entry.lower().endswith(runtime.suffixes) and (folder / manifest.entry).exists()
    entry = manifest.entry if manifest.uses_lines and not is_source else runtime.built or manifest.entry
    return Build(_make_command(["sh", "-c", line], folder, runtime, setup), entry)


def get_sdk_env(runtime: Runtime) -> dict[str, str]:
    """Return the variables that let an author's own tools find the runtime's SDK outside a sandbox."""
    return {**runtime.env, **get_kit(require_runtime(runtime.name)).get_build_setup(sandboxed=False).env}


def _make_command(argv: list[str], folder: Path, runtime: Runtime, setup: KitSetup) -> Command:
    declared = tuple(Mount(Path(path), path) for path in runtime.folders)
    return Command(tuple(argv), folder, {**runtime.env, **setup.env}, declared + setup.mounts)


def _make_default_build(runtime: Runtime, entry: str, folder: Path, *, sandboxed: bool) -> str:
    sources = _list_sources(runtime, entry, folder)
    includes = find_includes(folder, sources)
    sources = [path for path in sources if path == entry or path not in includes.files]
    values = {
        "entry": shlex.quote(as_argument(entry)),
        "sources": shlex.join(map(as_argument, sources)),
        "includes": shlex.join(includes.flags),
        "kit": shlex.join(get_kit(runtime).get_link_options(Project(folder, entry, sandboxed))),
        "python": shlex.quote(get_interpreter(sandboxed=sandboxed)),
    }
    # An empty placeholder leaves no space behind, since a line with extra spaces would need a shell.
    return _fill_template(
        runtime.build if values["kit"] else runtime.build.replace(" {kit}", ""), values
    ).strip()


def _list_sources(runtime: Runtime, entry: str, folder: Path) -> list[str]:
    """Return the entry, then every other source file that is neither a test nor a separate program."""
    helpers = [
        name
        for path in folder.rglob("*")
        if path.suffix.lower() in runtime.suffixes and path.is_file()
        if (name := path.relative_to(folder).as_posix()) != entry
        if not _TEST_FILE.search(name.lower()) and not runtime.starts_a_bot(path.read_bytes())
    ]
    return [entry, *sorted(helpers)]


def _fill_template(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
