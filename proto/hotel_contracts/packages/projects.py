"""The extra clean-up for the project of a bot that speaks the line protocol.

A gRPC bot gets none of it, because it would change the digests of bots that are already stored.
"""

import json
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Final

from hotel_contracts.limits import MIB
from hotel_contracts.packages.ignore import CARGO_CHECKSUMS
from hotel_contracts.packages.scanning import Files
from hotel_contracts.packages.text import normalize_text
from hotel_engine.text import parse_json

_OUTPUT_BY_BUILD_FILE: Final = {
    "Cargo.toml": "target",
    "pom.xml": "target",
    "build.gradle": "build",
    "build.gradle.kts": "build",
    "tsconfig.json": "dist",
}
_CODE_SUFFIXES: Final = (".java", ".rs", ".go", ".ts", ".mts", ".cts", "go.mod", "go.sum", ".lock", ".gradle")


def find_build_output(paths: Collection[str], entry: str) -> set[str]:
    """Return the files that the author's own tools built, unless the entry is one of them."""
    folders = {
        posixpath.join(folder, _OUTPUT_BY_BUILD_FILE[name])
        for folder, name in map(posixpath.split, paths)
        if name in _OUTPUT_BY_BUILD_FILE and "vendor" not in folder.split("/")
    }
    output = {path for path in paths if folders and not folders.isdisjoint(_list_prefixes(path))}
    return set() if entry in output else output


def clean_project(files: Files) -> dict[str, bytes]:
    return {path: _clean_file(path, data) for path, data in files.items()}


def _clean_file(path: str, data: bytes) -> bytes:
    if posixpath.basename(path) == CARGO_CHECKSUMS and len(data) <= MIB:
        # The clean-up drops a crate's hidden files and changes its line endings, so the checksums of single
        # files no longer hold. The crate's own checksum stays, which Cargo compares with Cargo.lock.
        with suppress(ValueError, AttributeError):
            return json.dumps({"files": {}, "package": parse_json(data).get("package")}).encode()
    return normalize_text(path, data, is_code=True) if path.lower().endswith(_CODE_SUFFIXES) else data


def _list_prefixes(path: str) -> Iterator[str]:
    """Yield the folders that the path is in."""
    return accumulate(path.split("/")[:-1], "{}/{}".format)
