"""The compiled engines that the arena can put in a wheel: its own, and those in the operator's wheels."""

import logging
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.tags import sys_tags

import hotel_engine
from hotel_engine import HotelError
from hotel_engine.loader import get_build_folder
from hotel_platform.guide import conf
from hotel_platform.guide.kit.files import read_kit_files

logger = logging.getLogger(__name__)

_WHEEL_NAME = re.compile(r"hotel_arena-[\w.+]+-(?P<tag>cp3\d+-cp3\d+t?-[a-z][a-z0-9_.]*)\.whl")
_ENGINE_SOURCE = re.compile(r"hotel_engine/\w+\.py")
_LIBRARY = re.compile(r"hotel_engine/_compiled/\w+/\w[\w.-]*\.(so|pyd)")
_SYSTEMS = {"manylinux": "Linux", "linux": "Linux", "musllinux": "Linux with musl", "macosx": "macOS"}
_PLATFORM = re.compile(r"([a-z]+)(?:\d+|_\d+_\d+)?_?(.*)")
# The oldest glibc that pip knows a manylinux tag for on every processor.
_OLDEST_GLIBC = 17


@dataclass(frozen=True)
class CompiledEngine:
    tag: str
    """The wheel tag of the machines that can load it."""
    path: Path
    """The arena's own build folder, or an operator's wheel."""

    @property
    def python(self) -> str:
        interpreter, abi, _ = self.tag.split("-")
        return f"3.{interpreter[3:]}{' free-threaded' if abi.endswith('t') else ''}"

    @property
    def system(self) -> str:
        match = _PLATFORM.match(self.tag.rpartition("-")[2].partition(".")[0])
        assert match is not None
        name = "Windows" if match[1] == "win" else _SYSTEMS.get(match[1], match[1])
        return f"{name} on {match[2] or 'x86'}"

    def read_libraries(self) -> dict[str, bytes]:
        return _read_libraries(self.path)


def list_engines() -> list[CompiledEngine]:
    """One for each tag. The folder is read on each call, so a new wheel needs no restart."""
    found = [*inspect_operator_wheels().values(), _find_own_engine()]
    engines = {each.tag: each for each in found if isinstance(each, CompiledEngine)}
    return sorted(engines.values(), key=lambda engine: (engine.system, engine.tag))


def inspect_operator_wheels() -> dict[Path, CompiledEngine | str]:
    """The engine in each of the operator's wheels, or the reason why it cannot be used."""
    wheels = [path for path in sorted(conf.KIT_WHEELS.glob("*.whl")) if path.is_file()]
    return {path: _inspect(path, path.stat().st_ctime_ns) for path in wheels}


@cache
def _find_own_engine() -> CompiledEngine | None:
    folder = Path(get_build_folder(str(Path(hotel_engine.__file__).parent)))
    if not folder.is_dir():
        return None
    tag = next(tag for tag in sys_tags() if not tag.platform.startswith("linux_"))
    platform = re.sub(r"^manylinux_\d+_\d+", "linux", tag.platform)
    return CompiledEngine(_narrow(f"{tag.interpreter}-{tag.abi}-{platform}", _read_libraries(folder)), folder)


@cache
def _inspect(wheel: Path, changed_at: int) -> CompiledEngine | str:
    try:
        return _open_wheel(wheel)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        problem = f"it cannot be read as a wheel ({error}). Copy it again"
    except HotelError as error:
        problem = str(error)
    logger.warning("%s is not served: %s.", wheel, problem)
    return problem


def _open_wheel(wheel: Path) -> CompiledEngine:
    name = _WHEEL_NAME.fullmatch(wheel.name)
    if name is None:
        raise HotelError(
            "this is not the name of a compiled wheel of Hotel Arena. Keep the name of the build"
        )
    libraries = _read_libraries(wheel)
    if not libraries:
        raise HotelError("it has no compiled engine. Build it where there is a C compiler")
    ours = {path: content for path, content in read_kit_files().items() if _ENGINE_SOURCE.fullmatch(path)}
    if _read_members(wheel, _ENGINE_SOURCE) != ours:
        raise HotelError("its engine is not this arena's. Build it from the source that the arena runs")
    return CompiledEngine(_narrow(name["tag"], libraries), wheel)


def _narrow(tag: str, libraries: Mapping[str, bytes]) -> str:
    """A plain linux tag claims every Linux. Name the glibc whose symbols the libraries use instead.

    The engine links to nothing but the C library, so that is all that a manylinux tag has to promise.
    """
    code = b"".join(libraries.values())
    needed = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", code)]
    if b"\0GLIBC_ABI_DT_RELR" in code:
        needed.append(36)
    return tag.replace("-linux_", f"-manylinux_2_{max(_OLDEST_GLIBC, *needed)}_") if needed else tag


def _read_libraries(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        return {
            f"hotel_engine/_compiled/{path.name}/{each.name}": each.read_bytes() for each in path.iterdir()
        }
    return _read_members(path, _LIBRARY)


def _read_members(wheel: Path, pattern: re.Pattern[str]) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if pattern.fullmatch(name)}
