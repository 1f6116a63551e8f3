"""Sending notifications by mail, and choosing which.

SMTP cannot promise exactly one delivery. A mail is marked as sent once the server has answered, just before
it is handed over, and the mark is taken back only if the server refuses it. So no mail comes twice, and a
crash can cost only the one that is being handed over.
"""

import logging
from collections.abc import Collection
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from typing import Final

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from hotel_platform.accounts import conf
from hotel_platform.accounts.mail import connect
from hotel_platform.accounts.models import User
from hotel_platform.accounts.selectors import get_confirmed_addresses
from hotel_platform.core.branding import get_branding
from hotel_platform.news.models import KIND_LABELS, MailChoice, Notification
from hotel_platform.news.services.retries import get_retry_time, is_too_old
from hotel_platform.news.text import to_one_line

log = logging.getLogger(__name__)

_MAILS_PER_CONNECTION: Final = 50
_FOOTER: Final = """{url}

--\x20
You chose to get such mail from {arena}.
Choose what you get: {choose}
Stop all of it, without logging in: {stop}
"""


def choose_mail(user: User, kinds: Collection[str]) -> None:
    MailChoice.objects.update_or_create(user=user, defaults={"kinds": [k for k in KIND_LABELS if k in kinds]})


def send_mails() -> None:
    due = Notification.objects.filter(mail_due_at__lte=timezone.now())
    batch = list(due.order_by("pk").only("created_at")[:_MAILS_PER_CONNECTION])
    if not batch:
        return
    if conf.MAIL_SERVER is None:
        due.update(mail_due_at=None)
        return
    try:
        with connect(conf.MAIL_SERVER) as backend:
            for notification in batch:
                _send(notification.pk, backend, conf.MAIL_SERVER.sender)
    except (OSError, ValueError) as error:
        log.error("Cannot mail notifications through HOTEL_MAIL_URL, and will keep trying: %s", error)
        due.update(mail_due_at=get_retry_time(batch[-1].created_at))


def _send(pk: int, backend: EmailBackend, sender: str) -> None:
    row = Notification.objects.filter(pk=pk)
    due = row.filter(mail_due_at__lte=timezone.now())
    # It is read only now, since its user may have stopped the mails while the earlier ones were sent.
    notification = due.select_related("user__mail_choice", "announcement").first()
    if notification is None:
        return
    message = _build_message(notification, sender)
    assert backend.connection is not None
    backend.connection.noop()  # Finds a lost connection while the mail can still be kept.
    if not due.update(mail_due_at=None) or message is None:
        return
    try:
        backend.send_messages([message])
    except (SMTPRecipientsRefused, SMTPResponseException, ValueError) as error:
        # The error itself may quote the address.
        log.warning("The mail for user %s was refused: %s.", notification.user_id, type(error).__name__)
        if not _is_bad_address(error):
            row.update(mail_due_at=get_retry_time(notification.created_at))


def _is_bad_address(error: Exception) -> bool:
    if isinstance(error, SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    return isinstance(error, ValueError)


def _build_message(notification: Notification, sender: str) -> EmailMessage | None:
    """Return None if it is no longer to be mailed."""
    user, announcement = notification.user, notification.announcement
    address = get_confirmed_addresses([user.pk]).get(user.pk)
    if not address or notification.kind not in user.mail_choice.kinds or is_too_old(notification.created_at):
        return None
    if announcement and not Notification.objects.visible_to(user).filter(pk=notification.pk).exists():
        return None
    arena, site, token = get_branding().name, settings.HOTEL_URL, user.mail_choice.stop_token
    footer = _FOOTER.format(
        url=site + notification.path,
        arena=arena,
        choose=site + reverse("notifications-mail"),
        stop=site + reverse("notifications-stop", args=[token]),
    )
    body = "\n\n".join(filter(None, [notification.text, announcement.body if announcement else "", footer]))
    # A mail program would decode what follows "=?" as an encoded word.
    subject = to_one_line(f"[{arena}] {Truncator(notification.text).chars(150)}").replace("=?", "= ?")
    headers = {
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{site}{reverse('api:notifications-stop', args=[token])}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    return EmailMessage(subject, body, sender, [address], headers=headers)
