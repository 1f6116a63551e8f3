"""Reads a bot's source as text, to learn which of its files import which.

The source is untrusted and may have syntax errors, so it is never parsed or run. Every pattern takes linear
time, and only a limited amount of text is read.
"""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Final, TypeVar

from hotel_contracts.packages.text import is_source
from hotel_engine.text import NO_BREAK_SPACE

Files = Mapping[str, bytes]
_Node = TypeVar("_Node", bound=Hashable)

USUAL_STEMS: Final = ("bot", "main")
MAX_FILE_BYTES: Final = 128 * 1024
_MAX_TOTAL_BYTES: Final = 1024 * 1024
_MAX_NAME_PARTS: Final = 8
_MAX_LOOKUPS: Final = 100_000
"""Real source of the largest size needs a fraction of this."""

STRING: Final = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"""
# Strings are matched too, so that a comment sign inside one is not taken for a comment.
_PYTHON_COMMENT: Final = re.compile(rf"#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|({STRING})", re.DOTALL)
_C_COMMENT: Final = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|({STRING}|`[^`]*`?)", re.DOTALL)
PYTHON_IMPORT: Final = re.compile(r"\b(?:from +([\w.]{1,200}) +)?import\b *(\([^()]*\)|[^\n;]*)")
_IMPORTED_NAME: Final = re.compile(r"([\w.*]{1,200})(?:\s+as\s+(\w+))?")
_QUOTED_IMPORT: Final = re.compile(r"""\b(?:require|import|from|include)[\s(]*["'<]([^"'<>\n]{1,200})""")


class SourceScan:
    """The code of a bot's source files, and the imports between them."""

    def __init__(self, files: Files) -> None:
        self.code = dict(_read_code(files))
        """By path, without comments and docstrings. It lacks the files for which the limit left no room."""
        self._paths_by_module: defaultdict[str, list[str]] = defaultdict(list)
        self._module_by_ending: dict[str, str] = {}
        for path in sorted(files, key=lambda path: (path.count("/"), path)):
            if is_source(path) or not files[path]:
                module = _get_module(path)
                self._paths_by_module[module].append(path)
                parts = module.split("/")
                for start in range(max(0, len(parts) - _MAX_NAME_PARTS), len(parts)):
                    self._module_by_ending.setdefault("/".join(parts[start:]), module)
        self._lookups_left = _MAX_LOOKUPS
        self._imports = {path: set(self._list_imported_files(path)) for path in self.code}

    def find_python_modules(self, dotted: str, importer: str) -> Iterator[tuple[str, str]]:
        """For `a.b.c`, yield the file of `a` with the name `b`, and so on. The last file has no name."""
        if self._lookups_left <= 0:
            return
        name = dotted.lstrip(".")
        dots, parts = len(dotted) - len(name), [*name.split(".")[:_MAX_NAME_PARTS], ""]
        if dots:
            parts.insert(0, "./" + "../" * (dots - 1))
        elif "__init__.py" in self.code and not _is_library(parts[0]):
            # The upload is a package's own folder, which has lost the name that its imports start with.
            yield from self.find_python_modules(
                "." * (importer.count("/") + 1) + name.partition(".")[2], importer
            )
        for count in range(1, len(parts)):
            for path in self._find_module("/".join(parts[:count]), importer):
                if is_python(path) or path not in self.code:
                    yield path, parts[count]

    def find_imported(self, *paths: str) -> set[str]:
        """Return the files and those that they import, directly or not."""
        return find_reachable(paths, self._imports)

    def list_modules(self) -> set[str]:
        """Return the files that another file imports."""
        return {path for importer, imported in self._imports.items() for path in imported - {importer}}

    def find_importers(self, paths: Iterable[str]) -> set[str]:
        """Return the files and those that import one of them, directly or not."""
        importers = defaultdict(list)
        for importer, imported in self._imports.items():
            for path in imported:
                importers[path].append(importer)
        return find_reachable(paths, importers)

    def _find_module(self, name: str, importer: str) -> list[str]:
        """Return the files that `a/b` means: those beside the importer, or else the nearest to the top."""
        self._lookups_left -= 1
        if self._lookups_left < 0:
            return []
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        module = beside if beside in self._paths_by_module else self._module_by_ending.get(name, "")
        return self._paths_by_module.get(module, [])[:_MAX_NAME_PARTS]

    def _list_imported_files(self, path: str) -> Iterator[str]:
        if is_python(path):
            for dotted, _ in list_python_imports(self.code[path]):
                yield from (found for found, _ in self.find_python_modules(dotted, path))
        else:
            for name in _QUOTED_IMPORT.findall(self.code[path]):
                yield from self._find_module(_get_module(name), path) or self._find_module(name, path)


def is_python(path: str) -> bool:
    return path.lower().endswith(".py")


def has_usual_name(path: str) -> bool:
    return PurePosixPath(path).stem.lower() in USUAL_STEMS


def trim(source: bytes, max_bytes: int) -> bytes:
    """Return the part of a file to search. Imports and `main` are at its ends, with embedded data between."""
    half = max_bytes // 2
    return source if len(source) <= 2 * half else source[:half] + b"\n" + source[-half:]


def strip_comments(path: str, source: bytes) -> str:
    text = trim(source, MAX_FILE_BYTES).decode(errors="replace").replace(NO_BREAK_SPACE, " ")
    comment = _PYTHON_COMMENT if is_python(path) else _C_COMMENT
    return comment.sub(lambda found: found[1] or "", text).replace("\\\n", " ")


def list_python_imports(code: str) -> Iterator[tuple[str, str]]:
    """Yield each imported name in full, such as `os.path` or `.odds.SIX`, and the name that it goes by."""
    for module, names in PYTHON_IMPORT.findall(code):
        prefix = module if module.endswith(".") or not module else f"{module}."
        for name, alias in _IMPORTED_NAME.findall(names):
            yield prefix + name, alias or name


def find_reachable(starts: Iterable[_Node], edges: Mapping[_Node, Iterable[_Node]]) -> set[_Node]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(edges.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found


def _get_module(path: str) -> str:
    """Return the path without its suffix, or the folder that a file such as `__init__.py` stands for."""
    return re.sub(r"(^|/)(__init__|index)$", "", posixpath.splitext(path)[0]) or "."


def _is_library(name: str) -> bool:
    return name in sys.stdlib_module_names or name.startswith(("hotel_", "numpy"))


def _read_code(files: Files) -> Iterator[tuple[str, str]]:
    def rank(path: str) -> tuple[bool, int, bool, str]:
        is_default = "/" not in path and has_usual_name(path)
        matters = is_default or b"hotel" in trim(files[path], MAX_FILE_BYTES)
        return not matters, path.count("/"), not is_default, path

    room = _MAX_TOTAL_BYTES
    for path in sorted(filter(is_source, files), key=rank):
        if (size := min(len(files[path]), MAX_FILE_BYTES)) <= room:
            room -= size
            yield path, strip_comments(path, files[path])
