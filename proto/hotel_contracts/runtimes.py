"""A runtime is a short TOML declaration of how to recognise, build and run the bots of one language."""

import os
import re
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

import msgspec

from hotel_engine import HotelError
from hotel_engine.text import parse_toml

_BUILT_IN_FOLDER = Path(__file__).parent / "declarations"
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,29}")


class Runtime(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    """The declaration's file name, and the `language` of a bot.toml."""
    title: str
    run: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """The command that starts a bot. It may hold {entry}, and {python} for the worker's own Python."""
    aliases: tuple[str, ...] = ()
    """Other names that a bot.toml may use."""
    suffixes: tuple[str, ...] = ()
    """The suffixes of the source files that can be a bot's entry."""
    magic: str = ""
    """In hex, the first bytes of a file that can be a bot's entry whatever its name."""
    marker: str = ""
    """A regular expression that matches in a source file that starts a bot, but not in a helper module."""
    build: str = ""
    """A shell command, run in a writable copy of the bot. docs/languages.md lists its placeholders."""
    built: str = ""
    """The file that the build makes, which becomes the entry."""
    libraries: Literal["", "python", "javascript", "cpp", "cpp-lines", "java", "rust", "go", "typescript"] = (
        ""
    )
    """The built-in kit that its bots get: an SDK, or a toolchain and a build that fits the project."""
    protocol: Literal["grpc", "lines"] = "grpc"
    """The protocol of an upload whose bot.toml names none."""
    variant_of: str = ""
    """Another runtime, whose bots get this one instead if they speak its `protocol`."""
    needs: tuple[str, ...] = ()
    """Programs that a machine must have, besides the one that `run` names."""
    folders: tuple[str, ...] = ()
    """Folders to mount in the sandbox, for a language that is installed outside /usr."""
    env: dict[str, str] = {}
    install_hint: str = ""
    """How to install the programs that it needs."""

    def __post_init__(self) -> None:
        bytes.fromhex(self.magic)
        re.compile(self.marker.encode())

    @property
    def is_plain_python(self) -> bool:
        """Whether it runs the entry on the worker's Python, with the SDK and no options."""
        return self.libraries == "python" and self.run == ("{python}", "{entry}")

    def has_magic(self, data: bytes) -> bool:
        return bool(self.magic) and data.startswith(bytes.fromhex(self.magic))

    def starts_a_bot(self, source: bytes) -> bool:
        return bool(self.marker) and re.search(self.marker.encode(), source, re.MULTILINE) is not None


def known_runtimes() -> dict[str, Runtime]:
    """Return the built-in runtimes and those in HOTEL_RUNTIMES, whether or not this machine can run them."""
    folders = [_BUILT_IN_FOLDER]
    if extra := os.environ.get("HOTEL_RUNTIMES"):
        if not Path(extra).is_dir():
            raise HotelError(f"HOTEL_RUNTIMES must be a folder of runtime declarations, and {extra} is not.")
        folders.append(Path(extra))
    paths = {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}
    return {name: _load_declaration(path, paths) for name, path in paths.items()}


def detect_runtime(path: str, data: bytes, runtimes: Iterable[Runtime]) -> Runtime | None:
    """Return the first runtime whose entry this file could be."""
    suffix = PurePosixPath(path).suffix.lower()
    return next((each for each in runtimes if suffix in each.suffixes or each.has_magic(data)), None)


def _load_declaration(path: Path, names: Container[str]) -> Runtime:
    if not _NAME.fullmatch(path.stem):
        raise HotelError(f"{path}: name a runtime's file with lower-case letters, digits, _ and -.")
    try:
        runtime = _parse_declaration(path.stem, path.read_bytes())
        if runtime.variant_of and runtime.variant_of not in names:
            raise ValueError(f"variant_of is {runtime.variant_of!r}, and no runtime has that name")
        return runtime
    except (OSError, ValueError, re.error, msgspec.ValidationError) as error:
        raise HotelError(f"{path} is not a runtime declaration: {error}.") from None


@cache
def _parse_declaration(name: str, data: bytes) -> Runtime:
    runtime = msgspec.convert(parse_toml(data) | {"name": name}, Runtime)
    # They are compared with a file's suffix in lower case, which ".R" or "pl" would never match.
    suffixes = tuple(suffix and "." + suffix.lower().lstrip("*.") for suffix in runtime.suffixes)
    return msgspec.structs.replace(runtime, suffixes=suffixes)
