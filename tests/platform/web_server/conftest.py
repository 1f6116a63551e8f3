import socket
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from django.core.handlers.wsgi import WSGIHandler

from hotel_contracts.limits import MIB
from hotel_platform.web_server.connections import ClientLimits, Server


class Site:
    """The real server on loopback, in a thread of the test's process."""

    def __init__(self, stack, application, limits):
        self._stack = stack
        listener = socket.create_server(("127.0.0.1", 0))
        self._address = listener.getsockname()
        self.server = Server(application, listener, limits)
        stop = threading.Event()

        def serve():
            while not stop.is_set():
                self.server.serve_once(0.05)
            self.server.finish(0)

        thread = threading.Thread(target=serve)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        url = f"http://127.0.0.1:{self._address[1]}"
        self.http = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False))

    @property
    def connections(self):
        return list(self.server.active_channels.values())

    def connect(self):
        client = self._stack.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(60)
        client.connect(self._address)
        return client

    def send(self, request_line, *headers, body=b""):
        """Begin a request, and leave the rest to the test."""
        client = self.connect()
        lines = [f"{request_line} HTTP/1.1", "Host: localhost", *headers, "", ""]
        client.sendall("\r\n".join(lines).encode() + body)
        return client


@pytest.fixture
def start_site():
    def start(application=None, **limits):
        return Site(stack, application or WSGIHandler(), replace(ClientLimits(1024 * MIB), **limits))

    with ExitStack() as stack:
        yield start
