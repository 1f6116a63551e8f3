import json
import socket
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller

from hotel_platform.accounts import conf as accounts_conf
from hotel_platform.news import conf


class MailServer:
    """It holds its port while it is down, so that a connection is refused."""

    def __init__(self):
        self.messages, self.refusals, self.on_data = [], {}, lambda: "250 OK"
        self._holder, self._server = socket.socket(), None
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind(("127.0.0.1", 0))
        self.port = self._holder.getsockname()[1]

    def start(self):
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="mail", ready_timeout=60)
        self._server.start()

    def stop(self):
        self._server.stop()

    def close(self):
        self.stop()
        self._holder.close()

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if (answer := self.on_data()).startswith("250"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return answer

    @property
    def recipients(self):
        return sorted(message["To"].partition("@")[0] for message in self.messages)


@pytest.fixture
def smtp(monkeypatch):
    server = MailServer()
    server.start()
    given = accounts_conf.MailServer("smtp", "127.0.0.1", server.port, "", "", "Arena <arena@example.org>")
    monkeypatch.setattr(accounts_conf, "MAIL_SERVER", given)
    yield server
    server.close()


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if status := self.server.statuses.pop(0) if self.server.statuses else 204:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    """It answers with each of `statuses` first. For 0 it hangs up."""
    with HTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.posts, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(conf, "WEBHOOK_URL", f"{server.url}/hooks/s3cret")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
