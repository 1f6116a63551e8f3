"""Normalises the encoding and line endings of text files. Any other file is kept byte for byte."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from hotel_contracts.packages.errors import join_names
from hotel_engine.text import decode_text

# These lists are fixed, so that a digest does not depend on the runtimes that a machine declares.
_SOURCE_SUFFIXES = frozenset(".c .cc .cjs .cpp .cxx .h .hh .hpp .js .mjs .py .sh".split())  # noqa: SIM905
_TEXT_SUFFIXES = frozenset(
    ".cfg .cmake .csv .ini .json .jsonl .md .mk .proto .pyi .rst .toml .ts .tsv .txt .xml .yaml .yml".split()  # noqa: SIM905
)
_TEXT_NAMES = frozenset({"license", "makefile", "readme"})
_BOMS = re.compile(b"(?:" + codecs.BOM_UTF8 + b")*+")


def is_source(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _SOURCE_SUFFIXES


def is_lfs_pointer(data: bytes) -> bool:
    """Whether this is the stub that Git keeps for a large file, and that GitHub's zips may hold instead."""
    return data.startswith(b"version https://git-lfs.github.com/spec/")


def describe_lfs_pointers(paths: Iterable[str]) -> str:
    return (
        f"Instead of the real content, there is only a Git LFS pointer in {join_names(paths)}. "
        "Run `git lfs pull` in a clone, and pack that folder."
    )


def normalize_text(path: str, data: bytes, *, is_code: bool = False) -> bytes:
    """Remove byte-order marks from source and text files, and give them Unix line endings.

    With `is_code`, the file is source whatever its suffix.
    """
    is_code = is_code or is_source(path)
    boms = _BOMS.match(data)
    content = data[boms.end() :] if boms else data
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # `>` in Windows PowerShell writes UTF-16. No compiler reads it, but a bot may expect it in its data.
        with suppress(ValueError):
            return normalize_text(path, decode_text(content).encode(), is_code=True) if is_code else data
        return data
    name = PurePosixPath(path.lower())
    named_as_text = is_code or name.suffix in _TEXT_SUFFIXES or name.name in _TEXT_NAMES
    if b"\0" in content or not (named_as_text or content.startswith((b"#!/", b"#! /"))):
        return data
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
