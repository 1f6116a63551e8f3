"""HTTP clients that record every response. Nothing is tried twice, so every failure counts."""

import io
import select
import socket
import threading
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

import httpx

from benchmarks.night.evidence import Request
from tests.example_bot import EAGER

_TIMEOUT_SECONDS = 600
_STALL_SECONDS = 150
"""A client that does not read cannot see the server close, which it does after 130 s."""


class RequestFailedError(Exception):
    """The failure has been recorded."""


@dataclass(frozen=True)
class Site:
    port: int
    requests: list[Request] = field(default_factory=list)
    over: threading.Event = field(default_factory=threading.Event)

    def sleep_until(self, moment: float) -> bool:
        """Return False if the night is over."""
        return not self.over.wait(max(0.0, moment - time.time()))


class Client(httpx.Client):
    def __init__(self, site: Site, authorization: str = "") -> None:
        super().__init__(
            base_url=f"http://127.0.0.1:{site.port}",
            headers={"Authorization": authorization} if authorization else {},
            timeout=_TIMEOUT_SECONDS,
            trust_env=False,
            verify=False,  # There is no TLS, and loading the certificates for each student would be slow.
        )
        self._site = site

    def ask(self, kind: str, method: str, path: str, status: int = 200, **options: Any) -> httpx.Response:
        began = time.monotonic()
        try:
            response = self.request(method, path, **options)
            problem = "" if response.status_code == status else f"status {response.status_code}"
        except httpx.HTTPError as error:
            problem = repr(error)
        self._site.requests.append(Request(kind, time.monotonic() - began, problem))
        if problem:
            raise RequestFailedError(f"{method} {path}: {problem}")
        return response

    def submit_form(
        self, kind: str, path: str, status: int, files: Any = None, **data: str
    ) -> httpx.Response:
        """Load the form and send it, as a browser does."""
        page = self.ask("Page", "GET", path)
        data["csrfmiddlewaretoken"] = next(c.value or "" for c in self.cookies.jar if "csrf" in c.name)
        data["form_id"] = page.text.rpartition('name="form_id" value="')[2].partition('"')[0]
        return self.ask(kind, "POST", path, status, data=data, files=files)


def send_heartbeats(site: Site, token: str, job: int) -> None:
    """Renew a lease as a worker does. The real workers' heartbeats cannot be timed from outside."""
    with Client(site, f"Worker {token}") as client:
        while not site.over.wait(3):
            with suppress(RequestFailedError):
                client.ask("Heartbeat", "POST", f"/api/v1/worker/jobs/{job}/1/heartbeat/", 204, json={})


def upload_large_package(client: Client) -> str:
    """Return the path of a download that is too large for the sockets' buffers."""
    with zipfile.ZipFile(package := io.BytesIO(), "w") as archive:
        archive.writestr("bot.py", EAGER)
        archive.writestr("weights.bin", Random(0).randbytes(1 << 20))
    form = {"data": {"name": "large"}, "files": {"package": ("large.zip", package.getvalue())}}
    return (
        f"/api/v1/versions/{client.ask('Upload', 'POST', '/api/v1/bots/', 201, **form).json()['id']}/package/"
    )


class SlowClients:
    """Each connects again when the server drops it, so that their number stays the same."""

    def __init__(self, site: Site, token: str, download: str) -> None:
        self._site, self._download = site, download
        self._headers = f"HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Token {token}\r\n"

    def run(self, number: int) -> None:
        behaviours: list[Callable[[socket.socket], None]] = [self._trickle, self._stall, self._keep_silent]
        while not self._site.over.is_set():
            with socket.socket() as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                connection.settimeout(_TIMEOUT_SECONDS)
                connection.connect(("127.0.0.1", self._site.port))
                with suppress(ConnectionError):
                    behaviours[number % len(behaviours)](connection)

    def _trickle(self, connection: socket.socket) -> None:
        """At 2 kB/s, this upload would take five hours."""
        connection.sendall(f"POST /api/v1/bots/ {self._headers}Content-Length: 36000000\r\n\r\n".encode())
        while not self._site.over.wait(0.5):
            connection.sendall(bytes(1000))

    def _stall(self, connection: socket.socket) -> None:
        began = time.monotonic()
        connection.sendall(f"GET {self._download} {self._headers}\r\n".encode())
        status = connection.recv(len("HTTP/1.1 200")).decode()[-3:]
        problem = "" if status == "200" else f"status {status or 'missing'}"
        self._site.requests.append(Request("Start of a stalled download", time.monotonic() - began, problem))
        self._site.over.wait(_STALL_SECONDS)

    def _keep_silent(self, connection: socket.socket) -> None:
        closed = select.poll()
        closed.register(connection, select.POLLIN)
        while not (self._site.over.wait(1) or closed.poll(0)):
            pass
