"""Reads a bot's requirements.txt and pyproject.toml. Nothing is installed from them."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Final

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hotel_contracts.libraries.offers import MAX_LIBRARIES
from hotel_contracts.packages import Package
from hotel_contracts.packages.errors import escape
from hotel_contracts.packages.scanning import is_python
from hotel_engine.text import NO_BREAK_SPACE, decode_text, parse_toml

_FILE_NAMES: Final = ("requirements.txt", "pyproject.toml")
_MAX_BYTES: Final = 512 * 1024
"""For all of a bot's files together. A lock file with hashes is large."""
_MAX_REQUIREMENT_CHARS: Final = 1000
_MAX_PROBLEMS: Final = 5
_COMMENT: Final = re.compile(r"(^|\s)#.*")
_INCLUDE: Final = re.compile(r"(?:-r|--requirement)[ =]*(.+)")
_EDITABLE: Final = re.compile(r"^(?:-e|--editable)[ =]*")
_OWN_PROJECT: Final = re.compile(r"\.[/\\]?(\[.*\])?")
_NAME_IN_LOCATION: Final = re.compile(
    r"[#&]egg=([\w.-]+)|(?:^|[/\\])(\w[\w.]*)-\d[^/\\]*\.(?:whl|tar\.gz|zip)\b"
)
_CREDENTIALS: Final = re.compile(r"(?<=//)[^/@\s]*@")


class Requirements(msgspec.Struct, frozen=True):
    wanted: list[str] = []
    """Valid requirements, without their URLs."""
    problems: list[str] = []
    """A sentence for each file or line that could not be read."""


def read_requirements(package: Package) -> Requirements:
    """Read the files at the top of the bot and in the folders down to its entry. This never refuses a bot."""
    if not any(map(is_python, package.files)):
        return Requirements()
    with zipfile.ZipFile(package.path) as archive:
        reader = _Reader(archive)
        for path in package.files:
            name = posixpath.basename(path)
            if name.lower() in _FILE_NAMES and package.manifest.entry.startswith(path.removesuffix(name)):
                reader.read_file(path)
    return Requirements(list(reader.wanted), reader.problems[:_MAX_PROBLEMS])


def list_required_names(requirements: Requirements) -> set[str]:
    return {canonicalize_name(Requirement(text).name) for text in requirements.wanted}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.wanted: dict[str, None] = {}
        self.problems: list[str] = []
        self._archive = archive
        self._unread = set(archive.namelist())
        self._bytes_left, self._lines_left = _MAX_BYTES, MAX_LIBRARIES

    def read_file(self, first: str) -> None:
        pending = [first]
        while pending:
            if (path := pending.pop()) not in self._unread:
                continue
            self._unread.remove(path)
            try:
                for line in self._list_lines(path):
                    self._lines_left -= 1
                    if self._lines_left < 0:
                        raise ValueError(f"the limit is {MAX_LIBRARIES} requirements")
                    pending += self._read_line(path, line)
            except ValueError as error:
                self.problems.append(f"{escape(path)} was not checked in full: {escape(str(error))}.")

    def _list_lines(self, path: str) -> Iterator[str]:
        self._bytes_left -= self._archive.getinfo(path).file_size
        if self._bytes_left < 0:
            raise ValueError(f"the limit is {_MAX_BYTES // 1024} KiB")
        data = self._archive.read(path)
        return _list_project_lines(data) if path.lower().endswith(".toml") else _list_text_lines(data)

    def _read_line(self, path: str, line: str) -> list[str]:
        """Return the file that the line includes, if it does."""
        if include := _INCLUDE.fullmatch(line):
            name = include[1].strip("\"'").replace("\\", "/")
            included = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            with suppress(KeyError):
                return [self._archive.getinfo(included).filename]
        line = _EDITABLE.sub("", line)
        if include or not (line.startswith("-") or _OWN_PROJECT.fullmatch(line)):
            if not include and (requirement := _parse_requirement(line)):
                self.wanted[requirement] = None
            else:
                cause = "the bot has no such file" if include else "it is not a library's name and version"
                shown = escape(_CREDENTIALS.sub("", line[:_MAX_REQUIREMENT_CHARS]))
                self.problems.append(f'"{shown}" in {escape(path)} was not checked: {cause}.')
        return []


def _list_text_lines(data: bytes) -> Iterator[str]:
    try:
        text = decode_text(data)
    except ValueError:
        # Requirements are ASCII, so it does not matter which code page a comment is in.
        text = decode_text(data.decode("latin-1").encode())
    lines = (_COMMENT.sub("", line) for line in text.replace(NO_BREAK_SPACE, " ").split("\n"))
    for line in "\n".join(lines).replace("\\\n", "").split("\n"):
        # Options such as --hash may follow a requirement.
        if line := re.split(r"\s--", line.strip(), maxsplit=1)[0].strip():
            yield line


class _Project(msgspec.Struct):
    dependencies: list[str] = []


class _Poetry(msgspec.Struct):
    dependencies: dict[str, Any] = {}


class _Tools(msgspec.Struct):
    poetry: _Poetry = msgspec.field(default_factory=_Poetry)


class _ProjectFile(msgspec.Struct):
    project: _Project = msgspec.field(default_factory=_Project)
    tool: _Tools = msgspec.field(default_factory=_Tools)


def _list_project_lines(data: bytes) -> Iterator[str]:
    file = msgspec.convert(parse_toml(data), _ProjectFile)
    yield from map(str.strip, file.project.dependencies)
    # Poetry has its own syntax for versions, so only the names are checked.
    yield from (name for name in file.tool.poetry.dependencies if name != "python")


def _parse_requirement(line: str) -> str:
    if len(line) > _MAX_REQUIREMENT_CHARS or not line.replace("\t", " ").isprintable():
        return ""
    if "@" not in line.partition("/")[0] and (found := _NAME_IN_LOCATION.search(line)):
        line = found[1] or found[2]
    try:
        requirement = Requirement(line)
        requirement.url = None
        return str(Requirement(str(requirement)))
    except (ValueError, SyntaxError, RecursionError):
        return ""
