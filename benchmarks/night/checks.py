"""The night's verdict. Each limit comes from the same night, so none depends on the machine's speed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from benchmarks.night.evidence import Evidence
from benchmarks.night.waits import get_hold_seconds, get_slots, measure_waits

_MAX_CHARGED_SECONDS = 60
_MAX_WAIT_RATIO = 2
_PARTS = 5


@dataclass(frozen=True)
class Verdict:
    figures: list[str]
    failures: list[str]


def check_responses(night: Evidence) -> Verdict:
    """The clients do not see the responses to workers, but the arena logs an error for each 5xx."""
    problems = Counter(f"{each.kind}: {each.problem}" for each in night.requests if each.problem)
    figures = (
        f"{len(night.requests):,} requests, of which {problems.total()} failed or were refused; "
        f"{len(night.logged_errors)} errors in the arena's log"
    )
    problems.update(night.logged_errors)
    return Verdict([figures], [f"{count} times: {problem}" for problem, count in problems.items()])


def check_leases(night: Evidence) -> Verdict:
    started, lost = (
        sum(bool(job.started_at) for job in night.jobs),
        [j for j in night.jobs if j.lost_attempts],
    )
    return Verdict(
        [f"{started:,} jobs started, of which {len(lost)} lost an attempt"],
        [f"Job {job.id} ({job.category}) lost {job.lost_attempts} attempts." for job in lost],
    )


def check_entries(night: Evidence) -> Verdict:
    failures = [
        f"The receipt for version {upload.version} has a time outside its request."
        for upload in night.uploads
        if not upload.sent_at <= upload.received_at <= upload.answered_at
    ]
    on_time = sorted((u for u in night.uploads if u.received_at <= night.deadline), key=lambda u: u.sent_at)
    expected = {upload.student: upload.version for upload in on_time if upload.works}
    students = sorted(expected.keys() | night.entries.keys())
    wrong = [name for name in students if night.entries.get(name) != expected.get(name)]
    failures += [f"{name} has version {night.entries.get(name)}, not {expected.get(name)}." for name in wrong]
    figures = [
        f"{len(on_time)} uploads in time, of which {sum(not upload.works for upload in on_time)} are broken, "
        f"and {len(night.uploads) - len(on_time)} late ones",
        f"{sum(u.sent_at <= night.deadline < u.received_at for u in night.uploads)} of the late ones "
        "were begun before the deadline",
        f"{len(students) - len(wrong)} of {len(students)} students have their last working upload in time",
        f"the night ended {night.ended_at - night.deadline:.0f} s after the deadline",
    ]
    return Verdict(figures, failures if expected else [*failures, "No upload came in time."])


def check_matches(night: Evidence) -> Verdict:
    """After a match, the other categories are owed their shares. The ladder must then have a slot again."""
    matches = [job for job in night.jobs if job.category == "ladder"]
    longest = min(_MAX_CHARGED_SECONDS, max((job.seconds for job in matches), default=0.0))
    limit = longest / get_slots(night, "ladder") + get_hold_seconds(night, "ladder")
    gap = _get_longest_gap(night, [at for (_, old), (at, new) in pairwise(night.ladder_games) if new > old])
    ends = [job.finished_at for job in matches if job.is_done and job.finished_at]
    ends = [end for end in ends if end >= night.began_at]
    parts = Counter(int(_PARTS * (end - night.began_at) / (night.ended_at - night.began_at)) for end in ends)
    seconds = defaultdict[str, float](float)
    for job in night.jobs:
        seconds[job.category + " with a sleeper" * job.has_sleeper] += job.seconds
    figures = [
        f"{night.ladder_games[-1][1] - night.ladder_games[0][1]:,} ladder games; "
        f"the longest time without one was {gap:.0f} s, and the limit is {limit:.0f} s",
        f"ladder matches that ended in each fifth of the night: {[parts[part] for part in range(_PARTS)]}; "
        f"the longest time without one was {_get_longest_gap(night, ends):.0f} s",
        "slot time: " + ", ".join(f"{name} {total:.0f} s" for name, total in sorted(seconds.items())),
    ]
    failures = [f"No ladder game ended for {gap:.0f} s."] if gap > limit else []
    return Verdict(figures, failures if ends else [*failures, "No ladder match ended."])


def _get_longest_gap(night: Evidence, times: Sequence[float]) -> float:
    return max(end - begin for begin, end in pairwise(sorted([night.began_at, *times, night.ended_at])))


def check_waits(night: Evidence) -> Verdict:
    figures, failures = [], []
    for category in ("build", "comparison"):
        if not (waits := sorted(measure_waits(night, category), key=lambda wait: wait.ratio)):
            failures.append(f"Nobody asked for a {category}.")
            continue
        seconds, worst = [wait.seconds for wait in waits], waits[-1]
        figures += [
            f"{len(waits)} waits for a {category}: "
            f"median {median(seconds):.0f} s, longest {max(seconds):.0f} s",
            f"  as a multiple of the fair wait: median {median(wait.ratio for wait in waits):.2f}, "
            f"highest {worst.ratio:.2f} ({worst.owner} waited {worst.seconds:.0f} s; fair was "
            f"{worst.sharing_seconds:.0f} s of sharing and {worst.hold_seconds:.0f} s to free a slot)",
            f"  {sum(wait.seconds > _MAX_WAIT_RATIO * wait.sharing_seconds for wait in waits)} of them were "
            "over twice the sharing time alone",
        ]
        failures += [
            f"{wait.owner} waited {wait.seconds:.0f} s for a {category}: {wait.ratio:.2f} times the fair wait"
            for wait in reversed(waits)
            if wait.ratio > _MAX_WAIT_RATIO
        ]
    return Verdict(figures, failures)


CHECKS: dict[str, Callable[[Evidence], Verdict]] = {
    "No 5xx, and no request refused": check_responses,
    "No lost lease": check_leases,
    "Every on-time version is counted": check_entries,
    "Matches go on throughout": check_matches,
    "Each wait is within twice the fair wait": check_waits,
}


def describe_latency(night: Evidence) -> Iterator[str]:
    yield "| Request | Count | Median, ms | 99%, ms | Longest, ms |\n|---|--:|--:|--:|--:|"
    for kind in sorted({request.kind for request in night.requests}):
        times = sorted(1000 * request.seconds for request in night.requests if request.kind == kind)
        figures = len(times), median(times), times[int(0.99 * len(times))], times[-1]
        yield f"| {kind} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |"
