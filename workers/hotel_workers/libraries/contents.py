"""Inspects and prepares the folder that pip has filled. None of the libraries' code is run."""

import compileall
import re
import shutil
import warnings
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Final

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hotel_contracts.libraries.offers import Library, Offer
from hotel_engine import HotelError
from hotel_workers.runtimes.kits.python import is_reserved
from hotel_workers.runtimes.library_sets import Inventory, get_abi, list_sdk_libraries

_TESTS: Final = re.compile(r"/tests/.*\btest_[^/]*$")


def take_inventory(packages: Path) -> Inventory:
    """Delete pip's copies of the SDK's libraries, and describe the rest. Raises `HotelError`."""
    sdk = {library.name for library in list_sdk_libraries()}
    libraries, needs = [], set[str]()
    for distribution in list(distributions(path=[str(packages)])):
        name = canonicalize_name(distribution.name)
        if name in sdk:
            _delete_code(distribution, packages)
            continue
        modules = _list_modules(distribution)
        if clashes := [module for module in modules if is_reserved(module)]:
            raise HotelError(
                f"{name} would replace the module {clashes[0]} of Python or of the SDK. "
                "Leave it out, and whatever needs it."
            )
        libraries.append(Library(name, distribution.version, modules))
        needs.update(need for need_name, need in _list_needs(distribution) if need_name in sdk)
    found = tuple(sorted(libraries, key=lambda library: library.name))
    try:
        msgspec.json.decode(msgspec.json.encode(Offer(libraries=list_sdk_libraries() + found)), type=Offer)
    except msgspec.ValidationError as error:
        raise HotelError(f"The arena cannot list these libraries: {error}.") from None
    return Inventory(found, get_abi(), tuple(sorted(needs)))


def list_requested(packages: Path) -> set[str]:
    """Return the names that the requirements list, as opposed to their dependencies."""
    found = distributions(path=[str(packages)])
    return {canonicalize_name(each.name) for each in found if each.read_text("REQUESTED") is not None}


def prepare_for_sandboxes(packages: Path) -> None:
    """A sandbox cannot write bytecode, and reads the files as another user, whatever the umask is."""
    shutil.rmtree(packages / "bin", ignore_errors=True)
    with warnings.catch_warnings(action="ignore"):
        for source in packages.rglob("*.py"):
            if not _TESTS.search(f"/{source.relative_to(packages)}"):
                # A container image may change the files' times, and the files themselves never change.
                compileall.compile_file(source, quiet=2, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
    for path in [packages, *packages.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)


def _delete_code(distribution: Distribution, packages: Path) -> None:
    """Its metadata stays, for libraries that look up its version."""
    for file in distribution.files or ():
        if file.parts[0] != ".." and not file.parts[0].endswith(".dist-info"):
            (packages / file).unlink(missing_ok=True)
            for folder in (packages / parent for parent in file.parents[:-1]):
                if folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()


def _list_modules(distribution: Distribution) -> tuple[str, ...]:
    """Return its outermost modules and packages. A namespace such as `google` is shared, so it is not one."""
    code = [file for file in distribution.files or () if file.suffix in (".py", ".so")]
    packages = {file.parent for file in code if file.name == "__init__.py"}
    modules = set()
    for file in code:
        outermost = next((folder for folder in reversed(file.parents) if folder in packages), None)
        parts = outermost.parts if outermost else (*file.parent.parts, file.name.partition(".")[0])
        if parts and all(map(str.isidentifier, parts)):
            modules.add(".".join(parts))
    return tuple(sorted(modules))


def _list_needs(distribution: Distribution) -> Iterator[tuple[str, str]]:
    for requirement in map(Requirement, distribution.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            name = canonicalize_name(requirement.name)
            yield name, f"{name}{requirement.specifier}"
