"""Finds the extra libraries that a bot uses. Its matches are played only where those are installed.

Naming too many only narrows the choice of workers, while missing one could cost games. So every Python file
counts, whether or not the entry imports it.
"""

import re
import zipfile
from collections.abc import Sequence
from typing import Final

from hotel_contracts.libraries.offers import Library
from hotel_contracts.libraries.requirements import list_required_names, read_requirements
from hotel_contracts.packages import Package
from hotel_contracts.packages.scanning import MAX_FILE_BYTES, is_python, list_python_imports, strip_comments

_MAX_SOURCE_BYTES: Final = 4 * 1024 * 1024
_PICKLE_HEAD_BYTES: Final = 64 * 1024
_PICKLE_STARTS: Final = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_LOADS_BY_NAME: Final = re.compile(r"import_module|__import__|pickle|joblib|dill|skops")
_QUOTED_MODULE: Final = re.compile(r"""["'](\w{1,200})[."']""")
_PICKLED_MODULE: Final = re.compile(rb"\b(\w{1,200}+)\.")


def find_used_libraries(package: Package, offered: Sequence[Library]) -> dict[str, str]:
    """Return the versions, by name, of the libraries in `offered` that the bot may import."""
    sources = [path for path in package.files if is_python(path)]
    if not offered or not sources:
        return {}
    modules: set[str] = set()
    required: set[str] = set()
    with zipfile.ZipFile(package.path) as archive:
        if sum(min(archive.getinfo(path).file_size, MAX_FILE_BYTES) for path in sources) > _MAX_SOURCE_BYTES:
            return {library.name: library.version for library in offered}
        loads_by_name = False
        for path in sources:
            code = strip_comments(path, archive.read(path))
            modules.update(name.partition(".")[0] for name, _ in list_python_imports(code))
            if _LOADS_BY_NAME.search(code):
                loads_by_name = True
                modules.update(_QUOTED_MODULE.findall(code))
        if loads_by_name:
            modules |= _find_pickled_modules(archive)
            required = list_required_names(read_requirements(package))
    return {
        library.name: library.version
        for library in offered
        if library.name in required or modules & {name.partition(".")[0] for name in library.modules}
    }


def _find_pickled_modules(archive: zipfile.ZipFile) -> set[str]:
    """A pickle names the modules of its classes in plain text, so it need not be loaded."""
    found: set[bytes] = set()
    room = _MAX_SOURCE_BYTES
    for name in archive.namelist():
        with archive.open(name) as file:
            if room > 0 and file.read(2) in _PICKLE_STARTS:
                head = file.read(_PICKLE_HEAD_BYTES)
                room -= len(head)
                # The opcode or the length before a name can look like a letter.
                found.update(word[skip:] for word in _PICKLED_MODULE.findall(head) for skip in range(3))
    return {word.decode() for word in found}
