"""Making users, invitations and API tokens."""

from collections.abc import Mapping

from django.conf import settings
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse
from knox.models import AuthToken

from hotel_platform.accounts.models import Invitation, User
from hotel_platform.core.errors import ConflictError, QuotaError, RefusedError
from hotel_platform.core.tokens import new_token, token_digest

MAX_NAME_LENGTH = 40
MAX_TOKENS = 50
_TAKEN = "That name is taken. Choose another, or log in."


def check_username(name: str) -> None:
    """Raise `ValidationError` unless a new user may have this name."""
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(f"A name has {MAX_NAME_LENGTH} characters at most.")
    UnicodeUsernameValidator(message="A name is made of letters, digits and @ . + - _ with no spaces.")(name)
    if name.lower() == "house" or User.objects.filter(username__iexact=name).exists():
        raise ValidationError(_TAKEN)


def name_tried(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Whose failed log-ins an attempt counts towards: every spelling of a name is the same account."""
    name = (credentials or request.POST).get("username") or ""
    return User.normalize_username(name).strip().lower().replace("\0", "")[:150]


def sign_up(username: str, password: str, invitation: Invitation | None = None) -> User:
    operator = invitation is not None and invitation.makes_organiser
    user = User(username=username, is_organiser=operator, is_superuser=operator)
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
    user = User.objects.filter(username__iexact=username).first()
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
    Invitation.objects.filter(makes_organiser=True).delete()
    if User.objects.filter(is_superuser=True, is_active=True).exclude(password__startswith="!").exists():
        return None
    token = new_token()
    Invitation.objects.create(digest=token_digest(token), makes_organiser=True)
    return f"{settings.HOTEL_URL}{reverse('invitation', args=[token])}"


def find_invitation(token: str) -> Invitation:
    invitation = Invitation.objects.filter(digest=token_digest(token)).first()
    if invitation is None:
        raise ConflictError(
            "This link has been used, or replaced by a newer one. Log in, or ask for a new link."
        )
    return invitation


def make_token(user: User) -> str:
    """A new API token. Only its hash is kept."""
    if AuthToken.objects.filter(user=user).count() >= MAX_TOKENS:
        raise QuotaError(f"An account has {MAX_TOKENS} API tokens at most. Revoke one on the tokens page.")
    return str(AuthToken.objects.create(user)[1])


def revoke_token(user: User, key: str) -> None:
    """`key` is the start of the token, which is stored in the clear to tell tokens apart."""
    AuthToken.objects.filter(user=user, token_key=key).delete()
