"""Getting an API token by having the user approve it in a browser, which may be on another machine."""

import os
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Final

import msgspec

from hotel_cli.remote.client import ArenaClient, UnreachableError
from hotel_cli.terminal import echo_err
from hotel_engine import HotelError

_POLL_SECONDS: Final = 3.0


class PendingLogin(msgspec.Struct, frozen=True):
    code: str
    secret: str
    expires_in: int


class _Answer(msgspec.Struct):
    token: str | None


def start_login(client: ArenaClient) -> PendingLogin:
    login = client.post("logins/", PendingLogin)
    if not login.code.replace("-", "").isalnum():
        raise HotelError(f"{client.url} did not send a valid code. Check the address.")
    url = f"{client.url}/cli/{login.code}/"
    echo_err(f"Open this page in a browser, on any machine, and approve the code {login.code}:")
    echo_err(f"  {url}")
    if _has_own_screen():
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    return login


def _has_own_screen() -> bool:
    """Otherwise a text browser would take over the terminal, or a window would open where nobody sits."""
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(os.environ.get("BROWSER") or (has_display and not os.environ.get("SSH_CONNECTION")))


def wait_for_token(client: ArenaClient, login: PendingLogin, pause: Callable[[float], str | None]) -> str:
    """`pause` waits for up to that many seconds, and may return a token that the user has pasted."""
    deadline = time.monotonic() + login.expires_in
    while time.monotonic() < deadline:
        if pasted := pause(_POLL_SECONDS):
            return pasted
        with suppress(UnreachableError):
            if token := client.post("logins/token/", _Answer, {"secret": login.secret}).token:
                return token
    raise HotelError("The log-in was not approved in time. Run hotel login again.")
