"""Scoring every pair of authors, by products of sparse matrices of versions and fingerprints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Self

import numpy as np
from numpy.typing import NDArray

from hotel_platform.similarity.comparison.prints import Prints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_SCORE: Final = 0.25
MAX_PAIRS: Final = 2000
"""Identical uploads do not count towards it."""
MIN_SIZE: Final = 80
"""A smaller bot is scored as if it had this many fingerprints, since a few can match by chance."""
MIN_SHARED: Final = MIN_SIZE * MIN_SCORE
_FEW_AUTHORS: Final = 4
"""A fingerprint that more authors have weighs less, because it is probably an idiom or from a handout."""
_MAX_IDENTICAL: Final = 10
"""Of many authors with the same upload, each is paired only with this many of the earliest."""
_MOST: Final = 0.8

Hashes = NDArray[np.uint32]


@dataclass(frozen=True)
class Circle:
    """The users who wrote a version, and those with whom they may share code."""

    authors: frozenset[int]
    teammates: frozenset[int] = frozenset()
    team: int | None = None
    """The team whose bot it is."""
    teams: frozenset[int] = frozenset()
    """The authors' teams at its upload. They could read those teams' older bots, whoever wrote them."""

    def overlaps(self, other: "Circle") -> bool:
        return self._includes(other) or other._includes(self)

    def _includes(self, other: "Circle") -> bool:
        return other.team in self.teams or bool(other.authors & (self.authors | self.teammates))


@dataclass(frozen=True)
class Work:
    """One version."""

    author: str
    circle: Circle
    identity: str
    own: Hashes
    everything: Hashes
    """With its libraries, so that a copy is still found if it is moved to a folder called vendor."""

    @classmethod
    def from_prints(cls, author: str, circle: Circle, prints: Prints) -> Self:
        own = _to_array(prints.get_hashes(with_libraries=False))
        everything = _to_array(prints.get_hashes(with_libraries=True)) if prints.libraries else own
        return cls(author, circle, prints.identity, own, everything)


@dataclass(frozen=True)
class Likeness:
    """The closest two works of two authors, by their indexes. `first`'s author had the code first."""

    first: int
    second: int
    score: float
    shared: int
    """How many fingerprints they have in common."""
    is_identical: bool
    origins: tuple[int, int]
    """Each author's earliest work that had most of those."""


def compare(works: Sequence[Work], min_score: float = MIN_SCORE) -> list[Likeness]:
    """Return the alike pairs of authors, closest first. `works` must be in the order of their upload."""
    rows: dict[str, list[int]] = defaultdict(list)
    for index, work in enumerate(works):
        rows[work.author].append(index)

    def authors_of(one: int, other: int) -> frozenset[str]:
        return frozenset({works[one].author, works[other].author})

    identical: dict[frozenset[str], tuple[float, int, int]] = {}
    # If two authors have several uploads in common, the largest is shown.
    for one, other in sorted(_find_identical(works), key=lambda pair: -len(works[pair[0]].own)):
        identical.setdefault(authors_of(one, other), (1.0, one, other))
    similar: dict[frozenset[str], tuple[float, int, int]] = {}
    for score, _, one, other in sorted(_find_similar(works, list(rows.values()), min_score), reverse=True):
        if len(similar) < MAX_PAIRS and authors_of(one, other) not in identical:
            similar.setdefault(authors_of(one, other), (score, one, other))
    found = [_describe(works, rows, *each) for each in (*identical.values(), *similar.values())]
    return sorted(found, key=lambda each: (-each.score, -each.shared, each.first, each.second))


def _find_identical(works: Sequence[Work]) -> Iterator[tuple[int, int]]:
    groups: dict[str, list[int]] = defaultdict(list)
    for index, work in enumerate(works):
        if work.identity:
            earlier = groups[work.identity]
            others = (each for each in earlier if not _are_related(works[each], work))
            yield from ((each, index) for each, _ in zip(others, range(_MAX_IDENTICAL), strict=False))
            earlier.append(index)


def _find_similar(
    works: Sequence[Work], authors: list[list[int]], min_score: float
) -> Iterator[tuple[float, float, int, int]]:
    """For each author and each other, yield the score and the weight of their closest works, and those works.

    A score is the share of one work that is found in the other, so adding code to a copy does not lower it.
    """
    if len(authors) < 2:
        return
    used = [np.unique(np.concatenate([works[row].everything for row in rows])) for rows in authors]
    hashes, users = np.unique(np.concatenate(used), return_counts=True)
    weights = np.minimum(1.0, _FEW_AUTHORS / users)
    own = _to_matrix([work.own for work in works], hashes, weights)
    sizes = np.maximum(own.sum(axis=1), MIN_SIZE)
    # Most fingerprints belong to one author, and leaving them out makes the products cheap.
    holders = _to_matrix([work.everything for work in works], hashes, (users > 1).astype(float)).T.tocsr()
    for rows in authors:
        shared = (own[rows] @ holders).toarray()
        scores = (shared / sizes[rows, None]).round(3)
        shared[:, rows], scores[:, rows] = 0, -1
        mine, theirs = np.nonzero(scores >= min_score)
        seen = set()
        for at in np.lexsort((-shared[mine, theirs], -scores[mine, theirs])):
            row, other = mine[at], int(theirs[at])
            if works[other].author not in seen and not _are_related(works[rows[row]], works[other]):
                seen.add(works[other].author)
                yield float(scores[row, other]), float(shared[row, other]), rows[row], other


def _describe(works: Sequence[Work], rows: dict[str, list[int]], score: float, *pair: int) -> Likeness:
    one, other = (works[index] for index in pair)
    common = np.intersect1d(one.everything, other.everything, assume_unique=True)
    is_identical = bool(one.identity) and one.identity == other.identity

    def find_origin(index: int) -> int:
        # A few fingerprints could be in an earlier version by chance.
        earlier = rows[works[index].author] if len(common) >= MIN_SHARED else []
        found = (row for row in earlier if np.isin(common, works[row].everything).mean() >= _MOST)
        return next(found, index)

    (first_origin, first), (second_origin, second) = sorted((find_origin(index), index) for index in pair)
    return Likeness(first, second, score, len(common), is_identical, (first_origin, second_origin))


def _are_related(one: Work, other: Work) -> bool:
    return one.author == other.author or one.circle.overlaps(other.circle)


def _to_array(hashes: set[int]) -> Hashes:
    return np.sort(np.fromiter(hashes, np.uint32, len(hashes)))


def _to_matrix(rows: list[Hashes], hashes: Hashes, values: NDArray[np.float64]) -> "csr_array[np.float64]":
    from scipy.sparse import csr_array  # Imported here, because the web server does not need it.

    columns = np.searchsorted(hashes, np.concatenate(rows))
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((values[columns], columns, starts), shape=(len(rows), len(hashes)))
    matrix.eliminate_zeros()
    return matrix
