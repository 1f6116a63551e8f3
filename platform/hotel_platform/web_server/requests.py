"""Receiving one request. The size of its body is checked as soon as its headers have arrived."""

import io
import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any

from django.urls import Resolver404, ResolverMatch, resolve
from waitress.parser import HTTPRequestParser, ParsingError

from hotel_platform.core.middleware import DEFAULT_MAX_BODY_BYTES, get_body_limit

log = logging.getLogger(__name__)


class Request(HTTPRequestParser):  # type: ignore[misc]
    path = ""
    body_rcv: Any
    error: Any
    completed: bool
    expect_continue: bool
    arrived_at: float | None = None
    """When its last byte was read."""

    def __init__(self, adjustments: Any) -> None:
        super().__init__(adjustments)
        self.started_at = time.time()

    @cached_property
    def route(self) -> ResolverMatch | None:
        with suppress(Resolver404):
            # The same path as Django gets from Waitress.
            return resolve("/" + self.path.lstrip("/").encode("latin-1").decode(errors="replace"))
        return None

    @property
    def authorization(self) -> str:
        return str(self.headers.get("AUTHORIZATION", ""))

    @property
    def stored_bytes(self) -> int:
        return 0 if self.body_rcv is None else len(self.body_rcv)

    def parse_header(self, header: bytes) -> None:
        try:
            super().parse_header(header)
        except ValueError:
            raise ParsingError("The address or the Content-Length is invalid") from None
        if self.content_length > get_body_limit(self.route and self.route.func):
            # Django refuses it by its Content-Length. The body is still read, because a browser shows no
            # response until it has sent everything.
            self.body_rcv.buf = _DiscardedBody()
            if self.expect_continue:
                self.body_rcv, self.headers["CONNECTION"] = None, "close"

    def received(self, data: bytes) -> int:
        try:
            consumed: int = super().received(data)
        except OSError as error:
            log.error("Cannot buffer a request in the temporary folder: %s", error)
            self.refuse(503, "The arena has no room for this request. Try again in a moment.")
            return len(data)
        # Waitress keeps a chunk's size line and the trailer in memory, however long they are.
        if self.chunked and self.body_bytes_received > DEFAULT_MAX_BODY_BYTES:
            self.refuse(411, "Send a Content-Length header, not a chunked body.")
        if not self.completed or self.empty:
            return consumed
        self.arrived_at, self.expect_continue = time.time(), False
        if data[consumed:].strip():
            # One request at a time, or a client could have many responses buffered. HTTP obliges a client
            # that pipelines to send the rest again.
            self.headers["CONNECTION"] = "close"
        return len(data)

    def refuse(self, status: int, message: str) -> None:
        """Answer without Django, and close the connection."""
        self.error = _Refusal(HTTPStatus(status), message, as_json=self.path.startswith("/api/"))
        self.completed, self.expect_continue = True, False


class _DiscardedBody:
    def __len__(self) -> int:
        return 0

    def append(self, data: bytes) -> None:
        pass

    def getfile(self) -> io.BytesIO:
        return io.BytesIO()

    def close(self) -> None:
        pass


@dataclass(frozen=True)
class _Refusal:
    status: HTTPStatus
    message: str
    as_json: bool

    def to_response(self, server_name: str) -> tuple[str, list[tuple[str, str]], bytes]:
        headers = [("Content-Type", "application/json" if self.as_json else "text/plain; charset=utf-8")]
        if self.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            headers.append(("Retry-After", "5"))
        body = json.dumps({"detail": self.message}) if self.as_json else self.message
        return f"{self.status.value} {self.status.phrase}", headers, body.encode()
