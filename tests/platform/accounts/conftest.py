import re
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from hotel_platform.accounts import conf


class Mailbox:
    def __init__(self):
        self.mails = []
        self.response = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.response == "250 OK":
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.response

    def link(self, route="key"):
        return re.search(rf"http\S+/{route}/\S+", self.mails[-1].get_content())[0]


@pytest.fixture
def mailbox(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="mail", ready_timeout=60)
    server.start()
    monkeypatch.setenv("HOTEL_MAIL_URL", f"smtp://127.0.0.1:{port}")
    monkeypatch.setenv("HOTEL_MAIL_FROM", "Arena <arena@example.org>")
    monkeypatch.setattr(conf, "MAIL_SERVER", conf.read_mail_server())
    yield server.handler
    server.stop()
