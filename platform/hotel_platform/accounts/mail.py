"""Handing a message to the mail server."""

import smtplib
from base64 import b64encode

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from hotel_platform.accounts import conf


def deliver(message: EmailMessage, server: conf.MailServer) -> None:
    """Raise `OSError` or `ValueError` if the server does not take the message."""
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
        backend.send_messages([message])
