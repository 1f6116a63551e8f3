"""Who may do what to a tournament, and in which state."""

from collections.abc import Collection

from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.errors import ConflictError, ForbiddenError
from hotel_platform.tournaments.models import Admission, State, Tournament


def require_creator(user: Visitor) -> User:
    if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
        raise ForbiddenError("Only an organiser can create a tournament.")
    return user


def require_organiser(tournament: Tournament, user: Visitor) -> None:
    if not tournament.is_run_by(user):
        raise ForbiddenError("Only this tournament's organiser can do that.")


def require_state(tournament: Tournament, states: Collection[str], action: str) -> None:
    if tournament.state not in states:
        state = tournament.get_state_display().lower()
        raise ConflictError(f"You cannot {action} in the tournament's current state: {state}.")


def get_admission_error(tournament: Tournament, user: User) -> str:
    """Why the user cannot enter a bot now, or an empty string if they can."""
    deadline = tournament.deadline
    if tournament.state != State.REGISTRATION or (deadline and deadline <= timezone.now()):
        return "Registration is not open."
    if tournament.admission == Admission.INVITED and not tournament.invitations.filter(user=user).exists():
        return "This tournament is by invitation. Ask its organiser for one."
    return ""
