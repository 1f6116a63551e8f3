"""The fingerprints of whole packages, without the published code."""

import zlib
from collections.abc import Sequence
from itertools import compress
from pathlib import PurePosixPath
from typing import Final, Self

import msgspec

from hotel_platform.similarity.comparison.published import Published
from hotel_platform.similarity.comparison.reader import fingerprint_files
from hotel_platform.similarity.comparison.sources import Sources
from hotel_platform.similarity.comparison.tokens import EVALUATOR, FilePrints, get_suffix

# A file copies one of our programs if it has this many of its fingerprints, or half of them.
_MIN_BORROWED: Final = 60


class Borrowing(msgspec.Struct, frozen=True):
    """A use of the house bots or the evaluator."""

    what: str
    how: str
    """Either "imports" or "copies"."""
    file: str


class Prints(msgspec.Struct):
    identity: str
    """As in `Sources`."""
    files: dict[str, FilePrints] = {}
    libraries: list[str] = []
    """Those of `files` that look vendored or generated."""
    unread: list[str] = []
    borrowings: list[Borrowing] = []

    def get_hashes(self, *, with_libraries: bool) -> set[int]:
        paths = self.files.keys() - (() if with_libraries else self.libraries)
        return set().union(*(self.files[path].hashes for path in paths))

    def pack(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Self:
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls)


def fingerprint_packages(packages: Sequence[Sources], published: Published) -> list[Prints]:
    """A file that several of the packages have is read once."""
    texts = list({(f"file{get_suffix(file.path)}", file.text) for each in packages for file in each.files})
    found = dict(zip(texts, fingerprint_files(texts, published.api_names), strict=True))
    results = []
    for sources in packages:
        prints = Prints(sources.identity, unread=list(sources.unread))
        if sources.model:
            prints.borrowings.append(Borrowing(EVALUATOR, "copies", sources.model))
        for file in sources.files:
            if (raw := found[f"file{get_suffix(file.path)}", file.text]) is None:
                prints.unread += [] if file.is_library else [file.path]
                continue
            prints.borrowings += _find_borrowings(file.path, raw, published)
            prints.libraries += [file.path] if file.is_library else []
            keep = [each not in published.hashes for each in raw.hashes]
            columns = (raw.hashes, raw.first_lines, raw.last_lines)
            hashes, first_lines, last_lines = (list(compress(column, keep)) for column in columns)
            prints.files[file.path] = FilePrints(hashes, first_lines, last_lines)
        results.append(prints)
    return results


def _find_borrowings(path: str, raw: FilePrints, published: Published) -> list[Borrowing]:
    # A test that plays against a house bot is no part of the bot.
    is_test = PurePosixPath(path).name.startswith("test_")
    return [Borrowing(what, "imports", path) for what in raw.imports if not is_test] + [
        Borrowing(what, "copies", path)
        for what, hashes in published.originals.items()
        if len(hashes.intersection(raw.hashes)) > min(_MIN_BORROWED, len(hashes) / 2)
    ]
