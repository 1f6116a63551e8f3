"""A tournament's changes of state, made by its organiser or on schedule, and revealing held rounds."""

from collections.abc import Callable
from datetime import datetime
from typing import Final

from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, State, Tournament
from hotel_platform.tournaments.permissions import require_organiser, require_state
from hotel_platform.tournaments.selectors.history import can_reveal
from hotel_platform.tournaments.services.locking import ConcurrentChangeError, lock_for_update, sync_contest
from hotel_platform.tournaments.services.rounds import cancel_open_matches
from hotel_platform.tournaments.services.seeding import freeze_versions, get_pending_builds, seed_entrants


def _open(tournament: Tournament) -> None:
    require_state(tournament, [State.DRAFT, State.CLOSED], "open registration")
    now = timezone.now()
    tournament.state, tournament.opens_at = State.REGISTRATION, min(tournament.opens_at or now, now)
    if _has_passed(tournament.closes_at):
        tournament.closes_at = None
    if _has_passed(tournament.starts_at):
        tournament.starts_at = None
    tournament.entries.update(version=None, building=None)
    sync_contest(tournament)


def _close(tournament: Tournament) -> None:
    require_state(tournament, [State.DRAFT, State.REGISTRATION], "close registration")
    deadline = min(filter(None, [tournament.closes_at, tournament.starts_at, timezone.now()]))
    tournament.state, tournament.closes_at = State.CLOSED, deadline
    tournament.opens_at = min(tournament.opens_at or deadline, deadline)
    freeze_versions(tournament, deadline)
    sync_contest(tournament)


def _start(tournament: Tournament) -> None:
    """If versions uploaded in time are still being built, the scheduler starts it when they are done."""
    require_state(tournament, BEFORE_START, "start it")
    if tournament.state != State.CLOSED:
        _close(tournament)
    tournament.starts_at = timezone.now()
    if not get_pending_builds(tournament):
        seed_entrants(tournament)
        tournament.state, tournament.has_work = State.RUNNING, True


def _pause(tournament: Tournament) -> None:
    require_state(tournament, [State.RUNNING], "pause it")
    tournament.state = State.PAUSED


def _resume(tournament: Tournament) -> None:
    require_state(tournament, [State.PAUSED], "resume it")
    tournament.state, tournament.has_work = State.RUNNING, True


def _cancel(tournament: Tournament) -> None:
    require_state(tournament, [*BEFORE_START, *IN_PROGRESS], "cancel it")
    if tournament.state == State.DRAFT:
        tournament.opens_at = None  # It was never announced, so it stays hidden.
    tournament.state = State.CANCELLED
    cancel_open_matches(tournament)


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


def _reveal_all(tournament: Tournament) -> None:
    tournament.held_from = None
    _get_held_matches(tournament).update(is_held=False)


def _get_held_matches(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(contest=tournament.contest_id, is_held=True)


ACTIONS: Final[dict[str, Callable[[Tournament], None]]] = {
    "open": _open,
    "close": _close,
    "start": _start,
    "pause": _pause,
    "resume": _resume,
    "cancel": _cancel,
    "reveal-all": _reveal_all,
}


def apply_action(tournament: Tournament, action: str, *, by: Visitor) -> None:
    """`action` is one of `ACTIONS`."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        tournament.problem = ""
        ACTIONS[action](tournament)


def cancel_if_unstarted(tournament: Tournament) -> None:
    """Called when the organiser's account is deleted."""
    with lock_for_update(tournament):
        if tournament.state in BEFORE_START:
            _cancel(tournament)


def find_due_by_schedule() -> QuerySet[Tournament]:
    now = timezone.now()
    return Tournament.objects.filter(
        Q(state=State.DRAFT, opens_at__lte=now)
        | Q(state__in=[State.DRAFT, State.REGISTRATION], closes_at__lte=now)
        | Q(state__in=BEFORE_START, starts_at__lte=now)
    )


def apply_schedule(tournament: Tournament) -> None:
    """Open, close or start the tournament if the scheduled time has passed."""
    if tournament.state != State.CLOSED:
        closes = _has_passed(tournament.closes_at) or _has_passed(tournament.starts_at)
        with lock_for_update(tournament, if_unchanged=True):
            (_close if closes else _open)(tournament)
    if not _has_passed(tournament.starts_at) or get_pending_builds(tournament):
        return
    try:
        with lock_for_update(tournament, if_unchanged=True):
            _start(tournament)
    except ConcurrentChangeError:
        raise
    except RefusedError as error:
        with lock_for_update(tournament):
            if tournament.state == State.CLOSED:
                tournament.starts_at, tournament.problem = None, f"It could not start. {error}"


def _has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= timezone.now()
