"""The code that the arena gives to everyone, which is no sign of copying between authors."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Final
from zlib import crc32

import pygments
from markdown_it import MarkdownIt

from hotel_platform.similarity.comparison.tokens import EVALUATOR, LANGUAGES, fingerprint_file, get_suffix

_STARTERS: Final = re.compile(
    r"hotel_cli/starters/|hotel_workers/runtimes/kits/(cxx|node|sources)/|docs/|examples/"
)
_ORIGINALS: Final = {
    "house:builder": "hotel_bot/house/builder.py",
    "house:master": "hotel_bot/house/master.py",
    "house:search": "hotel_bot/house/search.py",
    EVALUATOR: "hotel_evaluator/",
}
_LIBRARIES: Final = ("hotel_engine/", "hotel_bot/")
_MEMBER: Final = re.compile(r"(?:\.|::|->)([A-Za-z]\w*)")
# A starter's search example is turned on by changing false to true.
_INSIGNIFICANT: Final = re.compile(rb"\s+|true|false")
_SUFFIXES: Final = {"js": ".js", "ts": ".ts"} | {name: suffix for suffix, name in LANGUAGES.items()}


class Published:
    """`files` is what `hooks.published_files` gives."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    @cached_property
    def method(self) -> str:
        """It changes with anything that could change a fingerprint, including the code of this package."""
        code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        parts = [pygments.__version__.encode(), *code, *(self._files[path] for path in sorted(self._files))]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def is_starter(self, data: bytes) -> bool:
        """Whether this is a file of a starter or a kit, or an example in the guide."""
        return _INSIGNIFICANT.sub(b"", data) in self._starter_texts

    @cached_property
    def models(self) -> set[tuple[int, int]]:
        """The CRC and size of each of the evaluator's models, as a zip lists them."""
        return {(crc32(data), len(data)) for path, data in self._files.items() if path.endswith(".npz")}

    @cached_property
    def api_names(self) -> frozenset[str]:
        """The fields and methods of the SDK and the kits."""
        texts = [data for _, data in self._starters] + [data for _, data in self._select("hotel_bot/house/")]
        defined = re.findall(rb"def ([a-z]\w*)", self._files["hotel_engine/state.py"])
        return frozenset(_MEMBER.findall(b"\n".join(texts).decode())) | set(map(bytes.decode, defined))

    @cached_property
    def originals(self) -> dict[str, set[int]]:
        """The fingerprints of each house bot and of the evaluator, less those that the starters have too."""
        return {
            name: self._fingerprint(self._select(prefix)) - self._starter_hashes
            for name, prefix in _ORIGINALS.items()
        }

    @cached_property
    def hashes(self) -> set[int]:
        return self._fingerprint(self._select(_LIBRARIES)).union(
            self._starter_hashes, *self.originals.values()
        )

    @cached_property
    def _starters(self) -> list[tuple[str, bytes]]:
        return [
            each for path, data in self._files.items() if _STARTERS.match(path) for each in _open(path, data)
        ]

    @cached_property
    def _starter_texts(self) -> set[bytes]:
        return {_INSIGNIFICANT.sub(b"", data) for _, data in self._starters}

    @cached_property
    def _starter_hashes(self) -> set[int]:
        return self._fingerprint(self._starters)

    def _select(self, prefixes: str | tuple[str, ...]) -> list[tuple[str, bytes]]:
        return [(path, data) for path, data in self._files.items() if path.startswith(prefixes)]

    def _fingerprint(self, files: list[tuple[str, bytes]]) -> set[int]:
        sources = [(path, data.decode()) for path, data in files if get_suffix(path) in LANGUAGES]
        return {
            each for path, text in sources for each in fingerprint_file(path, text, self.api_names).hashes
        }


def _open(path: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the file, or the examples in a page of the guide."""
    if not path.startswith("docs/"):
        yield path.removesuffix(".in"), data
        return
    for block in MarkdownIt().disable("inline").parse(data.decode()):
        if block.type == "fence" and block.info in _SUFFIXES:
            yield f"example{_SUFFIXES[block.info]}", block.content.encode()
