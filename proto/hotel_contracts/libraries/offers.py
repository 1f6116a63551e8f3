"""What a worker's Python bots can import, as the worker tells the platform."""

from collections.abc import Iterable
from typing import Annotated, Final

import msgspec

MAX_LIBRARIES: Final = 500
TAG_PREFIX: Final = "py:"

LibraryName = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9-]{1,100}\Z")]
"""A distribution's normalised name, such as scikit-learn."""
VersionText = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_.+!-]{0,100}\Z")]
ModuleName = Annotated[str, msgspec.Meta(pattern=r"\A[\w.]{1,200}\Z")]
LibraryVersions = Annotated[dict[LibraryName, VersionText], msgspec.Meta(max_length=MAX_LIBRARIES)]


class Library(msgspec.Struct, frozen=True):
    name: LibraryName
    version: VersionText
    """Empty if it is not known."""
    modules: tuple[ModuleName, ...] = ()
    """The names that import it, such as sklearn."""
    is_extra: bool = True
    """False for a library that comes with the SDK, which every worker has."""


class Offer(msgspec.Struct, frozen=True):
    """The defaults describe a worker of release 0.1.0, which does not say what it has."""

    python: VersionText = ""
    machine: VersionText = ""
    """As `platform.machine` gives it."""
    libraries: Annotated[tuple[Library, ...], msgspec.Meta(max_length=MAX_LIBRARIES)] = tuple(
        Library(name, "", (module,), is_extra=False)
        for name, module in [
            ("grpcio", "grpc"),
            ("mypy-extensions", "mypy_extensions"),
            ("numpy", "numpy"),
            ("protobuf", "google.protobuf"),
            ("typing-extensions", "typing_extensions"),
        ]
    )

    @property
    def extras(self) -> list[Library]:
        return [library for library in self.libraries if library.is_extra]


def make_tags(libraries: Iterable[str]) -> list[str]:
    """Name extra libraries as runtimes, so that a job that needs them goes only to a worker that has them."""
    return [TAG_PREFIX + name for name in libraries]
