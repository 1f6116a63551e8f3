"""From draft to running, by the organiser's hand or by the clock; then pause, cancel and reveal."""

from collections.abc import Callable
from datetime import datetime
from typing import Final

from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.matches.models import Match
from hotel_platform.tournaments import field
from hotel_platform.tournaments.changes import (
    OvertakenError,
    changing,
    require_organiser,
    require_state,
    update_contest,
)
from hotel_platform.tournaments.history import call_off, load
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, State, Tournament


def _open(tournament: Tournament) -> None:
    require_state(tournament, [State.DRAFT, State.CLOSED], "open registration")
    now = timezone.now()
    tournament.state, tournament.opens_at = State.REGISTRATION, min(tournament.opens_at or now, now)
    if _has_come(tournament.closes_at):
        tournament.closes_at = None
    if _has_come(tournament.starts_at):
        tournament.starts_at = None
    tournament.entries.update(version=None, building=None)
    update_contest(tournament)


def _close(tournament: Tournament) -> None:
    require_state(tournament, [State.DRAFT, State.REGISTRATION], "close registration")
    deadline = min(filter(None, [tournament.closes_at, tournament.starts_at, timezone.now()]))
    tournament.state, tournament.closes_at = State.CLOSED, deadline
    tournament.opens_at = min(tournament.opens_at or deadline, deadline)
    field.freeze(tournament, deadline)
    update_contest(tournament)


def _start(tournament: Tournament) -> None:
    """If uploads from before the deadline are still being built, the scheduler starts it after them."""
    require_state(tournament, BEFORE_START, "start it")
    if tournament.state != State.CLOSED:
        _close(tournament)
    tournament.starts_at = timezone.now()
    if not field.awaited_builds(tournament):
        field.seed(tournament)
        tournament.state, tournament.has_work = State.RUNNING, True


def _pause(tournament: Tournament) -> None:
    require_state(tournament, [State.RUNNING], "pause it")
    tournament.state = State.PAUSED


def _resume(tournament: Tournament) -> None:
    require_state(tournament, [State.PAUSED], "resume it")
    tournament.state, tournament.has_work = State.RUNNING, True


def _cancel(tournament: Tournament) -> None:
    require_state(tournament, [*BEFORE_START, *UNDER_WAY], "cancel it")
    if tournament.state == State.DRAFT:
        tournament.opens_at = None  # It was never announced, and stays unseen.
    tournament.state = State.CANCELLED
    call_off(tournament, but=set())


def reveal(tournament: Tournament, wanted: int | None, *, by: Visitor) -> None:
    """The next round. If `wanted` names it, a double click or a second screen cannot show the one after."""
    require_organiser(tournament, by)
    with changing(tournament):
        if wanted and wanted <= tournament.paired and not tournament.holds_back(wanted):
            return
        number = tournament.held_from
        if number is None:
            raise ConflictError("No results are held back.")
        if wanted not in (None, number):
            raise ConflictError(f"The next round to reveal is {number}.")
        if not can_reveal(tournament):
            raise ConflictError(f"Round {number} is not decided yet.")
        tournament.held_from = number + 1
        _held_matches(tournament).filter(fixture__round=number).update(is_held=False)


def _reveal_all(tournament: Tournament) -> None:
    tournament.held_from = None
    _held_matches(tournament).update(is_held=False)


def _held_matches(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(contest=tournament.contest_id, is_held=True)


def can_reveal(tournament: Tournament) -> bool:
    number = tournament.held_from
    if number is None or number > tournament.paired:
        return False
    return number < tournament.paired or not load(tournament).open_matches()


ACTIONS: Final[dict[str, Callable[[Tournament], None]]] = {
    "open": _open,
    "close": _close,
    "start": _start,
    "pause": _pause,
    "resume": _resume,
    "cancel": _cancel,
    "reveal-all": _reveal_all,
}


def act(tournament: Tournament, action: str, *, by: Visitor) -> None:
    """`action` is one of `ACTIONS`."""
    require_organiser(tournament, by)
    with changing(tournament):
        tournament.problem = ""
        ACTIONS[action](tournament)


def abandon_unstarted(tournament: Tournament) -> None:
    """Its organiser has gone."""
    with changing(tournament):
        if tournament.state in BEFORE_START:
            _cancel(tournament)


def due_by_the_clock() -> QuerySet[Tournament]:
    now = timezone.now()
    return Tournament.objects.filter(
        Q(state=State.DRAFT, opens_at__lte=now)
        | Q(state__in=[State.DRAFT, State.REGISTRATION], closes_at__lte=now)
        | Q(state__in=BEFORE_START, starts_at__lte=now)
    )


def follow_the_clock(tournament: Tournament) -> None:
    """Take the steps whose time has come."""
    if tournament.state != State.CLOSED:
        closes = _has_come(tournament.closes_at) or _has_come(tournament.starts_at)
        with changing(tournament, as_read=True):
            (_close if closes else _open)(tournament)
    if not _has_come(tournament.starts_at) or field.awaited_builds(tournament):
        return
    try:
        with changing(tournament, as_read=True):
            _start(tournament)
    except OvertakenError:
        raise
    except RefusedError as error:
        with changing(tournament):
            if tournament.state == State.CLOSED:
                tournament.starts_at, tournament.problem = None, f"It could not start. {error}"


def _has_come(moment: datetime | None) -> bool:
    return moment is not None and moment <= timezone.now()
