"""Setting a password by a one-time link."""

from dataclasses import dataclass
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from hotel_platform.accounts.codes import new_code, read_code
from hotel_platform.accounts.models import PasswordLink, User
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.tokens import token_digest

FIRST_LOGIN_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=3)
_CODE_LENGTH = 20  # 98 bits, and short enough to type from paper.
_SPENT = "This link has been used, or is out of date. Log in, or ask for a new link."


@dataclass(frozen=True)
class IssuedLink:
    """The only time that the address is known: just its hash is stored."""

    link: PasswordLink
    url: str


def draft_link(user: User, *, by: User | None = None, life: timedelta | None = None) -> IssuedLink:
    """A link that works once the caller has saved it."""
    code = new_code(_CODE_LENGTH)
    life = life or (RESET_LIFE if user.has_usable_password() else FIRST_LOGIN_LIFE)
    link = PasswordLink(digest=token_digest(code), user=user, issued_by=by, expires_at=timezone.now() + life)
    return IssuedLink(link, settings.HOTEL_URL + reverse("password-link", args=[code]))


def find_link(code: str) -> PasswordLink:
    live = PasswordLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    link = live.filter(digest=token_digest(read_code(code))).select_related("user", "issued_by").first()
    # Either may have changed rank since the link was printed.
    if link is None or (link.issued_by and (holds_office(link.user) or not link.issued_by.is_organiser)):
        raise ConflictError(_SPENT)
    return link


def holds_office(user: User) -> bool:
    """No link that another person hands out ever opens such an account."""
    return user.is_organiser or user.is_superuser


def use_link(link: PasswordLink, password: str) -> User:
    """A reset shuts out whoever had the account before: their sessions end, and their API tokens."""
    user = link.user
    is_reset = user.has_usable_password()
    user.set_password(password)  # Slow by design, so not while the database is locked.
    with transaction.atomic():
        if not PasswordLink.objects.filter(pk=link.pk).delete()[0]:
            raise ConflictError(_SPENT)
        _store_password(user)
        AccessAttempt.objects.filter(username=user.username.lower()).delete()
        if is_reset:
            AuthToken.objects.filter(user=user).delete()
    return user


def change_password(user: User, password: str) -> None:
    user.set_password(password)
    with transaction.atomic():
        _store_password(user)


@transaction.atomic
def change_email(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])
    user.password_links.filter(issued_by=None).delete()  # They may lie in the old mailbox.


def _store_password(user: User) -> None:
    user.save(update_fields=["password"])
    user.password_links.all().delete()
