"""Changing a password or email address, and one-time password links."""

from dataclasses import dataclass
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.accounts.permissions import is_privileged
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.tokens import generate_code, hash_token, normalize_code

FIRST_LOGIN_LIFETIME = timedelta(days=14)
RESET_LIFETIME = timedelta(days=3)
_CODE_LENGTH = 20  # 98 bits, and short enough to type from paper.
_INVALID_LINK = "This link has been used, or is out of date. Log in, or ask for a new link."


@dataclass(frozen=True)
class IssuedLink:
    """A new link with its URL. Only a hash is stored, so the URL cannot be recovered later."""

    link: PasswordLink
    url: str


def build_password_link(
    user: User, *, by: User | None = None, lifetime: timedelta | None = None
) -> IssuedLink:
    """Return an unsaved link, which works after the caller has saved it."""
    code = generate_code(_CODE_LENGTH)
    lifetime = lifetime or (RESET_LIFETIME if user.has_usable_password() else FIRST_LOGIN_LIFETIME)
    link = PasswordLink(
        digest=hash_token(code), user=user, issued_by=by, expires_at=timezone.now() + lifetime
    )
    return IssuedLink(link, settings.HOTEL_URL + reverse("password-link", args=[code]))


@transaction.atomic
def issue_password_link(user: User) -> str:
    """Return the URL of a new link for any user. For commands on the server."""
    issued = build_password_link(user)
    issued.link.save()
    audit.record(None, "password_link.issue", "Issued a password link for this user.", user=user)
    return issued.url


def get_password_link(code: str) -> PasswordLink:
    valid = PasswordLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    link = valid.filter(digest=hash_token(normalize_code(code))).select_related("user", "issued_by").first()
    # The role of the user or of the issuer may have changed since the link was created.
    if link is None or (link.issued_by and (is_privileged(link.user) or not link.issued_by.is_organiser)):
        raise ConflictError(_INVALID_LINK)
    return link


def use_password_link(link: PasswordLink, password: str) -> User:
    """Set the password. A reset also ends the account's sessions and revokes its API tokens."""
    user = link.user
    is_reset = user.has_usable_password()
    user.set_password(password)  # Hashing is slow, so it is done outside the transaction.
    with transaction.atomic():
        if not PasswordLink.objects.filter(pk=link.pk).delete()[0]:
            raise ConflictError(_INVALID_LINK)
        _store_password(user)
        AccessAttempt.objects.filter(username__in=user.login_names).delete()
        if is_reset:
            AuthToken.objects.filter(user=user).delete()
    return user


def change_password(user: User, password: str) -> None:
    user.set_password(password)
    _store_password(user)


@transaction.atomic
def change_email(user: User, email: str) -> None:
    user.email_is_confirmed &= email.lower() == user.email.lower()
    user.email = email
    user.save(update_fields=["email", "email_is_confirmed"])
    user.password_links.filter(issued_by=None).delete()  # They may have gone to the old address.


@transaction.atomic
def _store_password(user: User) -> None:
    user.save(update_fields=["password"])
    user.password_links.all().delete()
