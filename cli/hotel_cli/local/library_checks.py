"""The warnings of `hotel check` about libraries that a bot requires or imports, and may not get."""

import ast
import zipfile
from pathlib import PurePosixPath

from hotel_cli.remote.client import ArenaClient, get_env
from hotel_cli.remote.logins import load_logins
from hotel_contracts.libraries.comparison import compare_requirements
from hotel_contracts.libraries.offers import Offer
from hotel_contracts.libraries.requirements import read_requirements
from hotel_contracts.packages import Package
from hotel_engine import HotelError
from hotel_workers.runtimes.kits.python import is_built_in
from hotel_workers.runtimes.library_sets import get_active, make_offer


def check_libraries(package: Package, *, sandboxed: bool) -> list[str]:
    """Compare with the arena of `hotel login`, or else with what this machine's sandbox has."""
    requirements, imports = read_requirements(package), _find_library_imports(package)
    if not (requirements.wanted or imports):
        return requirements.problems
    warnings = []
    try:
        arena = _ask_arena()
    except HotelError as error:
        arena = None
        warnings.append(f"The arena's libraries are not known. {error}")
    if arena:
        place, offer = arena
    elif sandboxed:
        place, offer = "This machine's sandbox", make_offer(get_active())
    else:
        place, offer = "An arena with no extra libraries", Offer()
    warnings += compare_requirements(requirements, [offer], place)
    offered = {module.partition(".")[0] for library in offer.libraries for module in library.modules}
    # A sandboxed trial game has already shown what this machine lacks.
    if (arena or not sandboxed) and (missing := ", ".join(name for name in imports if name not in offered)):
        lack = "the arena does not have" if arena else "an arena does not have unless its guide lists it"
        warnings.append(
            f"It imports {missing}, which {lack}. To include helper modules, pass the bot's folder."
        )
    return warnings


def _ask_arena() -> tuple[str, Offer] | None:
    if not (get_env("HOTEL_URL") or load_logins().current):
        return None
    with ArenaClient.from_settings() as client:
        if offer := client.get_offer():
            return f"The arena at {client.url}", offer
        raise HotelError(f"{client.url} has not heard from a worker.")


def _find_library_imports(package: Package) -> list[str]:
    """The modules that the entry imports, directly or not, which are neither its own nor in every arena."""
    if package.manifest.language != "python":
        return []
    own_files: dict[str, list[str]] = {}
    for path in package.files:
        for part in PurePosixPath(path).parts:
            own_files.setdefault(part.partition(".")[0], []).append(path)
    seen: set[str] = set()
    # An entry that the build generates is not in the upload.
    pending = [path for path in package.files if path == package.manifest.entry]
    with zipfile.ZipFile(package.path) as archive:
        while pending:
            names = _parse_imports(archive.read(pending.pop())) - seen
            seen |= names
            pending += [path for name in names for path in own_files.get(name, []) if path.endswith(".py")]
    return sorted(name for name in seen if name not in own_files and not is_built_in(name))


def _parse_imports(source: bytes) -> set[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}
