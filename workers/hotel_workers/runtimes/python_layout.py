"""Works out from a Python bot's files how its author runs it. `hotel_bot.launch` then does the same."""

import re
import sys
from pathlib import Path, PurePosixPath
from typing import Final, NamedTuple

from hotel_contracts.packages.scanning import SourceScan, list_python_imports, strip_comments
from hotel_workers.runtimes.kits.python import is_importable

_UNNAMED_PACKAGE: Final = "_bot"
_UNCONDITIONAL_IMPORT: Final = re.compile(r"^(?:from|import) (?:[^\n(]*\([^()]*\)|.*)", re.MULTILINE)
_EXTENDS_PATH: Final = re.compile(r"sys\.path|addsitedir|from sys import .*\bpath\b")


class PythonLayout(NamedTuple):
    package: str
    """The package that the entry must run in, or an empty string if it is a script."""
    hidden: str
    """The modules beside the entry that it never imports and that would hide standard ones, with commas."""


def detect_layout(top: Path, entry: str) -> PythonLayout:
    """`top` holds a fresh copy of the bot's files."""
    if not (top / entry).is_file():
        return PythonLayout("", "")
    package = _detect_package(top, PurePosixPath(entry))
    return PythonLayout(package, "" if package else ",".join(_find_unused_shadows(top, entry)))


def _list_modules(folder: Path) -> set[str]:
    return {
        path.name.partition(".")[0]
        for path in folder.iterdir()
        if path.suffix in (".py", ".so") or path.is_dir()
    }


def _detect_package(top: Path, entry: PurePosixPath) -> str:
    """An entry is a script, unless it has an import that cannot work in one."""
    code = strip_comments(entry.name, (top / entry).read_bytes())
    imports = [name for name, _ in list_python_imports("\n".join(_UNCONDITIONAL_IMPORT.findall(code)))]
    folders = [name.replace(".", "_") for name in entry.parent.parts]
    beside, at_top = _list_modules(top / entry.parent) - {entry.stem}, _list_modules(top)
    # An upload of the package's folder alone loses that folder's name, and only the imports still have it.
    top_is_package = (top / "__init__.py").is_file()
    # An entry that extends sys.path has arranged to work as a script.
    absolute = [] if _EXTENDS_PATH.search(code) else [name.partition(".") for name in imports]
    own = [(head, rest) for head, _, rest in absolute if head and not is_importable(head)]
    imports_a_neighbour = any(head in beside for head, _ in own)
    for head, rest in own:
        if head in beside:
            continue
        if head in folders and not imports_a_neighbour:
            return ".".join(folders[folders.index(head) :])
        if top_is_package and head not in at_top - {entry.stem} and rest.partition(".")[0] in at_top:
            return ".".join([head, *folders])
    if not any(name.startswith(".") for name in imports):
        return ""
    if "src" in folders[:-1]:
        return ".".join(folders[folders.index("src") + 1 :])
    return ".".join([_UNNAMED_PACKAGE, *folders] if top_is_package or not folders else folders)


def _find_unused_shadows(top: Path, entry: str) -> list[str]:
    shadows = _list_modules((top / entry).parent) & sys.stdlib_module_names
    if shadows:
        paths = filter(Path.is_file, top.rglob("*.py"))
        scan = SourceScan({path.relative_to(top).as_posix(): path.read_bytes() for path in paths})
        for path in scan.find_imported(entry):
            shadows -= {name.partition(".")[0] for name, _ in list_python_imports(scan.code.get(path, ""))}
    return sorted(shadows)
