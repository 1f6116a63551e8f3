"""Sending password reset links by mail.

The scheduler sends them, so the page does not wait for the mail server, and its response time does not reveal
whether an account exists.
"""

import logging
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.mail import deliver, send_queued
from hotel_platform.accounts.models import ResetRequest, User
from hotel_platform.accounts.services.passwords import build_password_link
from hotel_platform.core.branding import get_branding
from hotel_platform.core.errors import QuotaError
from hotel_platform.core.throttling import RateLimit

log = logging.getLogger(__name__)

_LINK_LIFETIME = timedelta(hours=1)
_MAIL_LIMIT = RateLimit("reset mails", 3, 3600)
_BODY = """Someone asked to reset the password of {user} at {arena}.

Choose a new one here. The link works once, for an hour:

{url}

If it was not you, do nothing: your password stays as it is.
"""


def request_reset(name_or_email: str) -> None:
    """Silently does nothing if there is no such account, or it has no email address."""
    text = User.normalize_username(name_or_email)
    users = User.objects.logging_in_as(text) | User.objects.filter(email__iexact=text)
    for user in users.filter(is_active=True).exclude(email="").order_by("pk")[:5]:
        with suppress(QuotaError):
            _MAIL_LIMIT.hit(f"user {user.pk}")
            ResetRequest.objects.get_or_create(user=user, defaults={"due_at": timezone.now()})


def send_reset_mails() -> None:
    send_queued(ResetRequest.objects.all(), _send)


def _send(user: User, server: conf.MailServer) -> bool:
    issued = build_password_link(user, lifetime=_LINK_LIFETIME)
    issued.link.save()
    body = _BODY.format(user=user, arena=settings.HOTEL_URL, url=issued.url)
    try:
        deliver(
            EmailMessage(f"Your {get_branding().name} password", body, server.sender, [user.email]), server
        )
    except (OSError, ValueError) as error:
        issued.link.delete()
        log.error("Cannot mail a reset link to user %s through HOTEL_MAIL_URL: %s", user.pk, error)
        return False
    return True
