"""Text files with one spelling, however an editor saved them. Any other file is kept byte for byte."""

import codecs
import re
from contextlib import suppress
from pathlib import PurePosixPath

from hotel_engine.text import decode_text

# Fixed lists, so that a digest does not depend on the runtimes that a machine declares.
_SOURCE = frozenset(".c .cc .cjs .cpp .cxx .h .hh .hpp .js .mjs .py .sh".split())  # noqa: SIM905
_TEXT = frozenset(
    ".cfg .cmake .csv .ini .json .jsonl .md .mk .proto .pyi .rst .toml .ts .tsv .txt .xml .yaml .yml".split()  # noqa: SIM905
)
_TEXT_NAMES = frozenset({"license", "makefile", "readme"})
_MARKS = re.compile(b"(?:" + codecs.BOM_UTF8 + b")*+")


def is_source(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _SOURCE


def tidy_content(path: str, data: bytes) -> bytes:
    """Source and text without a byte-order mark, and with Unix line endings."""
    marks = _MARKS.match(data)
    bare = data[marks.end() :] if marks else data
    if bare.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # What `>` writes in Windows PowerShell. No compiler reads it, but a bot may read its data so.
        with suppress(ValueError):
            return tidy_content(path, decode_text(bare).encode()) if is_source(path) else data
        return data
    name = PurePosixPath(path.lower())
    named_as_text = is_source(path) or name.suffix in _TEXT or name.name in _TEXT_NAMES
    if b"\0" in bare or not (named_as_text or bare.startswith((b"#!/", b"#! /"))):
        return data
    return bare.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
