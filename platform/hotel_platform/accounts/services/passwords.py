"""Changing a password, and one-time password links."""

from dataclasses import dataclass
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from hotel_platform import hooks
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import PasswordLink, TerminalLogin, User
from hotel_platform.accounts.permissions import is_privileged
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError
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
    if link.issued_by and not conf.PASSWORDS:
        raise ForbiddenError(
            "This arena uses no passwords, so you do not need this link. Sign in on the log-in page, and you "
            "will be invited to the class if its roster has your address."
        )
    return link


def is_reset(link: PasswordLink) -> bool:
    """Whether someone could log in to the account before."""
    return link.user.has_usable_password() or any(hooks.can_sign_in.call(link.user))


def use_password_link(link: PasswordLink, password: str | None) -> User:
    """Set the password, or none. A reset also ends the account's sessions, tokens and linked sign-ins."""
    user, resets = link.user, is_reset(link)
    user.set_password(password)  # Hashing is slow, so it is done outside the transaction.
    with transaction.atomic():
        if not PasswordLink.objects.filter(pk=link.pk).delete()[0]:
            raise ConflictError(_INVALID_LINK)
        _store_password(user)
        AccessAttempt.objects.filter(username__in=user.login_names).delete()
        if resets:
            AuthToken.objects.filter(user=user).delete()
            TerminalLogin.objects.filter(user=user).delete()
            hooks.on_password_reset.call(user)
    return user


def change_password(user: User, password: str) -> None:
    user.set_password(password)
    _store_password(user)


@transaction.atomic
def _store_password(user: User) -> None:
    user.save(update_fields=["password"])
    user.password_links.all().delete()
