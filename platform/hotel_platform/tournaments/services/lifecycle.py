"""A tournament's changes of state, made by its organiser or on schedule, and revealing held rounds."""

from collections.abc import Callable
from datetime import datetime
from typing import Final

from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Entry, State, Tournament
from hotel_platform.tournaments.permissions import require_organiser, require_state
from hotel_platform.tournaments.selectors.history import can_reveal, refuse_rule_errors
from hotel_platform.tournaments.selectors.receipts import get_wait
from hotel_platform.tournaments.services import sealing
from hotel_platform.tournaments.services.locking import lock_for_update, sync_contest
from hotel_platform.tournaments.services.notices import notify_invited, notify_of_rulings
from hotel_platform.tournaments.services.rounds import cancel_open_matches
from hotel_platform.tournaments.services.seeding import seed_entrants

Step = Callable[[Tournament, Visitor | None], str | None]
"""Takes who acts, which is None for the scheduler, and may return a warning for them."""


def _open(tournament: Tournament, by: Visitor | None) -> str | None:
    require_state(tournament, [State.DRAFT, State.CLOSED], "open registration")
    warning, now = None, timezone.now()
    if tournament.state == State.CLOSED:
        warning = sealing.reopen_registration(tournament, by)
    else:
        audit.record(by, "tournament.open", "Opened registration.", event=tournament)
        notify_invited(tournament, list(tournament.invitations.values_list("user", flat=True)))
    tournament.state, tournament.opens_at = State.REGISTRATION, min(tournament.opens_at or now, now)
    if _has_passed(tournament.closes_at):
        tournament.closes_at = None
    if _has_passed(tournament.starts_at):
        tournament.starts_at = None
    sync_contest(tournament)
    return warning


def _close(tournament: Tournament, by: Visitor | None) -> str:
    require_state(tournament, [State.DRAFT, State.REGISTRATION], "close registration")
    return sealing.close_registration(tournament, by)


def _restore_deadline(tournament: Tournament, by: Visitor | None) -> None:
    require_state(tournament, [State.REGISTRATION], "restore the deadline")
    if tournament.discarded_deadline is None:
        raise ConflictError("Registration has not been reopened, so there is no deadline to restore.")
    sealing.restore_deadline(tournament, tournament.discarded_deadline, by)


def _start(tournament: Tournament, by: Visitor | None) -> str:
    """If there are builds or extensions to wait for, the scheduler starts it when they are done."""
    warning = _prepare_start(tournament, by)
    if wait := get_wait(tournament):
        audit.record(
            by, "tournament.request_start", f"Asked for the start, which waits for {wait}.", event=tournament
        )
        return f"{warning} The start waits for {wait}.".strip()
    _begin(tournament, by)
    return warning


def _start_without_waiting(tournament: Tournament, by: Visitor | None) -> str:
    """Extensions end now, and each entrant plays the newest version that is known to work."""
    warning = _prepare_start(tournament, by)
    extended = get_wait(tournament).extended
    tournament.entries.with_open_extension().update(extended_until=timezone.now())
    sealing.update_versions(tournament)
    cuts = [f"It cut short the extension of {entry}." for entry in extended]
    if builds := get_wait(tournament).builds:
        cuts.append(f"It did not wait for {sealing.list_versions(builds)} to be built.")
    _begin(tournament, by, *cuts)
    return " ".join([warning, *cuts]).strip()


def _prepare_start(tournament: Tournament, by: Visitor | None) -> str:
    require_state(tournament, BEFORE_START, "start it")
    warning = "" if tournament.state == State.CLOSED else _close(tournament, by)
    tournament.starts_at = timezone.now()
    return warning


def _begin(tournament: Tournament, by: Visitor | None, *remarks: str) -> None:
    # A build may have finished since the versions were last stored.
    sealing.update_versions(tournament)
    seed_entrants(tournament)
    tournament.state, tournament.has_work, tournament.starts_at = State.RUNNING, True, timezone.now()
    summary = " ".join([f"Started the tournament with {len(tournament.field)} entrants.", *remarks])
    audit.record(by, "tournament.start", summary, event=tournament)


def _pause(tournament: Tournament, by: Visitor | None) -> None:
    require_state(tournament, [State.RUNNING], "pause it")
    tournament.state = State.PAUSED
    audit.record(by, "tournament.pause", "Paused the tournament.", event=tournament)


def _resume(tournament: Tournament, by: Visitor | None) -> None:
    require_state(tournament, [State.PAUSED], "resume it")
    tournament.state, tournament.has_work = State.RUNNING, True
    audit.record(by, "tournament.resume", "Resumed the tournament.", event=tournament)


def _cancel(tournament: Tournament, by: Visitor | None) -> None:
    require_state(tournament, [*BEFORE_START, *IN_PROGRESS], "cancel it")
    if tournament.state == State.DRAFT:
        tournament.opens_at = None  # It was never announced, so it stays hidden.
    tournament.state = State.CANCELLED
    cancel_open_matches(tournament)
    audit.record(by, "tournament.cancel", "Cancelled the tournament.", event=tournament)


def reveal_round(tournament: Tournament, expected: int | None, *, by: Visitor) -> None:
    """Reveal the next held round. With `expected`, a repeated request does not reveal the one after."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        if expected and expected <= tournament.paired and not tournament.is_round_held(expected):
            return
        number = tournament.held_from
        if number is None:
            raise ConflictError("No results are held back.")
        if expected not in (None, number):
            raise ConflictError(f"The next round to reveal is {number}.")
        if not can_reveal(tournament):
            raise ConflictError(f"Round {number} is not decided yet.")
        tournament.held_from = number + 1
        _get_held_matches(tournament).filter(fixture__round=number).update(is_held=False)
        audit.record(by, "tournament.reveal", f"Revealed round {number}.", event=tournament)
        notify_of_rulings(tournament)


def _reveal_all(tournament: Tournament, by: Visitor | None) -> None:
    if tournament.held_from is not None:
        audit.record(by, "tournament.reveal_all", "Revealed every round.", event=tournament)
    tournament.held_from = None
    _get_held_matches(tournament).update(is_held=False)
    notify_of_rulings(tournament)


def _get_held_matches(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(contest=tournament.contest_id, is_held=True)


ACTIONS: Final[dict[str, Step]] = {
    "open": _open,
    "close": _close,
    "restore-deadline": _restore_deadline,
    "start": _start,
    "start-without-waiting": _start_without_waiting,
    "pause": _pause,
    "resume": _resume,
    "cancel": _cancel,
    "reveal-all": _reveal_all,
}


def apply_action(tournament: Tournament, action: str, *, by: Visitor) -> str:
    """`action` is one of `ACTIONS`. Return a warning for the organiser, or an empty string."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        tournament.problem = ""
        if tournament.state == State.CLOSED:
            sealing.update_versions(tournament)
        return ACTIONS[action](tournament, by) or ""


def cancel_if_unstarted(tournament: Tournament) -> None:
    """Called when the organiser's account is deleted."""
    with lock_for_update(tournament):
        if tournament.state in BEFORE_START:
            _cancel(tournament, None)


def find_due_by_schedule() -> QuerySet[Tournament]:
    now = timezone.now()
    building = Entry.objects.filter(building__isnull=False)
    awaited = (building | Entry.objects.with_open_extension()).values("tournament")
    return sealing.find_due_for_sealing(now) | Tournament.objects.filter(
        Q(state=State.DRAFT, opens_at__lte=now)
        | Q(state=State.CLOSED, starts_at__lte=now) & ~Q(pk__in=awaited) & ~Q(awaits_uploads_until__gt=now)
    )


def apply_schedule(tournament: Tournament) -> None:
    """Open, close or start the tournament if the scheduled time has passed."""
    with sealing.lock_and_catch_up(tournament):
        if tournament.state == State.DRAFT and _has_passed(tournament.opens_at):
            _open(tournament, None)
        if tournament.state != State.CLOSED or not _has_passed(tournament.starts_at) or get_wait(tournament):
            return
        try:
            with refuse_rule_errors():
                _begin(tournament, None)
        except RefusedError as error:
            tournament.starts_at, tournament.problem = None, f"It could not start. {error}"
            audit.record(None, "tournament.fail_start", tournament.problem, event=tournament)


def _has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= timezone.now()
