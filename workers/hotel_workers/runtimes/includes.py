"""Follows the `#include` lines of C++ source, to find the folders that its author's build searches."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from hotel_contracts.packages.scanning import strip_comments

_INCLUDE: Final = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]{1,255})', re.MULTILINE)
# A folder goes after the system's if it can, so that the bot's own time.h does not replace the real one.
# g++ ignores -iquote for a folder that also has -idirafter.
_FLAG_BY_BRACKETS: Final = {frozenset('"'): "-iquote", frozenset("<"): "-idirafter", frozenset('"<'): "-I"}
_MAX_LOOKUPS: Final = 200_000
_MAX_NAMESAKES: Final = 20


@dataclass(frozen=True)
class Includes:
    files: set[str]
    """The bot's own files that are included."""
    flags: list[str]
    """The options that make g++ find them."""


def find_includes(top: Path, sources: Iterable[str]) -> Includes:
    """A header that could be either of two files is not found, so the build fails instead of guessing."""
    paths = {path.relative_to(top).as_posix() for path in top.rglob("*") if path.is_file()}
    by_name = defaultdict(list)
    for path in sorted(paths, key=lambda path: (path.count("/"), path)):
        by_name[posixpath.basename(path)].append(path)
    files: set[str] = set()
    brackets_by_folder: defaultdict[str, set[str]] = defaultdict(set)
    pending, lookups = sorted(sources, reverse=True), 0
    while pending and lookups < _MAX_LOOKUPS:
        includer = pending.pop()
        for line in _INCLUDE.finditer(strip_comments(includer, (top / includer).read_bytes())):
            lookups += 1
            bracket, name = line.groups()
            found = posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
            if found not in paths or bracket == "<":
                found = _find_header(name, includer, by_name[posixpath.basename(name)][:_MAX_NAMESAKES])
                if not found:
                    continue
                brackets_by_folder[f"./{found.removesuffix(name)}".rstrip("/")].add(bracket)
            if found not in files:
                files.add(found)
                pending.append(found)
    flags = [_FLAG_BY_BRACKETS[frozenset(used)] + folder for folder, used in brackets_by_folder.items()]
    return Includes(files, flags)


def _find_header(name: str, includer: str, namesakes: list[str]) -> str:
    def rank(path: str) -> tuple[int, bool, bool]:
        shared = posixpath.commonpath([path, includer])
        return len(shared), path.startswith("include/"), "/include/" in path

    matches = sorted((path for path in namesakes if f"/{path}".endswith(f"/{name}")), key=rank, reverse=True)
    is_clear = len(matches) == 1 or (matches and rank(matches[0]) != rank(matches[1]))
    return matches[0] if is_clear else ""
