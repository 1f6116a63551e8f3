"""Changing an email address, and confirming it by mail."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts import conf
from hotel_platform.accounts.mail import deliver, send_queued
from hotel_platform.accounts.models import ConfirmationRequest, User
from hotel_platform.core.branding import get_branding
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.throttling import RateLimit

log = logging.getLogger(__name__)

_LINK_LIFETIME = timedelta(days=3)
_MAIL_LIMIT = RateLimit("confirmation mails", 5, 3600)
_BODY = """The account {user} at {arena} has given this email address.

If that is you, confirm it here within 3 days:

{url}

If it is not, do nothing. The arena sends no notifications to an address that is not confirmed.
"""


@transaction.atomic
def change_email(user: User, email: str) -> None:
    """A new address is unconfirmed, unless one of the user's providers has verified it."""
    is_verified = any(email.lower() in each for each in hooks.verified_addresses.call(user))
    is_same = email.lower() == user.email.lower()
    user.email, user.email_is_confirmed = email, is_verified or (is_same and user.email_is_confirmed)
    user.save(update_fields=["email", "email_is_confirmed"])
    user.password_links.filter(issued_by=None).delete()  # They may have gone to the old address.
    if needs_confirmation(user):
        request_confirmation(user)


def needs_confirmation(user: User) -> bool:
    return bool(conf.MAIL_SERVER and user.email and not user.email_is_confirmed)


def request_confirmation(user: User) -> None:
    if not needs_confirmation(user):
        raise ConflictError("There is no address to confirm, or this arena sends no mail.")
    _MAIL_LIMIT.hit(f"user {user.pk}")
    now = timezone.now()
    ConfirmationRequest.objects.update_or_create(user=user, defaults={"due_at": now, "created_at": now})


def send_confirmation_mails() -> None:
    send_queued(ConfirmationRequest.objects.all(), _send)


def _send(user: User, server: conf.MailServer) -> bool:
    if not needs_confirmation(user):
        return True
    url = settings.HOTEL_URL + reverse("confirm-email", args=[make_confirmation_code(user)])
    subject = f"Confirm your address for {get_branding().name}"
    body = _BODY.format(user=user, arena=settings.HOTEL_URL, url=url)
    try:
        deliver(EmailMessage(subject, body, server.sender, [user.email]), server)
    except (OSError, ValueError) as error:
        log.error("Cannot mail a confirmation link to user %s through HOTEL_MAIL_URL: %s", user.pk, error)
        return False
    return True


def make_confirmation_code(user: User) -> str:
    return _get_signer(user).sign("mail")


def check_confirmation_code(user: User, code: str) -> None:
    """It works only for the account that asked, or a careless click would lend the address to a stranger."""
    try:
        _get_signer(user).unsign(code, max_age=_LINK_LIFETIME)
    except signing.BadSignature:
        raise ConflictError(
            f"This link is out of date, or is not for the present address of {user}. "
            "You can ask for a new one on your account page."
        ) from None


@transaction.atomic
def confirm_email(user: User, code: str) -> None:
    check_confirmation_code(user, code)
    unconfirmed = User.objects.filter(pk=user.pk, email=user.email, email_is_confirmed=False)
    if unconfirmed.update(email_is_confirmed=True):
        user.email_is_confirmed = True
        hooks.on_address_confirmed.call(user)


def _get_signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(sep=".", salt=f"confirm {user.pk} {user.email.lower()}")
