from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.errors import ForbiddenError


def require_organiser(user: Visitor) -> User:
    if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
        raise ForbiddenError("This is for organisers. The arena's operator can make you one.")
    return user


def require_operator(user: Visitor) -> None:
    if not user.is_superuser:
        raise ForbiddenError("Only the arena's operator can manage worker tokens.")
