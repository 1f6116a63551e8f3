"""A kit provides the SDK, the libraries or the toolchain for the bots of one language."""

import codecs
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from hotel_workers.launching import LaunchError, Mount

KIT_SOURCES = Path(__file__).parent / "sources"
"""The kits that `hotel new` copies into a project, and that a worker also compiles ahead."""
_TOOL_SECONDS = 900
_SYSTEM_FOLDER = re.compile(r"/usr(/local)?/(s?bin|lib(x?32|64|exec)?|include|share)(/|$)")


@dataclass(frozen=True)
class KitSetup:
    """The variables and mounts that a command needs in order to use a kit."""

    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    program: str = ""
    """The path of the program that starts a bot, if it is not the one on the host's path."""


@dataclass(frozen=True)
class Project:
    """A fresh copy of a bot's files, which its build will start from."""

    folder: Path
    entry: str
    sandboxed: bool

    @cached_property
    def paths(self) -> list[str]:
        files = filter(Path.is_file, self.folder.rglob("*"))
        return sorted(path.relative_to(self.folder).as_posix() for path in files)

    @property
    def executable_suffix(self) -> str:
        return ".exe" if sys.platform == "win32" else ""

    @property
    def program(self) -> str:
        """A name for the compiled program that none of the project's folders has."""
        return "bot" + (self.executable_suffix or ".bin" * (self.folder / "bot").is_dir())

    def read(self, path: str) -> bytes:
        return (self.folder / path).read_bytes()

    def find_above_entry(self, name: str) -> PurePosixPath | None:
        """Return the nearest file of this name, in the entry's folder or one above it."""
        paths = (folder / name for folder in PurePosixPath(self.entry).parents)
        return next((path for path in paths if (self.folder / path).is_file()), None)


@dataclass(frozen=True)
class BuildPlan:
    steps: Sequence[Sequence[str]]
    """Commands to run in turn. `cd` and `mv` work on every system."""
    entry: str
    """The file that they make."""
    env: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    """Lines to start the build's log with."""


class Kit:
    """The base class. It is also the kit of a runtime that has no libraries."""

    install_hint = ""
    """How to install the language's programs."""

    def describe_missing(self) -> str:
        """Say what is missing and how to get it. Empty if the kit is ready."""
        return ""

    def get_version(self) -> str:
        """Return the version of its compiler, if authors need to know it."""
        return ""

    def install(self) -> None:
        """Fetch or compile the kit. No other method may use the network."""

    def warm_up(self) -> None:
        """Prepare whatever makes its bots start faster."""

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        return KitSetup()

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        return self.get_run_setup(sandboxed=sandboxed)

    def compiles(self, entry: str) -> bool:
        """Whether it has a build of its own for a bot with this entry, which `plan_build` then returns."""
        return False

    def plan_build(self, project: Project) -> BuildPlan:
        raise NotImplementedError

    def get_link_options(self, project: Project) -> list[str]:
        """Return the words for {kit} in the runtime's declared build."""
        return []


def is_copy_of(source: Path, data: bytes) -> bool:
    """Whether it is this file, however an editor or Git has saved it."""
    return data.removeprefix(codecs.BOM_UTF8).splitlines() == source.read_bytes().splitlines()


def join_steps(steps: Sequence[Sequence[str]]) -> str:
    return " && ".join(map(shlex.join, steps))


def as_argument(path: str) -> str:
    """Make sure that a file name cannot be mistaken for an option."""
    return path if path[0].isalnum() else f"./{path}"


def is_in_every_sandbox(path: Path) -> bool:
    return bool(_SYSTEM_FOLDER.match(path.as_posix()))


def make_host_mounts(*paths: Path) -> tuple[Mount, ...]:
    """Return a mount for each path, at the same path inside, unless every sandbox has it already."""
    return tuple(Mount(path, str(path)) for path in paths if not is_in_every_sandbox(path))


def run_tool(
    argv: Sequence[str],
    folder: Path | None = None,
    *,
    env: Mapping[str, str] | None = None,
    with_errors: bool = False,
) -> str:
    """Run a program of the host, and return its output. It has no sandbox, so never give it a bot's files."""
    try:
        result = subprocess.run(
            argv,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TOOL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LaunchError(f"Cannot run {argv[0]}: {error}") from None
    if result.returncode:
        raise LaunchError(f"{' '.join(argv)} failed:\n{result.stderr[-2000:].strip()}")
    return result.stdout + (result.stderr if with_errors else "")
