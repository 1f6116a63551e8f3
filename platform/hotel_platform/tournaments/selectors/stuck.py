"""Matches that the workers cannot play. Only organisers may see them, since they can leak held rounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Final

from django.db.models import Q
from django.utils import timezone

from hotel_platform.jobs.models import JobState
from hotel_platform.jobs.selectors import describe_missing_worker, list_live_runtimes
from hotel_platform.tournaments.models import Fixture, Tournament

_MAX_WAIT: Final = timedelta(minutes=5)
"""How long a match may wait for a suitable worker, as during a restart, before the organiser is alerted."""


@dataclass(frozen=True)
class StuckMatch:
    """A match that blocks its round until the organiser acts."""

    fixture: Fixture
    reason: str
    can_retry: bool


def find_stuck_matches(tournaments: Iterable[Tournament]) -> list[StuckMatch]:
    ended = Q(match__job__state__in=[JobState.ABANDONED, JobState.CANCELLED])
    waiting = Q(match__job__state=JobState.QUEUED, match__job__queued_at__lt=timezone.now() - _MAX_WAIT)
    candidates = Fixture.objects.filter(ended | waiting, is_open=True, tournament__in=tournaments)
    rows = candidates.select_related("tournament", "match__job").defer("tournament__field").order_by("pk")
    fixtures = list(rows.prefetch_related("match__entrants__version"))
    workers = list_live_runtimes() if fixtures else []
    return [stuck for fixture in fixtures if (stuck := _diagnose(fixture, workers))]


def _diagnose(fixture: Fixture, workers: list[set[str]]) -> StuckMatch | None:
    job = fixture.match.job
    if job.state == JobState.ABANDONED:
        return StuckMatch(fixture, f"Workers gave up after {job.failures} attempts: {job.last_error}", True)
    if job.state == JobState.CANCELLED:
        return StuckMatch(fixture, "The match was cancelled on the page Workers and jobs.", True)
    needed = {runtime for entrant in fixture.match.entrants.all() for runtime in entrant.version.runtimes}
    if reason := describe_missing_worker(needed, workers):
        return StuckMatch(fixture, f"{reason} It will be played when the operator provides one.", False)
    return None


def get_stuck_match(tournament: Tournament, number: int, table: int) -> StuckMatch | None:
    matches = find_stuck_matches([tournament])
    return next((stuck for stuck in matches if stuck.fixture.key[:2] == (number, table)), None)
