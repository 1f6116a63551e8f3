"""A Go bot is built offline, as a module if it has a go.mod."""

import os
import re
import sys
from pathlib import Path, PurePosixPath
from typing import Final

from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import Mount
from hotel_workers.runtimes.kits.base import BuildPlan, Kit, KitSetup, Project, run_tool
from hotel_workers.runtimes.kits.toolchains import ask, describe_broken, expose

_ENV: Final = {
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "CGO_ENABLED": "0",
    "GOFLAGS": "-buildvcs=false",
    "GOMAXPROCS": "2",
}
_MIN_VERSION: Final = (1, 19)
_FIRST_WITHOUT_COMPILED_LIBRARY: Final = (1, 20)
_USUAL_PACKAGES: Final = (
    *("bufio", "container/heap", "container/list", "context", "embed", "encoding/binary", "encoding/json"),
    *("flag", "fmt", "log", "math/rand/...", "regexp", "sort"),
)
_CACHE_MOUNT: Final = "/opt/hotel/go-cache"
_MAIN: Final = re.compile(rb"^func main ?\(", re.MULTILINE)
_GO_LINE: Final = re.compile(rb"^go[ \t]+(\d{1,3})\.(\d{1,3})\S*", re.MULTILINE)


class GoKit(Kit):
    def describe_missing(self) -> str:
        if broken := describe_broken("go", "env", "GOROOT", "GOVERSION"):
            return broken
        return "Its Go is too old." if _get_version() < _MIN_VERSION else ""

    def get_version(self) -> str:
        return "{}.{}".format(*_get_version())

    def install(self) -> None:
        if not self.describe_missing() and _lacks_compiled_library() and sys.platform == "linux":
            _ensure_library()

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        if not sandboxed:
            return KitSetup()
        go = expose("go", _get_root(), ("bin", "pkg", "src", "lib", "go.env", "VERSION"))
        library = (Mount(_ensure_library(), _CACHE_MOUNT),) if _lacks_compiled_library() else ()
        return KitSetup({**go.env, **_ENV, "GOCACHE": "/tmp/go-cache"}, go.mounts + library)

    def compiles(self, entry: str) -> bool:
        return True

    def plan_build(self, project: Project) -> BuildPlan:
        steps, env, note = [], dict(_ENV), ""
        go = ["go", "build", "-ldflags=-s"]
        if _lacks_compiled_library():
            # Without this option, the cache would hold only for one path of the toolchain.
            go.append("-trimpath")
            if project.sandboxed:
                steps.append(["cp", "-Rs", _CACHE_MOUNT, "/tmp/go-cache"])
        if not project.sandboxed:
            # With no downloaded modules, an author's build fails for the same ones as an arena's.
            env["GOMODCACHE"] = str(cache_path("go-modules", []))
        module = project.find_above_entry("go.mod")
        top = module.parent if module else PurePosixPath()
        if module:
            note = _fit_version(project.folder / module)
        if top.name:
            steps.append(["cd", f"./{top}"])
        output = "../" * len(top.parts) + project.program
        targets = [f"./{path.relative_to(top)}" for path in _list_targets(project, is_module=bool(module))]
        steps.append([*go, "-o", output, *(target.removesuffix("/.") for target in targets)])
        return BuildPlan(steps, project.program, env, note)


def _list_targets(project: Project, *, is_module: bool) -> list[PurePosixPath]:
    """Return the entry's package, or its files if they must be told from another program's."""
    entry = PurePosixPath(project.entry)
    beside = [
        path
        for path in map(PurePosixPath, project.paths)
        if path.parent == entry.parent and path.suffix == ".go" and not path.name.endswith("_test.go")
    ]
    files = [path for path in beside if path == entry or not _MAIN.search(project.read(str(path)))]
    return [entry.parent] if is_module and files == beside else files


def _fit_version(go_mod: Path) -> str:
    """Lower the version that the build's copy of go.mod asks for, and return a note if it is lowered.

    `go mod init` writes its own version there, whatever the code needs, and an older Go refuses the file.
    """
    text = re.sub(rb"(?m)^toolchain\b.*", b"", go_mod.read_bytes())
    found, ours, note = _GO_LINE.search(text), _get_version(), ""
    if found and (wanted := (int(found[1]), int(found[2]))) >= ours:
        # From 1.21, a version without a third number is older than every release of that version.
        version = _ask_version() if ours >= (1, 21) else "{}.{}".format(*ours)
        text = text.replace(found[0], b"go " + version.encode(), 1)
        if wanted > ours:
            note = f"go.mod asks for Go {wanted[0]}.{wanted[1]}, and the bot is built with Go {version}.\n"
        if ours < (1, 22) <= wanted:
            note += "Before Go 1.22, all the rounds of a for loop share its variables.\n"
    go_mod.write_bytes(text)
    return note


def _get_root() -> Path:
    return Path(ask("go", "env", "GOROOT", "GOVERSION").splitlines()[0]).resolve()


def _ask_version() -> str:
    found = re.search(r"^(?:devel )?go(\d+\.\d+\S*)", ask("go", "env", "GOROOT", "GOVERSION"), re.MULTILINE)
    return found[1].partition("-")[0] if found else "0.0"


def _get_version() -> tuple[int, int]:
    major, minor, *_ = re.findall(r"\d+", _ask_version())
    return int(major), int(minor)


def _lacks_compiled_library() -> bool:
    return _get_version() >= _FIRST_WITHOUT_COMPILED_LIBRARY


def _ensure_library() -> Path:
    """Compile the usual parts of the standard library once, which each build would otherwise do."""

    def fill(folder: Path) -> None:
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **_ENV, "GOCACHE": str(folder)}
        run_tool([str(_get_root() / "bin" / "go"), "build", "-trimpath", *_USUAL_PACKAGES], folder, env=env)
        (folder / "trim.txt").unlink(missing_ok=True)

    inputs = (str(_get_root()), _ask_version(), *_USUAL_PACKAGES)
    return create_once(cache_path("go", [text.encode() for text in inputs]), fill)
