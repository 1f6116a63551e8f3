"""The kit's wheels and its source archive, which hatchling builds from the installed files.

Nothing is compiled here, and nothing is downloaded. Each takes about a second, the first time that it is
asked for. hatchling writes no timestamps, so every web process builds the same bytes.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from hotel_platform.guide.kit.engines import CompiledEngine, list_engines
from hotel_platform.guide.kit.files import PACKAGES, read_kit_files

NAME = "hotel-arena"
DEPENDENCIES = (
    *("grpcio", "httpx", "librt", "msgspec", "mypy-extensions", "numpy", "packaging", "platformdirs"),
    *("protobuf", "psutil", "pyseccomp", "rich", "rustworkx", "scipy", "typer"),
)
BUILD_REQUIREMENTS = ("hatchling>=1.27", "mypy>=2.5,<2.6", "setuptools>=77")
_EXTRA_DEPENDENCIES = ("gymnasium", "pettingzoo")

_PROJECT = """\
[build-system]
requires = {build_requirements}
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
description = "The author's kit of Hotel Arena."
requires-python = "{python}"
dependencies = {dependencies}
optional-dependencies.rl = {extra}
scripts.hotel = "hotel_cli.main:main"

[tool.hatch.build]
ignore-vcs = true
# By default hatchling leaves out .pyd files, which are the engine on Windows.
artifacts = ["*.pyd"]

[tool.hatch.build.targets.wheel]
packages = {packages}
"""
_building = threading.Lock()


@dataclass(frozen=True)
class Distribution:
    file_name: str
    version: str
    engine: CompiledEngine | None = None

    @property
    def is_source_archive(self) -> bool:
        return self.file_name.endswith(".tar.gz")


@cache
def get_release() -> str:
    return metadata.version(NAME)


@cache
def get_version() -> str:
    """The release, with a hash of the kit's content as its local label.

    PyPI refuses local labels, so no package there can have this version. And pip sees a new version, and
    replaces an installed kit, whenever the arena's code has changed.
    """
    digest = hashlib.sha256(_describe_project(get_release(), DEPENDENCIES).encode() + _read_build_hook())
    for name, content in read_kit_files().items():
        digest.update(f"{name} {len(content)}\n".encode() + content)
    # The letter keeps a hash of digits from being read as a number, which would drop its leading zeros.
    return f"{get_release()}+kit.h{digest.hexdigest()[:10]}"


def get_wheel_name() -> str:
    """The name of the uncompiled wheel, which every release serves under its plain version."""
    return f"hotel_arena-{get_release()}-py3-none-any.whl"


def list_distributions() -> list[Distribution]:
    """The uncompiled wheel has another version than the rest, or pip would prefer it to compiling."""
    version = get_version()
    return [
        *(Distribution(f"hotel_arena-{version}-{each.tag}.whl", version, each) for each in list_engines()),
        Distribution(f"hotel_arena-{version}.tar.gz", version),
        Distribution(get_wheel_name(), get_release()),
    ]


def build(distribution: Distribution) -> bytes:
    # When a whole class installs at once, the first request builds and the others wait for it.
    with _building:
        return _build(distribution)


# Each is a few MB. If any were evicted, a visitor who asked for all in turn could keep the arena building.
@cache
def _build(distribution: Distribution) -> bytes:
    target = "sdist" if distribution.is_source_archive else "wheel"
    with tempfile.TemporaryDirectory(prefix="hotel-kit-") as scratch:
        root = Path(scratch, "project")
        for name, content in _lay_out_project(distribution).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        command = [
            sys.executable,
            "-P",
            "-m",
            "hatchling",
            "build",
            "--target",
            target,
            "--directory",
            scratch,
        ]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"hatchling could not build {distribution.file_name}:\n{done.stderr}")
        return Path(scratch, distribution.file_name).read_bytes()


def _lay_out_project(distribution: Distribution) -> dict[str, bytes]:
    files = read_kit_files() | {"hatch_build.py": _read_build_hook()}
    project = _describe_project(distribution.version, DEPENDENCIES)
    if distribution.is_source_archive:
        project += 'hooks.custom.engine = "hotel_engine"\n'
    elif distribution.engine:
        # `hotel doctor` looks for this file, to say where the engine came from.
        files |= distribution.engine.read_libraries() | {"prebuilt": distribution.engine.tag.encode()}
        project += f'hooks.custom.tag = "{distribution.engine.tag}"\nextra-metadata.prebuilt = "prebuilt"\n'
    else:
        # Only a compiled engine needs librt, which itself needs a compiler on an unusual system.
        project = _describe_project(distribution.version, tuple(set(DEPENDENCIES) - {"librt"}))
    return files | {"pyproject.toml": project.encode()}


def _describe_project(version: str, dependencies: tuple[str, ...]) -> str:
    ours = [Requirement(text) for text in metadata.requires(NAME) or []]
    required = [str(each) for each in ours if each.name in dependencies and "extra" not in str(each.marker)]
    extra = {f"{each.name}{each.specifier}" for each in ours if each.name in _EXTRA_DEPENDENCIES}
    return _PROJECT.format(
        build_requirements=json.dumps(BUILD_REQUIREMENTS),
        name=NAME,
        version=version,
        python=metadata.metadata(NAME)["Requires-Python"],
        dependencies=json.dumps(required),
        extra=json.dumps(sorted(extra)),
        packages=json.dumps(PACKAGES),
    )


@cache
def _read_build_hook() -> bytes:
    """A wheel installs the project's own hook beside this file."""
    packaged = Path(__file__).with_name("hatch_build.py.in")
    return (packaged if packaged.exists() else Path(__file__).parents[4] / "hatch_build.py").read_bytes()
