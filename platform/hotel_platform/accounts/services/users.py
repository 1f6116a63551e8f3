"""Creating and deleting users and their API tokens."""

import re

from axes.models import AccessAttempt
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q
from knox.models import AuthToken

from hotel_platform import hooks
from hotel_platform.accounts.models import (
    ConfirmationRequest,
    Invitation,
    PasswordLink,
    ResetRequest,
    TerminalLogin,
    User,
)
from hotel_platform.accounts.permissions import is_privileged, require_operator
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, QuotaError, RefusedError

MAX_NAME_LENGTH = 40
MAX_TOKENS = 50
RESERVED_PATTERN = re.compile(r"house|deleted-\d+", re.IGNORECASE)
NAME_TAKEN = "That name is taken. Choose another, or log in."


def validate_username(name: str) -> None:
    """Raise `ValidationError` unless an account could have this name."""
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most.")
    UnicodeUsernameValidator(message="A name is made of letters, digits and @ . + - _ with no spaces.")(name)
    if RESERVED_PATTERN.fullmatch(name):
        raise ValidationError(NAME_TAKEN)


def validate_new_username(name: str) -> None:
    """Raise `ValidationError` unless a new user may have this name."""
    validate_username(name)
    if User.objects.logging_in_as(name).exists():
        raise ValidationError(NAME_TAKEN)
    if name.casefold() in get_reserved_names():
        raise ValidationError("A team has that name, or someone had it before. Choose another.")


def get_reserved_names() -> set[str]:
    """They are case-folded here, because SQLite ignores the case of ASCII letters only."""
    return {name.casefold() for names in hooks.reserved_names.call() for name in names}


def sign_up(
    username: str, password: str | None, invitation: Invitation | None = None, email: str = ""
) -> User:
    user = User(username=username, email=email)
    user.set_password(password)  # Hashing is slow, so it is done outside the transaction.
    try:
        with transaction.atomic():
            user.save()
            if invitation:
                use_invitation(invitation, user)
    except IntegrityError:
        raise ConflictError(NAME_TAKEN) from None
    return user


@transaction.atomic
def use_invitation(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ConflictError("This link has just been used by someone else.")
    if invitation.makes_organiser:
        user.is_organiser = True
        user.is_superuser |= invitation.makes_operator
        user.save(update_fields=["is_organiser", "is_superuser"])
        role = "an operator" if invitation.makes_operator else "an organiser"
        audit.record(invitation.created_by, "role.grant", f"Made this user {role}, by invitation.", user=user)


@transaction.atomic
def get_or_create_user(username: str, *, organiser: bool) -> User:
    """A new user has no password. An existing organiser is never demoted."""
    username = User.normalize_username(username)
    user = User.objects.named(username)
    if user is None:
        try:
            validate_new_username(username)
        except ValidationError as error:
            raise RefusedError(" ".join(error.messages)) from None
        user = User.objects.create_user(username)
    if organiser:
        user.is_organiser = True
        user.save(update_fields=["is_organiser"])
    return user


@transaction.atomic
def set_organiser(user: User, is_organiser: bool, *, by: User) -> None:
    require_operator(by)
    if user.is_superuser and not is_organiser:
        raise RefusedError("An operator is always an organiser.")
    _set_role(user, is_organiser, by)


def _set_role(user: User, is_organiser: bool, by: User | None) -> None:
    user.is_organiser = is_organiser
    if not User.objects.filter(pk=user.pk, is_organiser=not is_organiser).update(is_organiser=is_organiser):
        return
    if is_organiser:
        audit.record(by, "role.grant", "Made this user an organiser.", user=user)
    else:
        user.sign_up_invitations.all().delete()
        audit.record(by, "role.remove", "Dismissed this user as an organiser.", user=user)
    if by:
        hooks.on_role_set.call(user, by)


@transaction.atomic
def delete_account(user: User) -> None:
    """Results refer to the user's row, so it is kept, without any personal data or credentials."""
    hooks.before_author_action.call()
    user = User.objects.select_for_update().get(pk=user.pk)  # Waits for any upload by this user.
    hooks.on_user_deleted.call(user)
    if is_privileged(user):
        audit.record(user, "role.remove", "Deleted their own account, which ended their role.", user=user)
    AuthToken.objects.filter(user=user).delete()
    PasswordLink.objects.filter(Q(user=user) | Q(issued_by=user)).delete()
    for model in (ResetRequest, ConfirmationRequest, TerminalLogin):
        model.objects.filter(user=user).delete()
    AccessAttempt.objects.filter(username__in=user.login_names).delete()
    user.sign_up_invitations.all().delete()
    user.username, user.email, user.last_login = f"deleted-{user.pk}", "", None
    user.former_username, user.past_names, user.email_is_confirmed = "", [], False
    user.is_active = user.is_organiser = user.is_superuser = user.is_staff = False
    user.set_unusable_password()
    user.save()


def create_api_token(user: User) -> str:
    """Return a new API token. Only its hash is stored."""
    check_token_quota(user)
    return str(AuthToken.objects.create(user)[1])


def check_token_quota(user: User) -> None:
    if AuthToken.objects.filter(user=user).count() >= MAX_TOKENS:
        raise QuotaError(f"An account has {MAX_TOKENS} API tokens at most. Revoke one on the tokens page.")


@transaction.atomic
def issue_api_token(username: str, *, organiser: bool) -> str:
    """Return a new API token for any user, who is created if needed. For commands on the server."""
    user = get_or_create_user(username, organiser=False)
    if organiser:
        _set_role(user, True, None)
        hooks.on_role_set.call(user, None)
    audit.record(None, "api_token.issue", "Issued an API token for this user.", user=user)
    return create_api_token(user)


def revoke_api_token(user: User, key: str) -> bool:
    """Return False if the user has no such token. `key` is a token's start, which is stored unhashed."""
    return bool(AuthToken.objects.filter(user=user, token_key=key).delete()[0])
