"""Who organises a tournament. When its first organiser goes, the longest-standing account takes over."""

from collections.abc import Collection

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core import audit
from hotel_platform.core.errors import RefusedError
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.services.locking import lock_for_update


def set_organisers(tournament: Tournament, users: Collection[User], *, by: Visitor) -> None:
    """The caller has checked that each is an organiser of the arena, and saves the tournament."""
    if not users:
        raise RefusedError("A tournament needs an organiser. Name another before you leave.")
    before = set(tournament.organisers)
    _store(tournament, users)
    for user in sorted(before ^ set(users), key=lambda each: each.pk):
        verb = "Removed" if user in before else "Added"
        audit.record(
            by, "tournament.organiser", f"{verb} this user as an organiser.", event=tournament, user=user
        )


def drop_organiser(tournament: Tournament, user: User) -> None:
    """For an account that is being deleted. With nobody to take over, it stays the first organiser."""
    with lock_for_update(tournament):
        others = [each for each in tournament.organisers if each != user and each.is_organiser]
        _store(tournament, others or [tournament.organiser])


def _store(tournament: Tournament, users: Collection[User]) -> None:
    if tournament.organiser not in users:
        tournament.organiser = min(users, key=lambda each: each.pk)
    tournament.co_organisers.set(set(users) - {tournament.organiser})
