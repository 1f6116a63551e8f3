"""The one way to change a tournament: locked, afresh, and under a new stamp."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction

from hotel_platform.accounts.models import Visitor
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.matches.models import Contest
from hotel_platform.tournaments.models import State, Tournament
from hotel_scoring.tournaments import TournamentError


class OvertakenError(ConflictError):
    def __init__(self) -> None:
        super().__init__("Someone else has just changed or deleted this tournament. Look at it again.")


@contextmanager
def changing(tournament: Tournament, *, as_read: bool = False) -> Iterator[None]:
    """Reload the tournament, keep others off it, and save it at the end.

    With `as_read`, raises `OvertakenError` if it has changed since it was read. Slow work can thus be done
    beforehand, outside any transaction.
    """
    row = Tournament.objects.filter(pk=tournament.pk)
    with transaction.atomic():
        if not (row.filter(stamp=tournament.stamp) if as_read else row).update(stamp=uuid.uuid4()):
            raise OvertakenError
        tournament.refresh_from_db()
        with refusing():
            yield
        tournament.save()


@contextmanager
def refusing() -> Iterator[None]:
    """What the rules do not allow is the user's mistake."""
    try:
        yield
    except TournamentError as error:
        raise RefusedError(str(error)) from None


def update_contest(tournament: Tournament) -> None:
    """The list of matches names every contest that is not private, so one that is unannounced must be."""
    is_hidden = tournament.is_private or tournament.state == State.DRAFT or tournament.opens_at is None
    Contest.objects.filter(pk=tournament.contest_id).update(title=tournament.name, is_private=is_hidden)


def require_organiser(tournament: Tournament, user: Visitor) -> None:
    if not tournament.is_run_by(user):
        raise ForbiddenError("Only this tournament's organiser can do that.")


def require_state(tournament: Tournament, states: Collection[str], doing: str) -> None:
    if tournament.state not in states:
        now = tournament.get_state_display().lower()
        raise ConflictError(f"You cannot {doing} in the tournament's present state: {now}.")
