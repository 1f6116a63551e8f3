"""Waitress, with limits on the time, the disk and the number of connections that slow clients can hold.

By itself, Waitress limits only the size of one request, and closes a connection only if it is silent and
its socket is writable. It has no hooks for more, so this extends its classes, and its release is pinned.
"""

import logging
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

from hotel_platform.web_server.lanes import Lanes
from hotel_platform.web_server.requests import Request

log = logging.getLogger(__name__)

_KIB: Final = 1024
_OUTPUT_MEMORY_BYTES: Final = 256 * _KIB
_OUTPUT_FILE_BYTES: Final = 8192 * _KIB
_SWEEP_SECONDS: Final = 0.1
_SPARE_CONNECTIONS: Final = 100
# conda-forge's and uv's Pythons are built for an old Linux, and may lack the name.
_TCP_NOTSENT_LOWAT: Final = getattr(socket, "TCP_NOTSENT_LOWAT", 25)


@dataclass(frozen=True)
class ClientLimits:
    buffer_bytes: int
    """For all visitors' bodies and unsent responses together. Workers have as much again."""
    connections: int = 1000
    idle_seconds: float = 130
    """Longer than Caddy's two minutes. A proxy must close first, or its next request may meet the close."""
    first_request_seconds: float = 30
    request_seconds: float = 30
    """The time to send a request, to which each `min_bytes_per_second` of its body add a second."""
    min_bytes_per_second: int = 500


class Connection(HTTPChannel):  # type: ignore[misc]
    parser_class = Request
    request: Request | None
    current_outbuf_count: int
    outbufs: list[Any]
    is_workers = False
    served_at: float | None = None
    """When its latest request began to be served."""
    _response_bytes = 0

    def service(self) -> None:
        self.served_at, self._response_bytes = time.time(), 0
        self.is_workers = self.server.lanes.is_from_worker(self.requests[0])
        super().service()

    def write_soon(self, data: bytes) -> int:
        with self.outbuf_lock:
            # A buffer keeps what it has sent until it is closed, so a long response needs a series of them.
            full = _OUTPUT_FILE_BYTES if self.outbufs[-1].overflowed else _OUTPUT_MEMORY_BYTES
            if self.connected and self.current_outbuf_count >= full:
                self._start_buffer()
            self._response_bytes += len(data)
            return int(super().write_soon(data))

    def _start_buffer(self) -> None:
        self.outbufs.append(OverflowableBuffer(self.adj.outbuf_overflow))
        self.current_outbuf_count = 0

    def free_sent_response(self) -> None:
        if self._response_bytes and not (self.requests or self.total_outbufs_len):
            self._start_buffer()
            self._response_bytes = 0
            while len(self.outbufs) > 1:
                self.outbufs.pop(0).close()

    def handle_close(self) -> None:
        if self.request is not None:
            with suppress(OSError):  # Closing flushes the file, which fails on a full disk.
                self.request.close()
        super().handle_close()

    @property
    def buffered_bytes(self) -> int:
        received = sum(request.stored_bytes for request in [*self.requests, self.request] if request)
        return received + min(self._response_bytes, int(self.total_outbufs_len) + _OUTPUT_FILE_BYTES)

    @property
    def waits_for_client(self) -> bool:
        return bool(self.total_outbufs_len) or not self.requests

    @property
    def waiting_since(self) -> float:
        return self.request.started_at if self.request else self.served_at or float(self.creation_time)

    def get_deadline(self, limits: ClientLimits) -> float:
        deadline: float = self.last_activity + limits.idle_seconds
        if self.request:
            earned = self.request.body_bytes_received / limits.min_bytes_per_second
            return min(deadline, self.request.started_at + limits.request_seconds + earned)
        if self.served_at is None:
            return float(self.creation_time) + limits.first_request_seconds
        return deadline


class Server(TcpWSGIServer):  # type: ignore[misc]
    channel_class = Connection
    accepting: bool

    def __init__(self, application: WSGIApplication, listener: socket.socket, limits: ClientLimits) -> None:
        self.lanes = Lanes(application)
        self._limits = limits
        self._next_sweep = 0.0
        adjustments = Adjustments(
            # At its own limit Waitress would stop accepting, which would shut out the workers too.
            connection_limit=limits.connections + _SPARE_CONNECTIONS,
            max_request_header_size=32 * _KIB,
            max_request_body_size=limits.buffer_bytes,
            recv_bytes=256 * _KIB,
            inbuf_overflow=64 * _KIB,
            outbuf_overflow=_OUTPUT_MEMORY_BYTES,
            # Above this mark a thread would wait for its client.
            outbuf_high_watermark=sys.maxsize,
            # HOTEL_TRUSTED_PROXIES decides what the forwarding headers count for.
            clear_untrusted_proxy_headers=False,
            log_socket_errors=False,
        )
        address = (listener.family, listener.type, listener.proto, listener.getsockname())
        super().__init__(
            self.lanes,
            _sock=listener,
            dispatcher=self.lanes,
            adj=adjustments,
            sockinfo=address,
            bind_socket=False,
        )

    def set_socket_options(self, client: socket.socket) -> None:
        super().set_socket_options(client)
        # Otherwise the kernel takes megabytes for each client, and a slow one seems silent for minutes.
        client.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, 128 * _KIB)

    def maintenance(self, now: float) -> None:
        """`_sweep` replaces this."""

    def serve_once(self, timeout: float) -> None:
        """Wait for the sockets for up to `timeout` seconds, and serve those that are ready."""
        wasyncore.loop(timeout, use_poll=True, map=self._map, count=1)
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            self._sweep(time.time())

    def finish(self, timeout: float) -> None:
        """Accept no more connections, and give the requests that have begun `timeout` seconds to end."""
        self.accepting = False
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline and any(
            each.request or each.requests or each.total_outbufs_len for each in self._list_connections()
        ):
            self.serve_once(_SWEEP_SECONDS)
        self.lanes.stop()
        for connection in self._list_connections():
            connection.handle_close()
        self.close()

    def _list_connections(self) -> list[Connection]:
        return list(self.active_channels.values())

    def _sweep(self, now: float) -> None:
        visitors, workers = [], []
        for connection in self._list_connections():
            connection.free_sent_response()
            if connection.waits_for_client and now > connection.get_deadline(self._limits):
                connection.handle_close()
            elif (
                self.lanes.is_from_worker(connection.request) if connection.request else connection.is_workers
            ):
                workers.append(connection)
            else:
                visitors.append(connection)
        if (excess := len(self.active_channels) - self._limits.connections) > 0:
            waiting = [each for each in visitors if each.waits_for_client]
            # Those that have sent no body go first, so that silent connections do not displace an upload.
            waiting.sort(key=lambda each: (each.buffered_bytes > 0, each.waiting_since))
            for connection in waiting[:excess]:
                connection.handle_close()
        for group in (visitors, workers):
            self._limit_buffers([each for each in group if each.connected], now)

    def _limit_buffers(self, connections: list[Connection], now: float) -> None:
        """Drop those that have held the most for the longest, which spares small and quick transfers."""
        sizes = {connection: connection.buffered_bytes for connection in connections}
        if (excess := sum(sizes.values()) - self._limits.buffer_bytes) <= 0:
            return
        for connection in sorted(sizes, key=lambda each: sizes[each] * (each.waiting_since - now)):
            if excess > 0 and sizes[connection] and connection.waits_for_client:
                log.warning(
                    "HOTEL_WEB_BUFFER_MIB is used up. Dropped a slow client at %s.", connection.addr[0]
                )
                excess -= sizes[connection]
                connection.handle_close()
