"""The listening socket of `hotel up`, and the URLs at which it can be reached."""

import errno
import ipaddress
import socket
from urllib.parse import urlsplit

import psutil

from hotel_engine import HotelError


def listen(host: str, port: int) -> socket.socket:
    """Open the web server's socket. The supervisor owns it, so requests queue while that server restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise HotelError(
                f"Port {port} is in use. Stop the program that uses it, or choose another --port."
            ) from None
        raise HotelError(f"Cannot listen on {host}, port {port}: {error}. Check --host and --port.") from None


def get_internal_url(listener: socket.socket) -> str:
    """The URL that this machine's own workers use."""
    host, port = listener.getsockname()[:2]
    return _format_url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def get_public_url(listener: socket.socket, given: str | None) -> str:
    """The URL for visitors. Listening on all addresses with no --url, use the first that is not loopback."""
    if given is not None:
        return _validate_url(given)
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified and (addresses := list_local_addresses()):
        return _format_url(addresses[0], port)
    return get_internal_url(listener)


def list_local_addresses() -> list[str]:
    interfaces = psutil.net_if_addrs().values()
    found = (nic.address for nics in interfaces for nic in nics if nic.family == socket.AF_INET)
    return [address for address in found if not ipaddress.ip_address(address).is_loopback]


def _format_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _validate_url(given: str) -> str:
    url = given.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not any(parts[2:]):
            return url
    except ValueError:
        pass
    raise HotelError(f"--url must be the site's address, such as http://10.0.0.5:8000, not {given!r}.")
