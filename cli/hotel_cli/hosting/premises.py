"""What an arena must have to itself: its data folder and its port."""

import errno
import fcntl
import ipaddress
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit

import psutil

from hotel_engine import HotelError

_ORPHAN_SECONDS: Final = 30
"""How long to wait for the children of a killed `hotel up`, which are stopping by themselves."""


@contextmanager
def lock_data(data: Path) -> Iterator[int]:
    """The lock's descriptor. Children that inherit it keep the folder locked until the last has gone."""
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(data / "up.lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise HotelError(f"Cannot keep data in {data}: {error.strerror}. Choose another --data.") from None
    try:
        deadline = time.monotonic() + _ORPHAN_SECONDS
        while not _took(lock):
            holder = os.pread(lock, 20, 0).decode(errors="replace").strip()
            if _is_running(holder) or time.monotonic() > deadline:
                raise HotelError(
                    f"The data folder {data} is in use by another `hotel up` (process {holder}). "
                    "Stop that one, or choose another --data."
                )
            time.sleep(0.1)
        os.ftruncate(lock, 0)
        os.pwrite(lock, f"{os.getpid()}\n".encode(), 0)
        yield lock
    finally:
        os.close(lock)


def _took(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_running(pid: str) -> bool:
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except (ValueError, psutil.Error):
        return False


def listen(host: str, port: int) -> socket.socket:
    """The web server's socket. It is held here, so that requests wait while that server restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise HotelError(
                f"Port {port} is in use. Stop what listens there, or choose another --port."
            ) from None
        raise HotelError(f"Cannot listen on {host}, port {port}: {error}. Check --host and --port.") from None


def inside_url(listener: socket.socket) -> str:
    """Where this machine's own workers find the platform."""
    host, port = listener.getsockname()[:2]
    return _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def public_url(listener: socket.socket, given: str | None) -> str:
    """Where people find it. On all addresses and with no --url, that is the first which is not loopback."""
    if given is not None:
        return _checked(given)
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified and (addresses := own_addresses()):
        return _url(addresses[0], port)
    return inside_url(listener)


def own_addresses() -> list[str]:
    cards = psutil.net_if_addrs().values()
    found = (each.address for card in cards for each in card if each.family == socket.AF_INET)
    return [address for address in found if not ipaddress.ip_address(address).is_loopback]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _checked(given: str) -> str:
    url = given.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not any(parts[2:]):
            return url
    except ValueError:
        pass
    raise HotelError(f"--url is the address that people type, such as http://10.0.0.5:8000, not {given!r}.")
