"""The web server: Gunicorn, with threads."""

import gc
import logging
import socket

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from hotel_engine import HotelError
from hotel_platform import environment

_THREADS = 8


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
    _Server(descriptor, processes).run()


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, descriptor: int, processes: int) -> None:
        self._descriptor = descriptor
        self._processes = processes
        super().__init__()

    def load_config(self) -> None:
        self.cfg.set("bind", f"fd://{self._descriptor}")
        self.cfg.set("workers", self._processes)
        self.cfg.set("worker_class", "gthread")
        self.cfg.set("threads", _THREADS)
        self.cfg.set("preload_app", True)
        self.cfg.set("timeout", 120)
        self.cfg.set("graceful_timeout", 3)
        self.cfg.set("loglevel", "warning")
        # By default Gunicorn trusts forwarding headers from this machine. HOTEL_TRUSTED_PROXIES decides.
        self.cfg.set("forwarded_allow_ips", "")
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
