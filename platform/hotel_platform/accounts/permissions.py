"""Who may do what. The `require_` functions return the user, or raise an error that becomes a 403."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from hotel_platform import hooks
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.core.errors import ForbiddenError


def require_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def require_organiser(request: HttpRequest) -> User:
    user = require_user(request)
    if not user.is_organiser:
        raise ForbiddenError("This is for organisers. The arena's operator can make you one.")
    return user


def require_operator(user: User) -> User:
    if not user.is_superuser:
        raise ForbiddenError("Only the arena's operator chooses organisers.")
    return user


def is_privileged(user: User) -> bool:
    """A password link from an organiser never works for such an account."""
    return user.is_organiser or user.is_superuser


def may_sign_up(invitation: Invitation | None) -> bool:
    if invitation is None:
        return conf.SIGN_UP is conf.SignUp.OPEN
    return conf.SIGN_UP is not conf.SignUp.CLOSED or invitation.makes_organiser


def may_sign_up_with_password(invitation: Invitation | None) -> bool:
    """A typed address proves nothing, so where only some domains are allowed this needs an invitation."""
    return conf.PASSWORDS and may_sign_up(invitation) and bool(invitation or not conf.SIGN_IN_DOMAINS)


def can_log_in(user: User) -> bool:
    return (conf.PASSWORDS and user.has_usable_password()) or any(hooks.can_sign_in.call(user))


def require_passwords() -> None:
    if not conf.PASSWORDS:
        raise ForbiddenError("This arena uses no passwords. Sign in with a button on the log-in page.")
