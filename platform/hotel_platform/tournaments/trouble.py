"""Entrants who leave, and matches that the arena could not play."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Final

from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.jobs import services as jobs
from hotel_platform.jobs.models import JobState, Worker
from hotel_platform.tournaments.changes import changing, require_organiser, require_state
from hotel_platform.tournaments.history import load_with_new_results, store
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, Entry, Fixture, State, Tournament
from hotel_scoring.tournaments import ExitKind, Finished, Settlement

_PATIENCE: Final = timedelta(minutes=5)
"""How long a match may lack a worker, as in a restart, before the organiser hears of it."""


def withdraw(entry: Entry, *, by: Visitor, reason: str = "") -> None:
    """For its owner or the organiser. Before the start, the entry is simply removed."""
    if not (entry.tournament.is_run_by(by) or Bot.objects.owned_by(by).filter(pk=entry.bot_id).exists()):
        raise ForbiddenError("Only its owner or the organiser can withdraw a bot.")
    leave(entry, reason)


def leave(entry: Entry, reason: str) -> None:
    tournament = entry.tournament
    with changing(tournament):
        if tournament.state in BEFORE_START:
            Entry.objects.filter(pk=entry.pk).delete()
            return
        if tournament.shown_state not in UNDER_WAY:
            raise ConflictError("The tournament is over, so nobody can withdraw.")
        history, entrant = load_with_new_results(tournament), _entrant(entry)
        # No refusal if it changes nothing: that would tell of rounds that are held back.
        if entrant not in {left.entrant for left in history.exits} and history.due() != Finished():
            store(tournament, history.with_exit(entrant, ExitKind.WITHDRAWN, reason))


def disqualify(entry: Entry, reason: str, *, by: Visitor) -> None:
    """Also after the end. The reason is public."""
    tournament = entry.tournament
    require_organiser(tournament, by)
    if not reason.strip():
        raise RefusedError("A disqualification needs a reason, which everyone will see.")
    with changing(tournament):
        require_state(tournament, [*UNDER_WAY, State.FINISHED], "disqualify an entrant")
        history, entrant = load_with_new_results(tournament), _entrant(entry)
        if entrant in {left.entrant for left in history.exits}:
            raise ConflictError(f"{entry} has left already.")
        store(tournament, history.with_exit(entrant, ExitKind.DISQUALIFIED, reason))


def _entrant(entry: Entry) -> int:
    seed = Entry.objects.filter(pk=entry.pk).values_list("seed", flat=True).first()
    if seed is None:
        raise ConflictError(f"{entry} had no working version at the deadline, and does not play.")
    return seed - 1


@dataclass(frozen=True)
class Stuck:
    """A match that holds its round until the organiser acts."""

    fixture: Fixture
    why: str
    can_retry: bool


def stuck_matches(tournaments: QuerySet[Tournament]) -> list[Stuck]:
    """For organisers alone, since it tells of rounds that are held back."""
    ended = Q(match__job__state__in=[JobState.ABANDONED, JobState.CANCELLED])
    waiting = Q(match__job__state=JobState.QUEUED, match__job__queued_at__lt=timezone.now() - _PATIENCE)
    suspects = Fixture.objects.filter(ended | waiting, is_open=True, tournament__in=tournaments)
    rows = suspects.select_related("tournament", "match__job").defer("tournament__field").order_by("pk")
    fixtures = list(rows.prefetch_related("match__entrants__version"))
    offers = (
        [set(own) for own in Worker.objects.live().values_list("runtimes", flat=True)] if fixtures else []
    )
    return [stuck for fixture in fixtures if (stuck := _diagnose(fixture, offers))]


def _diagnose(fixture: Fixture, offers: list[set[str]]) -> Stuck | None:
    job = fixture.match.job
    if job.state == JobState.ABANDONED:
        return Stuck(fixture, f"Workers gave up after {job.failures} attempts: {job.last_error}", True)
    if job.state == JobState.CANCELLED:
        return Stuck(fixture, "The match was cancelled under Workers and jobs.", True)
    needed = {entrant.version.language for entrant in fixture.match.entrants.all()} - {""}
    if any(needed <= offer for offer in offers):
        return None
    lack = f"has {' and '.join(sorted(needed))}" if offers else "is running"
    return Stuck(fixture, f"No worker {lack}. It is played as soon as the operator starts one.", False)


def stuck_at(tournament: Tournament, number: int, table: int) -> Stuck | None:
    every = stuck_matches(Tournament.objects.filter(pk=tournament.pk))
    return next((stuck for stuck in every if stuck.fixture.place[:2] == (number, table)), None)


def _require_stuck(tournament: Tournament, number: int, table: int) -> Stuck:
    if stuck := stuck_at(tournament, number, table):
        return stuck
    raise ConflictError(f"Round {number}, table {table + 1} has no match that the arena could not play.")


def retry(tournament: Tournament, number: int, table: int, *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with changing(tournament):
        stuck = _require_stuck(tournament, number, table)
        if not stuck.can_retry:
            raise ConflictError(stuck.why)
        if stuck.fixture.match.job.state == JobState.ABANDONED:
            jobs.retry(stuck.fixture.match.job)
        else:
            stuck.fixture.delete()  # A cancelled job stays so: the table gets a new match.
            tournament.has_work = True


def settle(
    tournament: Tournament, number: int, table: int, ranks: Sequence[int], reason: str, *, by: Visitor
) -> None:
    """`ranks` are for the table's entrants in the order of their seeding. The reason is public."""
    require_organiser(tournament, by)
    with changing(tournament):
        _require_stuck(tournament, number, table)
        history = load_with_new_results(tournament)
        store(tournament, history.with_settlement(number, table, Settlement(tuple(ranks), reason)))
