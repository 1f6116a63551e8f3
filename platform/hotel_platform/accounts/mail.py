"""Handing a message to the mail server, and working through a queue of them."""

import smtplib
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import QuerySet
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import QueuedMail, User

_RETRY_DELAY = timedelta(minutes=2)
_GIVE_UP_AFTER = timedelta(hours=1)


def send_queued(queue: QuerySet[QueuedMail], send: Callable[[User, conf.MailServer], bool]) -> None:
    """`send` returns False if the mail should be tried again."""
    now = timezone.now()
    for request in queue.filter(due_at__lte=now).select_related("user")[:50]:
        # A request that is renewed meanwhile has another time, and stays.
        row, retry_at = queue.filter(pk=request.pk), timezone.now() + _RETRY_DELAY
        if not row.filter(due_at=request.due_at).update(due_at=retry_at):
            continue  # Another scheduler has claimed it.
        is_stale = request.created_at < now - _GIVE_UP_AFTER
        if is_stale or not conf.MAIL_SERVER or send(request.user, conf.MAIL_SERVER):
            row.filter(due_at=retry_at).delete()


def deliver(message: EmailMessage, server: conf.MailServer) -> None:
    """Raise `OSError` or `ValueError` if the server does not take the message."""
    with connect(server) as backend:
        backend.send_messages([message])


@contextmanager
def connect(server: conf.MailServer) -> Iterator[EmailBackend]:
    """Open a connection for several messages, and log in. It raises the same errors as `deliver`."""
    # smtplib can log in only with ASCII, although AUTH PLAIN (RFC 4616) takes UTF-8.
    credentials = f"\0{server.username}\0{server.password}".encode()
    with EmailBackend(
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password if credentials.isascii() else "",
        use_tls=server.scheme == "smtp+tls",
        use_ssl=server.scheme == "smtp+ssl",
        timeout=20,
    ) as backend:
        if backend.connection and not credentials.isascii():
            backend.connection.ehlo_or_helo_if_needed()
            code, reply = backend.connection.docmd("AUTH", f"PLAIN {b64encode(credentials).decode()}")
            if code != 235:
                raise smtplib.SMTPAuthenticationError(code, reply)
        yield backend
