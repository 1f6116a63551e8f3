"""How long each owner waited, and what would have been fair. docs/queue.md gives the definitions."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from benchmarks.night.evidence import Evidence, Job

# These repeat the docs' promises. If they were imported, a wrong value would move the checks with it.
_SHARES = {"build": 8, "ladder": 4, "comparison": 2, "superseded_build": 1}
_PAUSE_SECONDS = 10
_SLOW_SITTING_SECONDS = 30


class Span(NamedTuple):
    begin: float
    end: float


@dataclass(frozen=True)
class Wait:
    owner: str
    seconds: float
    sharing_seconds: float
    """How long an equal share of the category's slot time took to add up to one job."""
    hold_seconds: float

    @property
    def ratio(self) -> float:
        return self.seconds / (self.sharing_seconds + self.hold_seconds)


def get_slots(night: Evidence, category: str) -> float:
    """The category's part of the slots, when all four of the night's categories have work."""
    return night.size.slots * _SHARES[category] / sum(_SHARES.values())


def get_hold_seconds(night: Evidence, category: str) -> float:
    """How long a running job may keep its slot from a job of this category."""
    # A match pauses after the game in which its 10 s run out, and the longest build has the longest game.
    hold = _PAUSE_SECONDS + max((job.seconds for job in night.jobs if job.version), default=0.0)
    if category == "build":
        return hold
    lengths = (
        job.sitting_seconds if job.sitting_seconds >= _SLOW_SITTING_SECONDS else job.seconds
        for job in night.jobs
    )
    # Meanwhile the match lends its slot to builds, for as long again as it plays.
    return max([hold, *(2 * length for length in lengths)])


def measure_waits(night: Evidence, category: str) -> list[Wait]:
    """A wait that had not ended with the night counts as far as it got."""
    own = defaultdict[str, list[Job]](list)
    for job in night.jobs:
        if job.owner and (job.version if category == "build" else job.category == category):
            own[job.owner].append(job)
    spans = {owner: _find_spans(night, category, jobs) for owner, jobs in own.items()}
    changes = Counter[float]()
    for begin, end in (span for each in spans.values() for span in each):
        changes[begin] += 1
        changes[end] -= 1
    times = sorted(changes)
    waiting = list(accumulate(changes[time] for time in times))
    slots, hold = get_slots(night, category), get_hold_seconds(night, category)

    def get_sharing_seconds(span: Span, cost: float) -> float:
        for index in range(bisect_right(times, span.begin) - 1, len(times)):
            # An owner whose real wait has ended is still one of those who share.
            rate = slots / (waiting[index] + (times[index] >= span.end))
            length = times[index + 1] - times[index] if index + 1 < len(times) else math.inf
            if cost <= rate * length:
                return times[index] + cost / rate - span.begin
            cost -= rate * length
        raise AssertionError("The last interval has no end.")

    typical = _get_mean_seconds([job for jobs in own.values() for job in jobs])
    return [
        Wait(owner, span.end - span.begin, get_sharing_seconds(span, cost), hold)
        for owner, jobs in own.items()
        for cost in [max(typical, _get_mean_seconds(jobs))]
        for span in spans[owner]
    ]


def _get_mean_seconds(jobs: Sequence[Job]) -> float:
    return fmean([job.seconds for job in jobs if job.is_done] or [0.0])


def _find_spans(night: Evidence, category: str, jobs: Sequence[Job]) -> list[Span]:
    """Return the times in which this owner needed a queued job, and had none of the category running."""
    needs = list(_find_needs(night, jobs))
    runs = [
        Span(job.started_at, job.finished_at or night.ended_at)
        for job in jobs
        if job.started_at and job.category == category
    ]
    spans: list[Span] = []
    for begin, end in pairwise(sorted({time for span in needs + runs for time in span})):
        if _contains(needs, begin) and not _contains(runs, begin):
            spans.append(Span(spans.pop().begin if spans and spans[-1].end == begin else begin, end))
    return spans


def _contains(spans: Sequence[Span], time: float) -> bool:
    return any(span.begin <= time < span.end for span in spans)


def _find_needs(night: Evidence, jobs: Sequence[Job]) -> Iterator[Span]:
    """A build is not needed once a newer upload replaces it, unless that one is late or has failed."""
    uploads = {upload.version: upload for upload in night.uploads}
    for job in jobs:
        begin, end = job.queued_at, job.started_at or job.finished_at or night.ended_at
        for newer in sorted(jobs, key=lambda each: each.id):
            if not (job.version and newer.version and newer.id > job.id):
                continue
            upload = uploads[newer.version]
            if uploads[job.version].received_at <= night.deadline < upload.received_at:
                break
            yield Span(begin, min(end, newer.queued_at))
            begin = max(begin, night.ended_at if upload.works else newer.finished_at or night.ended_at)
        yield Span(begin, end)
