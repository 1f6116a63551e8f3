"""Making and deleting users, invitations and API tokens."""

import re
from collections.abc import Mapping
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from hotel_platform import hooks
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import Invitation, PasswordLink, ResetRequest, User
from hotel_platform.core.errors import ConflictError, ForbiddenError, QuotaError, RefusedError
from hotel_platform.core.tokens import new_token, token_digest

MAX_NAME_LENGTH = 40
MAX_TOKENS = 50
INVITATION_LIFE = timedelta(days=14)
_RESERVED = re.compile(r"house|deleted-\d+", re.IGNORECASE)
_TAKEN = "That name is taken. Choose another, or log in."


def check_spelling(name: str) -> None:
    """Raise `ValidationError` unless an account could have this name."""
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most.")
    UnicodeUsernameValidator(message="A name is made of letters, digits and @ . + - _ with no spaces.")(name)
    if _RESERVED.fullmatch(name):
        raise ValidationError(_TAKEN)


def check_username(name: str) -> None:
    """Raise `ValidationError` unless a new user may have this name."""
    check_spelling(name)
    if User.objects.filter(username__iexact=name).exists():
        raise ValidationError(_TAKEN)


def name_tried(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Whose failed log-ins an attempt counts towards: every spelling of a name is the same account."""
    name = (credentials or request.POST).get("username") or ""
    return User.normalize_username(name).strip().lower().replace("\0", "")[:150]


def sign_up(username: str, password: str, invitation: Invitation | None = None, email: str = "") -> User:
    user = User(username=username, email=email)
    if invitation:
        user.is_organiser, user.is_superuser = invitation.makes_organiser, invitation.makes_operator
    user.set_password(password)  # Slow by design, so not while the database is locked.
    try:
        with transaction.atomic():
            if invitation and not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
                raise ConflictError("This link has just been used by someone else.")
            user.save()
    except IntegrityError:
        raise ConflictError(_TAKEN) from None
    return user


@transaction.atomic
def ensure_user(username: str, *, organiser: bool) -> User:
    """The user of this name, made without a password if need be. An organiser is never demoted."""
    username = User.normalize_username(username)
    user = User.objects.named(username)
    if user is None:
        try:
            check_username(username)
        except ValidationError as error:
            raise RefusedError(" ".join(error.messages)) from None
        user = User.objects.create_user(username)
    if organiser:
        user.is_organiser = True
        user.save(update_fields=["is_organiser"])
    return user


@transaction.atomic
def first_organiser_link() -> str | None:
    """A new link that replaces the last one, or None once someone can log in as operator."""
    Invitation.objects.filter(created_by=None).delete()
    if User.objects.filter(is_superuser=True, is_active=True).exclude(password__startswith="!").exists():
        return None
    return _save_invitation(Invitation(makes_organiser=True, makes_operator=True))


@transaction.atomic
def invite(count: int, *, organiser: bool, by: User) -> list[str]:
    """Links at each of which one person can sign up."""
    if not by.is_organiser or (organiser and not by.is_superuser):
        raise ForbiddenError("An organiser invites authors, and only the operator invites organisers.")
    if conf.SIGN_UP is conf.SignUp.CLOSED and not organiser:
        raise ForbiddenError("Sign-up is closed here. A class's roster can still make accounts.")
    until = timezone.now() + INVITATION_LIFE
    return [
        _save_invitation(Invitation(makes_organiser=organiser, created_by=by, expires_at=until))
        for _ in range(count)
    ]


def _save_invitation(invitation: Invitation) -> str:
    token = new_token()
    invitation.digest = token_digest(token)
    invitation.save()
    return f"{settings.HOTEL_URL}{reverse('invitation', args=[token])}"


def find_invitation(token: str) -> Invitation:
    live = Invitation.objects.exclude(expires_at__lt=timezone.now())
    invitation = live.filter(digest=token_digest(token)).first()
    if invitation is None:
        raise ConflictError("This link has been used, or is out of date. Log in, or ask for a new link.")
    return invitation


def may_sign_up(invitation: Invitation | None) -> bool:
    if invitation is None:
        return conf.SIGN_UP is conf.SignUp.OPEN
    return conf.SIGN_UP is not conf.SignUp.CLOSED or invitation.makes_organiser


@transaction.atomic
def set_organiser(user: User, is_organiser: bool, *, by: User) -> None:
    if not by.is_superuser:
        raise ForbiddenError("Only the arena's operator chooses organisers.")
    if user.is_superuser and not is_organiser:
        raise RefusedError("An operator is always an organiser.")
    user.is_organiser = is_organiser
    user.save(update_fields=["is_organiser"])
    if not is_organiser:
        user.sign_up_invitations.all().delete()


@transaction.atomic
def delete_account(user: User) -> None:
    """Results stay, so the row does, with nothing in it that names or admits anyone."""
    user = User.objects.select_for_update().get(pk=user.pk)  # Waits for an upload of theirs to end.
    hooks.on_user_deleted.call(user)
    AuthToken.objects.filter(user=user).delete()
    PasswordLink.objects.filter(Q(user=user) | Q(issued_by=user)).delete()
    ResetRequest.objects.filter(user=user).delete()
    AccessAttempt.objects.filter(username=user.username.lower()).delete()
    user.sign_up_invitations.all().delete()
    user.username, user.email, user.last_login = f"deleted-{user.pk}", "", None
    user.is_active = user.is_organiser = user.is_superuser = user.is_staff = False
    user.set_unusable_password()
    user.save()


def make_token(user: User) -> str:
    """A new API token. Only its hash is kept."""
    if AuthToken.objects.filter(user=user).count() >= MAX_TOKENS:
        raise QuotaError(f"An account has {MAX_TOKENS} API tokens at most. Revoke one on the tokens page.")
    return str(AuthToken.objects.create(user)[1])


def revoke_token(user: User, key: str) -> bool:
    """False if the user has none that starts with `key`, which is stored in the clear to tell them apart."""
    return bool(AuthToken.objects.filter(user=user, token_key=key).delete()[0])
