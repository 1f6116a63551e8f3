"""The author's client of an arena's HTTP API."""

import os
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import msgspec

from hotel_engine import HotelError

T = TypeVar("T")

_TIMEOUT = httpx.Timeout(120, connect=15)


class UnreachableError(HotelError):
    """The arena gave no answer, or said that it cannot answer now. Asking again may work."""


class Version(msgspec.Struct, frozen=True):
    """One upload of a bot, as the arena describes it."""

    id: int | str
    name: str
    number: int
    status: str
    """Queued, building, ready or failed."""
    bot: int | str | None = None
    digest: str = ""
    language: str = ""
    message: str = ""
    url: str = ""
    build_command: str = ""
    build_log: str = ""
    run_command: str = ""
    trial_log: str = ""

    @property
    def is_settled(self) -> bool:
        return self.status in ("ready", "failed")


class Arena:
    def __init__(self, url: str, token: str) -> None:
        self.url = _site(url)
        if not (token.isascii() and token.isprintable()):
            raise HotelError("HOTEL_TOKEN is not a token. Copy it again, with nothing around it.")
        self._headers = {"Authorization": f"Token {token}", "Accept": "application/json"}

    @classmethod
    def from_environment(cls) -> Self:
        url, token = (os.environ.get(name, "").strip() for name in ("HOTEL_URL", "HOTEL_TOKEN"))
        if not url:
            raise HotelError("Set HOTEL_URL to the arena's address, such as http://127.0.0.1:8000.")
        if not token:
            raise HotelError(f"Set HOTEL_TOKEN to an API token. Make one in your account at {_site(url)}.")
        return cls(url, token)

    def submit(self, name: str, package: Path) -> tuple[Version, bool]:
        """The version that the package is of the bot with this name, and whether it is a new one."""
        files = {"package": ("bot.zip", package.read_bytes(), "application/zip")}
        response = self._request("POST", "bots/", data={"name": name}, files=files)
        return self._read(response, Version), response.status_code == httpx.codes.CREATED

    def version(self, version_id: int | str) -> Version:
        return self._read(self._request("GET", f"versions/{version_id}/"), Version)

    def _request(self, method: str, route: str, **content: Any) -> httpx.Response:
        url = f"{self.url}/api/v1/{route}"
        try:
            response = httpx.request(method, url, headers=self._headers, timeout=_TIMEOUT, **content)
        except httpx.HTTPError as error:
            raise UnreachableError(
                f"Cannot reach the arena at {self.url}: {str(error).rstrip('.') or 'it does not answer'}. "
                "Check HOTEL_URL, and that the arena is running."
            ) from None
        if response.is_success:
            return response
        if response.is_server_error:
            raise UnreachableError(f"The arena at {self.url} answers {_status(response)}. Try again later.")
        raise HotelError(self._refusal(response))

    def _refusal(self, response: httpx.Response) -> str:
        if response.has_redirect_location:
            # Not followed: it would send the token to an address that the author did not name.
            return (
                f"{self.url} redirects to {response.headers['location']}. Set HOTEL_URL to the new address."
            )
        if response.status_code == httpx.codes.UNAUTHORIZED:
            return f"The arena does not accept HOTEL_TOKEN. Make a new token in your account at {self.url}."
        try:
            return str(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return "The bot is too large for this arena. Leave out the files that it does not need."
            return f"{self.url} answers {_status(response)}. Check that HOTEL_URL is the arena's address."

    def _read(self, response: httpx.Response, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=kind)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            raise HotelError(f"{self.url} does not answer as an arena does. Check HOTEL_URL.") from None


def _site(url: str) -> str:
    """The arena's address, however much of the API's path was pasted with it."""
    site = url.rstrip("/").removesuffix("/api/v1")
    try:
        parsed = httpx.URL(site)
        usable = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise HotelError(f"HOTEL_URL must be an address that starts with http:// or https://, not {url}.")
    return site


def _status(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}"
