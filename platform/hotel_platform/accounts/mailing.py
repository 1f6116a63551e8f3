"""Reset links by mail. The scheduler sends them, so a page neither waits for the mail server nor tells by its
speed who has an account here."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import Q
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import ResetRequest, User
from hotel_platform.accounts.passwords import draft_link
from hotel_platform.core.errors import QuotaError
from hotel_platform.core.throttling import Rate

log = logging.getLogger(__name__)

_LIFE = timedelta(hours=1)
_RETRY = timedelta(minutes=2)
_MAILS = Rate("reset mails", 3, 3600)
_BODY = """Someone asked to reset the password of {user} at {arena}.

Choose a new one here. The link works once, for an hour:

{url}

If it was not you, do nothing: your password stays as it is.
"""


def request_reset(name_or_email: str) -> None:
    """Does nothing, just as quietly, if there is no such account or it has no address."""
    text = User.normalize_username(name_or_email)
    users = User.objects.filter(Q(username__iexact=text) | Q(email__iexact=text), is_active=True)
    for user in users.exclude(email="").order_by("pk")[:5]:
        with suppress(QuotaError):
            _MAILS.spend(f"user {user.pk}")
            ResetRequest.objects.get_or_create(user=user, defaults={"due_at": timezone.now()})


def send_reset_mails() -> None:
    now = timezone.now()
    for request in ResetRequest.objects.filter(due_at__lte=now).select_related("user")[:50]:
        row = ResetRequest.objects.filter(pk=request.pk)
        if not row.filter(due_at=request.due_at).update(due_at=timezone.now() + _RETRY):
            continue  # Another scheduler has it.
        if request.created_at < now - _LIFE or not conf.MAIL_SERVER or _send(request.user, conf.MAIL_SERVER):
            row.delete()


def _send(user: User, server: conf.MailServer) -> bool:
    issued = draft_link(user, life=_LIFE)
    issued.link.save()
    backend = EmailBackend(
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password,
        use_tls=server.scheme == "smtp+tls",
        use_ssl=server.scheme == "smtp+ssl",
        timeout=20,
    )
    body = _BODY.format(user=user, arena=settings.HOTEL_URL, url=issued.url)
    try:
        EmailMessage(
            "Your Hotel Arena password", body, server.sender, [user.email], connection=backend
        ).send()
    except (OSError, ValueError) as error:
        issued.link.delete()
        log.error("Cannot mail a reset link to user %s through HOTEL_MAIL_URL: %s", user.pk, error)
        return False
    return True
