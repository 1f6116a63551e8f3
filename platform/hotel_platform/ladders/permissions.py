from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.errors import ConflictError, ForbiddenError
from hotel_platform.ladders.models import Ladder


def require_organiser(ladder: Ladder, user: Visitor) -> None:
    if not ladder.is_run_by(user):
        raise ForbiddenError(f"Only the organisers of {ladder} may do this.")


def require_ladder_creator(user: User) -> None:
    if not (user.is_organiser or user.is_superuser):
        raise ForbiddenError("Only an organiser can create a ladder.")


def require_not_archived(ladder: Ladder) -> None:
    if ladder.is_archived:
        raise ConflictError(f"{ladder} is archived. Its organisers can restore it.")
