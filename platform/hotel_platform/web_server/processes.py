"""The web server's processes, which share one listening socket."""

import gc
import logging
import os
import resource
import socket
import sys
import time
from dataclasses import replace

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.workers.base import Worker

from hotel_contracts.limits import MIB
from hotel_engine import HotelError
from hotel_platform import environment
from hotel_platform.web_server.connections import ClientLimits, Server

_STOP_SECONDS = 3
_FILES_PER_CONNECTION = 4


def require_proxy_count() -> None:
    """With a wrong count, all visitors would share the proxy's rate limits or could forge their address."""
    if settings.HOTEL_URL.startswith("https:") and not environment.get_str("HOTEL_TRUSTED_PROXIES"):
        raise HotelError(
            "HOTEL_URL is https, so a proxy is in front. Set HOTEL_TRUSTED_PROXIES to the number "
            "of proxies that add to X-Forwarded-For: usually 1, or 0 if none does."
        )


def open_listener(host: str, port: int) -> int:
    """Return a listening socket's descriptor. Gunicorn itself would retry a port in use for seconds."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family).detach()
    except OSError as error:
        raise HotelError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None


def serve(descriptor: int, processes: int) -> None:
    """Serve on a listening socket until SIGTERM or SIGINT."""
    try:
        socket.socket(fileno=descriptor).detach()
    except OSError:
        raise HotelError(f"--fd {descriptor} is not an open socket.") from None
    _Supervisor(descriptor, processes).run()


def _choose_limits() -> ClientLimits:
    largest_body = settings.HOTEL_LIMITS.upload_unpacked_mib, settings.HOTEL_LIMITS.upload_packed_mib
    limits = ClientLimits(max(settings.HOTEL_WEB_BUFFER_MIB, max(largest_body) + 16) * MIB)
    if settings.HOTEL_TRUSTED_PROXIES:
        # A proxy may open a connection before it has a request for it.
        limits = replace(limits, first_request_seconds=limits.idle_seconds)
    # The usual soft limit of 1,024 open files is too few for the connections and their buffers.
    _, max_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_files, max_files))
    return replace(limits, connections=min(limits.connections, max_files // _FILES_PER_CONNECTION))


class _WebProcess(Worker):  # type: ignore[misc]
    def run(self) -> None:
        # A thread that returns from a query waits this long for each thread that computes. With the default
        # of 5 ms, a transaction of a few dozen queries could hold SQLite's write lock for seconds.
        sys.setswitchinterval(0.001)
        server = Server(self.wsgi, self.sockets[0].sock, _choose_limits())
        while self.alive and os.getppid() == self.ppid:
            self.notify()
            next_notice = time.monotonic() + 0.5
            while self.alive and time.monotonic() < next_notice:
                server.serve_once(0.5)
        server.finish(_STOP_SECONDS)


class _Supervisor(BaseApplication):  # type: ignore[misc]
    def __init__(self, descriptor: int, processes: int) -> None:
        self._descriptor = descriptor
        self._processes = processes
        super().__init__()

    def load_config(self) -> None:
        self.cfg.set("bind", f"fd://{self._descriptor}")
        self.cfg.set("workers", self._processes)
        self.cfg.set("worker_class", _WebProcess)
        self.cfg.set("preload_app", True)
        self.cfg.set("timeout", 120)
        self.cfg.set("graceful_timeout", _STOP_SECONDS + 1)
        self.cfg.set("loglevel", "warning")
        # Newer releases open a control socket in the user's home, where two arenas would conflict.
        if "control_socket_disable" in self.cfg.settings:
            self.cfg.set("control_socket_disable", True)

    def load(self) -> WSGIHandler:
        own_log = logging.getLogger("gunicorn.error")
        own_log.handlers, own_log.propagate = [], True
        # Import the views before forking, so that processes share their memory, but no connection.
        get_resolver().check()
        connections.close_all()
        handler = WSGIHandler()
        gc.freeze()  # Otherwise each process's first collection would copy the shared memory.
        return handler
