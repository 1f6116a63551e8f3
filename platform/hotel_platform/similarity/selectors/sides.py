"""Two versions' sources, with the lines that match. It uses stored fingerprints, and runs no lexer."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from statistics import mode
from typing import Final
from zipfile import ZipFile

from hotel_platform.similarity.comparison.prints import Prints
from hotel_platform.similarity.comparison.sources import MAX_OWN_BYTES, read_text
from hotel_platform.similarity.comparison.tokens import FilePrints
from hotel_platform.similarity.models import Fingerprints
from hotel_platform.similarity.selectors.scope import Submitted

_MAX_PASSAGES: Final = 2000


@dataclass(frozen=True)
class Passage:
    """Consecutive lines that all match, or all do not."""

    line: int
    text: str
    match: str
    """The `anchor` of the passage on the other side that has most in common with it, or empty."""
    anchor: str


@dataclass(frozen=True)
class ShownFile:
    path: str
    passages: list[Passage]

    @property
    def has_match(self) -> bool:
        return any(passage.match for passage in self.passages)


@dataclass(frozen=True)
class Side:
    by: Submitted
    since: datetime
    """When its author first uploaded most of the matching code."""
    files: list[ShownFile]
    left_out: list[str]


def get_prints(submitted: Submitted) -> Prints | None:
    stored = Fingerprints.objects.filter(package=submitted.version.package_id).first()
    return Prints.unpack(stored.data) if stored else None


def build_sides(*sides: tuple[Submitted, datetime, Prints]) -> list[Side]:
    one, other = (prints for _, _, prints in sides)
    common = (one.get_hashes(with_libraries=False) & other.get_hashes(with_libraries=True)) | (
        one.get_hashes(with_libraries=True) & other.get_hashes(with_libraries=False)
    )
    spans = [_find_spans(name, prints, common) for name, prints in zip("ab", (one, other), strict=True)]
    return [_build_side(*side, spans[at], spans[1 - at]) for at, side in enumerate(sides)]


@dataclass
class _Span:
    path: str
    first: int
    last: int
    hashes: set[int]
    anchor: str


def _find_spans(name: str, prints: Prints, common: set[int]) -> list[_Span]:
    spans: list[_Span] = []
    for path, file in prints.files.items():
        for each, first, last in _list_runs(file, common):
            if spans and spans[-1].path == path and first <= spans[-1].last:
                spans[-1].last = last
                spans[-1].hashes.add(each)
            elif len(spans) < _MAX_PASSAGES:
                spans.append(_Span(path, first, last, {each}, f"{name}{len(spans) + 1}"))
    return spans


def _list_runs(file: FilePrints, common: set[int]) -> list[tuple[int, int, int]]:
    return [
        run for run in zip(file.hashes, file.first_lines, file.last_lines, strict=True) if run[0] in common
    ]


def _build_side(by: Submitted, since: datetime, prints: Prints, own: list[_Span], other: list[_Span]) -> Side:
    by_path = {path: list(spans) for path, spans in groupby(own, key=lambda span: span.path)}
    paths = [path for path in prints.files if path in by_path or path not in prints.libraries]
    places = {each: span for span in other for each in span.hashes}
    assert by.version.package is not None
    files, room = [], 2 * MAX_OWN_BYTES
    with by.version.package.file.open("rb") as package, ZipFile(package) as archive:
        for path in sorted(paths, key=lambda path: (path not in by_path, path)):
            text = read_text(archive, path, min(room, MAX_OWN_BYTES))
            room -= len(text)
            files.append(ShownFile(path, _split(text, by_path.get(path, []), places)))
        return Side(by, since, files, [path for path in archive.namelist() if path not in paths])


def _split(text: str, spans: list[_Span], places: dict[int, _Span]) -> list[Passage]:
    lines, passages, done = text.removesuffix("\n").split("\n"), [], 0

    def add(until: int, match: str = "", anchor: str = "") -> None:
        if part := lines[done:until]:
            passages.append(Passage(done + 1, "\n".join(part), match, anchor))

    for span in spans:
        add(span.first - 1)
        done = span.first - 1
        anchors = [places[each].anchor for each in sorted(span.hashes) if each in places]
        add(span.last, mode(anchors) if anchors else span.anchor, span.anchor)
        done = span.last
    add(len(lines))
    return passages
