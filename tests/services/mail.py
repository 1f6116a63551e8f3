"""An SMTP server on loopback."""

import socket
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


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
