"""Who may do what to a tournament, and in which state."""

from collections.abc import Collection

from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.errors import ConflictError, ForbiddenError
from hotel_platform.tournaments.models import Admission, Seeding, State, Tournament


def require_creator(user: Visitor) -> User:
    if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
        raise ForbiddenError("Only an organiser can create a tournament.")
    return user


def require_organiser(tournament: Tournament, user: Visitor) -> None:
    if not tournament.is_run_by(user):
        raise ForbiddenError("Only this tournament's organisers can do that.")


def require_state(tournament: Tournament, states: Collection[str], action: str) -> None:
    if tournament.state not in states:
        state = tournament.get_state_display().lower()
        raise ConflictError(f"You cannot {action} in the tournament's current state: {state}.")


def require_usable_ladder(tournament: Tournament, organisers: Collection[User]) -> None:
    """Seeds show the order of a ladder's standings. The message is public, so it names no ladder."""
    ladder = tournament.ladder
    if tournament.seeding != Seeding.LADDER or ladder is None or not ladder.is_private:
        return
    if not (tournament.is_private and any(map(ladder.is_run_by, organisers))):
        raise ConflictError(
            "The ladder for the seeding is private, so only a private tournament of one of its organisers "
            "can be seeded from it. Choose another seeding."
        )


def get_admission_error(tournament: Tournament, user: User) -> str:
    """Why the user cannot enter a bot now, or an empty string if they can."""
    deadline = tournament.deadline
    if tournament.state != State.REGISTRATION or (deadline and deadline <= timezone.now()):
        return "Registration is not open."
    if tournament.admission == Admission.INVITED and not tournament.invitations.filter(user=user).exists():
        return "This tournament is by invitation. Ask its organiser for one."
    return ""
