"""A Rust bot is built by Cargo, offline, or by rustc alone if its entry is no target of a Cargo package."""

import json
import re
import shutil
import sys
from pathlib import Path, PurePosixPath
from typing import Any, Final

from hotel_engine.text import parse_toml
from hotel_workers.runtimes.kits.base import BuildPlan, Kit, KitSetup, Project, as_argument
from hotel_workers.runtimes.kits.toolchains import ask, describe_broken, expose

_TARGET: Final = ".target"
_USUAL_TARGET: Final = re.compile(r"(src/bin|examples)/([^/]+)(\.rs|/main\.rs)")
_ENV: Final = {
    # With an empty home, an author's build fails for the same missing crates as an arena's.
    "CARGO_HOME": ".cargo-home",
    "CARGO_BUILD_JOBS": "2",
    "CARGO_PROFILE_RELEASE_STRIP": "debuginfo",
    "CARGO_TERM_COLOR": "never",
}


class RustKit(Kit):
    def describe_missing(self) -> str:
        if sys.platform == "linux" and not shutil.which("cc"):
            return "It lacks cc, the linker."
        return describe_broken("rustc", "--print", "sysroot")

    def get_version(self) -> str:
        return ask("rustc", "--version").split()[1]

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        if not sandboxed:
            return KitSetup()
        home = Path(ask("rustc", "--print", "sysroot")).resolve()
        return expose("rust", home, ("bin", "lib", "libexec"))

    def compiles(self, entry: str) -> bool:
        return True

    def plan_build(self, project: Project) -> BuildPlan:
        package = project.find_above_entry("Cargo.toml")
        target = package and _find_target(project, package)
        if not package or not target:
            rustc = ["rustc", "--edition=2021", "-Copt-level=3", "-Cstrip=debuginfo", "--crate-name=bot"]
            return BuildPlan(([*rustc, "-o", project.program, as_argument(project.entry)],), project.program)
        # No command can hold a zero byte. Cargo will refuse the name.
        kind, name = target[0], target[1].replace("\0", "")
        cargo = ["cargo", "build", "--release", "--offline", f"--{kind}={name}", f"--target-dir={_TARGET}"]
        cargo += [f"--manifest-path={package}"] if package.parent.name else []
        made = f"{_TARGET}/release/{'examples/' * (kind == 'example')}{name}{project.executable_suffix}"
        steps = [*cargo, *_make_vendor_options(project)], ["mv", made, project.program]
        return BuildPlan(steps, project.program, _ENV)


def _find_target(project: Project, package: PurePosixPath) -> tuple[str, str] | None:
    """Return the kind and the name of the target that the entry is."""
    entry = PurePosixPath(project.entry).relative_to(package.parent)
    try:
        manifest: Any = parse_toml(project.read(str(package)))
        name = manifest["package"]["name"]
        for kind in ("bin", "example"):
            for target in manifest.get(kind, ()):
                if PurePosixPath(target.get("path", "")) == entry:
                    return kind, str(target["name"])
        if str(entry) == "src/main.rs":
            # Cargo gives this file to a binary that has a name and no file of its own.
            unplaced = [each["name"] for each in manifest.get("bin", ()) if "path" not in each]
            own = [each for each in unplaced if not any(f"src/bin/{each}" in path for path in project.paths)]
            return "bin", str(own[0] if own else name)
    except (ValueError, LookupError, TypeError, AttributeError):
        return "bin", "bot"  # Cargo will say what is wrong with the manifest.
    usual = _USUAL_TARGET.fullmatch(str(entry))
    return ("example" if usual[1] == "examples" else "bin", usual[2]) if usual else None


def _make_vendor_options(project: Project) -> list[str]:
    """`cargo vendor` only prints the settings that use its folder, so authors often have none."""
    settings = project.find_above_entry(".cargo/config.toml") or project.find_above_entry(".cargo/config")
    # Cargo looks only in its working directory, which is the top of the bot.
    options = [f"--config={settings}"] if settings and len(settings.parts) > 2 else []
    if settings and b"replace-with" in project.read(str(settings)):
        return options
    for path in project.paths:
        if found := re.fullmatch(r"(.*vendor)/[^/]+/\.cargo-checksum\.json", path):
            return [
                *options,
                '--config=source.crates-io.replace-with="vendored"',
                f"--config=source.vendored.directory={json.dumps(found[1], ensure_ascii=False)}",
            ]
    return options
