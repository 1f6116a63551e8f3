"""Choosing which files of a stored package are compared."""

import hashlib
import re
import tomllib
import unicodedata
from dataclasses import dataclass, field
from typing import IO, Final
from zipfile import ZipFile, ZipInfo

from hotel_contracts.limits import MIB
from hotel_contracts.packages.manifest import MANIFEST
from hotel_platform.similarity.comparison.published import Published
from hotel_platform.similarity.comparison.tokens import LANGUAGES, get_suffix

MAX_OWN_BYTES: Final = MIB
MAX_LIBRARY_BYTES: Final = MIB // 8
MAX_FILES: Final = 200

_HEADER_BYTES: Final = 1500
_LIBRARY_PATH: Final = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]?party|external|deps|site-packages|hotel_(bot|engine|evaluator|proto))/"
    r"|_pb2(_grpc)?\.py$|[._]pb\.\w+$|\.min\.js$",
    re.IGNORECASE,
)
_LIBRARY_HEADER: Final = re.compile(
    rb"DO NOT EDIT|@generated|SPDX-License-Identifier|Permission is hereby granted|Licensed under the"
)
_LICENCE: Final = re.compile(r"(.+/)(licen[cs]e|copying)[^/]*", re.IGNORECASE)
_INSTALLED: Final = re.compile(r"(.*?)-[^/-]+\.dist-info/RECORD")
# Tools write these, and two authors who changed nothing would have the same.
_PROJECT_FILE: Final = re.compile(r".*\.(md|toml|lock|sum|mod)|(.*/)?package(-lock)?\.json")


@dataclass(frozen=True)
class SourceFile:
    path: str
    text: str
    is_library: bool
    """Whether it looks vendored or generated."""


@dataclass
class Sources:
    files: list[SourceFile] = field(default_factory=list)
    identity: str = ""
    """A hash of all that is not our starter, or empty if there is nothing else."""
    unread: list[str] = field(default_factory=list)
    """The author's own files that are past the limits, or an entry that is not source code."""
    model: str = ""
    """The path of a copy of one of the evaluator's models."""


def read_text(archive: ZipFile, path: str, limit: int = MAX_OWN_BYTES) -> str:
    with archive.open(path) as file:
        return _decode(file.read(limit))


def read_sources(package: IO[bytes], published: Published) -> Sources:
    with ZipFile(package) as archive:
        entry = tomllib.loads(archive.read(MANIFEST).decode())["entry"]
        # With the small files first, one huge file cannot push the others past the limit.
        members = sorted(archive.infolist(), key=lambda each: (each.filename != entry, each.file_size))
        folders = _find_library_folders(archive.namelist(), entry)
        sources, foreign = Sources(), []
        room = {False: MAX_OWN_BYTES, True: MAX_LIBRARY_BYTES}
        for member in members:
            path = member.filename
            if (member.CRC, member.file_size) in published.models:
                sources.model = path
            if _PROJECT_FILE.fullmatch(path) or _is_starter(archive, member, published):
                continue
            foreign.append((member.CRC, member.file_size))
            if get_suffix(path) not in (*LANGUAGES, get_suffix(entry)):
                continue
            with archive.open(member) as file:
                header = file.read(_HEADER_BYTES)
            is_library = path != entry and bool(
                path.startswith(folders) or _LIBRARY_PATH.search(path) or _LIBRARY_HEADER.search(header)
            )
            is_text = b"\0" not in header
            size = (
                min(member.file_size, room[is_library]) if is_text and len(sources.files) < MAX_FILES else 0
            )
            if size:
                room[is_library] -= size
                sources.files.append(SourceFile(path, read_text(archive, path, size), is_library))
            if size < member.file_size and not is_library and (is_text or path == entry):
                sources.unread.append(path)
    if foreign:
        sources.identity = hashlib.sha256(repr(sorted(foreign)).encode()).hexdigest()
    return sources


def _is_starter(archive: ZipFile, member: ZipInfo, published: Published) -> bool:
    return member.file_size <= MAX_LIBRARY_BYTES and published.is_starter(archive.read(member))


def _find_library_folders(paths: list[str], entry: str) -> tuple[str, ...]:
    """Return the subfolders that have a licence of their own, and what `pip install --target` left."""
    licensed = [found[1] for found in map(_LICENCE.fullmatch, paths) if found]
    installed = [
        found[1].lower() + end for found in map(_INSTALLED.fullmatch, paths) if found for end in "/."
    ]
    return tuple(folder for folder in licensed + installed if not entry.startswith(folder))


def _decode(data: bytes) -> str:
    """Lines end as Pygments counts them."""
    text = unicodedata.normalize("NFC", data.decode("utf-8-sig", errors="replace"))
    return text.replace("\r\n", "\n").replace("\r", "\n")
