"""The extra Python libraries on this machine. `hotel_workers.libraries` installs them.

Each installed set is a folder that never changes, and the link `current` names the one on offer. Whoever uses
a set holds a shared lock on its folder, and only a folder that nobody holds is deleted.
"""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.libraries.offers import Library, Offer
from hotel_workers.cache import cache_path

SET_PREFIX: Final = "set-"

_held: Final = ExitStack()
"""The sets that this process has used. They stay locked until it ends."""
_assigned: list["LibrarySet | None"] = []


class Inventory(msgspec.Struct, frozen=True):
    libraries: tuple[Library, ...]
    abi: str
    """The kind of Python that they were installed for."""
    needs: tuple[str, ...]
    """Their requirements on the libraries of the SDK, which an upgrade of the arena may change."""


@dataclass(frozen=True)
class LibrarySet:
    folder: Path

    @property
    def packages(self) -> Path:
        return self.folder / "packages"

    @property
    def inventory_file(self) -> Path:
        return self.folder / "inventory.json"

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _read_inventory(self.inventory_file).libraries

    def find_problem(self) -> str:
        """Say why this set cannot be offered. Empty if it can."""
        try:
            cause = _find_mismatch(_read_inventory(self.inventory_file))
        except (OSError, msgspec.DecodeError):
            cause = f"{self.inventory_file} cannot be read"
        return cause and f"The extra libraries are not offered: {cause}. Run hotel libraries install again."


@cache
def _read_inventory(file: Path) -> Inventory:
    return msgspec.json.decode(file.read_bytes(), type=Inventory)


@cache
def _find_mismatch(inventory: Inventory) -> str:
    from packaging.requirements import Requirement

    if inventory.abi != get_abi():
        return f"they were installed for {inventory.abi}, and this Python is {get_abi()}"
    versions = {library.name: library.version for library in list_sdk_libraries()}
    for need in map(Requirement, inventory.needs):
        if versions.get(need.name) and not need.specifier.contains(versions[need.name], prereleases=True):
            return f"they need {need}, and the arena now has {versions[need.name]}"
    return ""


def get_abi() -> str:
    return f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')} on {sysconfig.get_platform()}"


@cache
def list_sdk_libraries() -> tuple[Library, ...]:
    """Return the libraries that every Python bot has, with their versions on this machine."""
    from importlib import metadata

    found = []
    for library in Offer().libraries:
        try:
            found.append(msgspec.structs.replace(library, version=metadata.version(library.name)))
        except metadata.PackageNotFoundError:
            found.append(library)
    return tuple(found)


def make_offer(extras: LibrarySet | None) -> Offer:
    import platform

    libraries = list_sdk_libraries() + (extras.libraries if extras else ())
    return Offer(platform.python_version(), platform.machine(), libraries)


def get_current_link() -> Path:
    return cache_path("python-libraries", []) / "current"


def find_current() -> LibrarySet | None:
    """Return the installed set, whether or not it can be offered. Nothing stops it from being deleted."""
    link = get_current_link()
    try:
        return LibrarySet(link.parent / link.readlink())
    except OSError:
        return None


@contextmanager
def hold_current() -> Iterator[LibrarySet | None]:
    """Yield the set on offer, if any. It stays whole until the block ends, even if it is replaced."""
    while found := find_current():
        with ExitStack() as stack:
            is_usable = False
            with suppress(OSError):
                stack.enter_context(lock_folder(found.folder, exclusive=False))
                is_usable = not found.find_problem()
            # It may have been replaced and deleted before the lock was taken.
            if find_current() == found:
                yield found if is_usable else None
                return
    yield None


def assign(extras: LibrarySet | None) -> None:
    """Make this process use a set that its parent holds, instead of the current one."""
    _assigned[:] = [extras]


def get_active() -> LibrarySet | None:
    """Return the set that this process gives its sandboxes."""
    return _assigned[0] if _assigned else _hold_until_exit(find_current())


@cache
def _hold_until_exit(current: LibrarySet | None) -> LibrarySet | None:
    return current and _held.enter_context(hold_current())


@contextmanager
def lock_folder(folder: Path, *, exclusive: bool) -> Iterator[None]:
    """A shared lock is waited for. An exclusive one raises `BlockingIOError` if the folder is held."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def delete_unused_sets() -> None:
    """The caller must have the lock on the folder of all sets, or a set being installed could be deleted."""
    current = find_current()
    for folder in get_current_link().parent.glob(f"{SET_PREFIX}*"):
        if LibrarySet(folder) != current:
            with suppress(OSError), lock_folder(folder, exclusive=True):
                shutil.rmtree(folder)
