"""A stored report, reduced to what its organiser may read now."""

from dataclasses import dataclass
from datetime import datetime

import msgspec

from hotel_platform.similarity.comparison.scores import MIN_SHARED
from hotel_platform.similarity.models import Findings, Report, StoredPair
from hotel_platform.similarity.selectors.scope import Scope, Submitted


@dataclass(frozen=True)
class Pair:
    rank: int
    first: Submitted
    second: Submitted
    found: StoredPair

    @property
    def is_slight(self) -> bool:
        """Two authors who change one number in a starter can upload identical files by chance."""
        return self.found.shared < MIN_SHARED


@dataclass(frozen=True)
class Borrower:
    by: Submitted
    what: str
    how: str
    file: str


@dataclass(frozen=True)
class Unread:
    by: Submitted
    files: list[str]


@dataclass(frozen=True)
class Reading:
    is_current: bool
    compared_at: datetime | None
    versions: int
    pairs: list[Pair]
    borrowed: list[Borrower]
    unread: list[Unread]


def read_findings(report: Report, scope: Scope) -> Reading:
    findings, versions = msgspec.convert(report.findings, Findings), scope.versions
    pairs = [
        Pair(rank, versions[pair.first], versions[pair.second], pair)
        for rank, pair in enumerate(findings.pairs, start=1)
        if pair.first in versions and pair.second in versions
    ]
    return Reading(
        is_current=report.scope == scope.digest,
        compared_at=report.compared_at,
        versions=len(versions),
        pairs=[pair for pair in pairs if not pair.first.circle.overlaps(pair.second.circle)],
        borrowed=[
            Borrower(versions[pk], what, how, file)
            for pk, what, how, file in findings.borrowings
            if pk in versions
        ],
        unread=[Unread(versions[pk], files) for pk, files in findings.unread if pk in versions],
    )
