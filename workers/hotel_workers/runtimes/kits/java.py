"""Java source is compiled by javac into a jar, whatever the project's own build tool is."""

import os
import re
import shutil
import sys
from pathlib import Path, PurePosixPath
from typing import Final
from urllib.parse import quote

from hotel_contracts.packages.java import read_java_names
from hotel_workers.cache import cache_path, create_once
from hotel_workers.launching import LaunchError, Mount
from hotel_workers.runtimes.kits.base import (
    KIT_SOURCES,
    BuildPlan,
    Kit,
    KitSetup,
    Project,
    as_argument,
    is_copy_of,
    is_in_every_sandbox,
    run_tool,
)
from hotel_workers.runtimes.kits.toolchains import ask, expose, get_sandbox_home

_MIN_VERSION: Final = 17
# Debian links these to /etc. The rest of its settings there may hold passwords, and no bot needs them.
_SETTINGS: Final = (
    *("lib/jvm.cfg", "conf/logging.properties", "conf/security/java.security"),
    *(f"conf/security/policy/unlimited/default_{name}.policy" for name in ("local", "US_export")),
)
_QUICK_START: Final = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
_JAVAC_OPTIONS: Final = (*(f"-J{flag}" for flag in _QUICK_START), "-encoding", "UTF-8", "-proc:none")
_KIT: Final = KIT_SOURCES / "Hotel.java"
_MOUNT_POINT: Final = "/opt/hotel/java-kit"
_NOT_COMPILED: Final = re.compile(r"(^|/)(tests?/|module-info\.java$)|Tests?\.java$")
_TEST_LIBRARY: Final = re.compile(rb"^import (static )?org\.(junit|testng)\.", re.MULTILINE)
# The names are hidden, so they are left out of the build's output, and no upload has them.
_CLASSES: Final = ".classes"
_JAR_MANIFEST: Final = ".manifest"


class JavaKit(Kit):
    def describe_missing(self) -> str:
        try:
            version = self.get_version()
        except LaunchError:
            return "Its java does not work."
        return f"Its Java is version {version}." if int(version.partition(".")[0]) < _MIN_VERSION else ""

    def get_version(self) -> str:
        release = _find_home() / "release"
        text = (
            release.read_text(errors="replace")
            if release.is_file()
            else ask("java", "-version", with_errors=True)
        )
        found = re.search(r'(?:JAVA_VERSION=|version )"(\d[\d.]*)', text)
        return found[1] if found else "0"

    def install(self) -> None:
        if not self.describe_missing() and sys.platform == "linux":
            _ensure_compiled_kit()

    def get_run_setup(self, *, sandboxed: bool) -> KitSetup:
        home = _find_home()
        if not sandboxed:
            # The java on the path may be older than the javac that built the bot.
            return KitSetup(program=shutil.which("java", path=home / "bin") or "")
        jdk = expose("java", home, ("bin", "conf", "lib", "release"))
        linked = [(home / name).resolve() for name in _SETTINGS if (home / name).exists()]
        settings = tuple(
            Mount(path, str(path))
            for path in linked
            if not path.is_relative_to(home) and not is_in_every_sandbox(path)
        )
        return KitSetup(jdk.env, jdk.mounts + settings, f"{get_sandbox_home('java', home)}/bin/java")

    def get_build_setup(self, *, sandboxed: bool) -> KitSetup:
        jdk = self.get_run_setup(sandboxed=sandboxed)
        return (
            KitSetup(jdk.env, (*jdk.mounts, Mount(_ensure_compiled_kit(), _MOUNT_POINT)))
            if sandboxed
            else jdk
        )

    def compiles(self, entry: str) -> bool:
        return not entry.lower().endswith(".jar")

    def plan_build(self, project: Project) -> BuildPlan:
        names = read_java_names(project.read(project.entry))
        main = ".".join(filter(None, [names.package, names.main_class or PurePosixPath(project.entry).stem]))
        jars = [path for path in project.paths if re.search(r"(^|/)libs?/.*\.jar$", path)]
        # A manifest's lines are short, and one that starts with a space continues the last.
        class_path = "".join(f" {part}\n" for jar in jars for part in re.findall(".{1,60}", f" {quote(jar)}"))
        (project.folder / _JAR_MANIFEST).write_text(f"Class-Path: .\n{class_path}", newline="\n")
        # This is the jar command, which Oracle's installer for Windows leaves off the path.
        jar = [
            "java",
            *_QUICK_START,
            "--module",
            "jdk.jartool/sun.tools.jar.Main",
            "--create",
            "--file=bot.jar",
        ]
        jar += [f"--manifest={_JAR_MANIFEST}", f"--main-class={main}", "-C", _CLASSES, "."]
        resources = project.entry.partition("src/main/java/")[0] + "src/main/resources"
        if any(path.startswith(f"{resources}/") for path in project.paths):
            jar += ["-C", as_argument(resources), "."]
        return BuildPlan((*_plan_compilation(project, jars), jar), "bot.jar")


def _plan_compilation(project: Project, jars: list[str]) -> list[list[str]]:
    steps, javac = [], ["javac", *_JAVAC_OPTIONS]
    sources, class_path = _list_sources(project), list(map(as_argument, jars))
    if project.sandboxed:
        # A JVM that cannot use the archive works without it, and has no need to say so.
        javac += [f"-J-XX:SharedArchiveFile={_MOUNT_POINT}/javac.jsa", "-J-Xlog:disable"]
        if kits := [path for path in sources[1:] if is_copy_of(_KIT, project.read(path))]:
            sources.remove(kits[0])
            steps.append(["cp", "-R", f"{_MOUNT_POINT}/classes", _CLASSES])
            class_path = [_CLASSES, *(class_path or ["."])]
    javac += ["-cp", os.pathsep.join(class_path)] if class_path else []
    return [*steps, [*javac, "-d", _CLASSES, *map(as_argument, sources)]]


def _ensure_compiled_kit() -> Path:
    """Compile the kit once, and archive the classes that javac loads for it, so that javac starts faster."""
    home = _find_home()
    javac = [str(home / "bin" / "javac"), *_JAVAC_OPTIONS, "-d", "classes", str(_KIT)]

    def fill(folder: Path) -> None:
        try:
            run_tool([*javac, "-J-XX:ArchiveClassesAtExit=javac.jsa"], folder, env={})
        except LaunchError:  # Some JDKs cannot make an archive.
            run_tool(javac, folder, env={})

    inputs = [ask(javac[0], "-J-Xinternalversion"), *javac[:-1]]
    return create_once(cache_path("java-kit", [_KIT.read_bytes(), *map(str.encode, inputs)]), fill)


def _find_home() -> Path:
    home = Path(shutil.which("javac") or "javac").resolve().parent.parent
    if (home / "lib" / "modules").is_file():
        return home
    found = re.search(
        r"java\.home = (.+)", ask("java", "-XshowSettings:properties", "-version", with_errors=True)
    )
    return Path(found[1]).resolve() if found else home


def _list_sources(project: Project) -> list[str]:
    """Return the entry and the other sources, without tests, or old copies of a class in another folder."""
    beside = PurePosixPath(project.entry).parent
    others = [path for path in project.paths if path.endswith(".java") and not _NOT_COMPILED.search(path)]
    others.sort(key=lambda path: (PurePosixPath(path).parent != beside, path.count("/")))
    by_class: dict[tuple[str, str], str] = {}
    for path in (project.entry, *others):
        source = project.read(path)
        if path == project.entry or not _TEST_LIBRARY.search(source):
            package = re.search(rb"^package [\w.]+", source, re.MULTILINE)
            by_class.setdefault((package[0].decode() if package else "", PurePosixPath(path).name), path)
    return list(by_class.values())
