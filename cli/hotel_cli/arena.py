"""The author's client of an arena's HTTP API."""

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Final, Generic, Self, TypeVar

import httpx
import msgspec

from hotel_cli.logins import load_logins
from hotel_cli.terminal import warn
from hotel_engine import HotelError

T = TypeVar("T")

_TIMEOUT: Final = httpx.Timeout(120, connect=15)
_PAGE_SIZE: Final = 100
_LONGEST_WAIT_SECONDS: Final = 120
_MOST_WAITS: Final = 5


class UnreachableError(HotelError):
    """The arena gave no answer, or said that it cannot answer now. Asking again may work."""


class NotFoundError(HotelError):
    """The arena has no such thing."""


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


class _Me(msgspec.Struct):
    username: str


class _Page(msgspec.Struct, Generic[T]):
    next: str | None
    results: list[T]


class Arena:
    """Use it in a `with`. It sends its token to its own address and nowhere else."""

    def __init__(self, url: str, token: str = "", token_name: str = "the token") -> None:
        self.url = site_of(url)
        self.token = token
        self._token_name = token_name
        if not (token.isascii() and token.isprintable()):
            raise HotelError(f"It seems that {token_name} is not a token. Copy it again, on its own.")
        headers = {"Accept": "application/json"} | ({"Authorization": f"Token {token}"} if token else {})
        self._client = httpx.Client(headers=headers, timeout=_TIMEOUT)

    @classmethod
    def chosen(cls, *, needs_token: bool = False) -> Self:
        """The one in HOTEL_URL, or else of the latest login, with HOTEL_TOKEN or else its stored token."""
        url = setting("HOTEL_URL") or load_logins().current
        if not url:
            raise HotelError(
                "No arena is chosen. Set HOTEL_URL to its address, or run: hotel login http://127.0.0.1:8000"
            )
        if token := setting("HOTEL_TOKEN"):
            return cls(url, token, "HOTEL_TOKEN")
        site = site_of(url)
        token = load_logins().tokens.get(site, "")
        if needs_token and not token:
            raise HotelError(f"This needs a token for {site}. Set HOTEL_TOKEN, or run: hotel login {site}")
        return cls(site, token, "the stored token")

    @classmethod
    def at(cls, url: str) -> Self:
        """The one at this address, with a token only if the author has one for that same address."""
        site, logins = site_of(url), load_logins()
        chosen = setting("HOTEL_URL") or logins.current
        if chosen and site_of(chosen) == site:
            return cls.chosen()
        return cls(site, logins.tokens.get(site, ""), "the stored token")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def username(self) -> str:
        return self.get("me/", _Me).username

    def submit(self, name: str, package: Path, team: str = "") -> tuple[Version, bool]:
        """The version that the package is of the bot with this name, and whether it is a new one."""
        files = {"package": ("bot.zip", package.read_bytes(), "application/zip")}
        fields = {"name": name} | ({"team": team} if team else {})
        response = self._send("POST", "bots/", data=fields, files=files)
        return self._read(response, Version), response.status_code == httpx.codes.CREATED

    def version(self, version_id: int | str) -> Version:
        return self.get(f"versions/{version_id}/", Version)

    def get(self, route: str, kind: type[T], query: Mapping[str, str | int] | None = None) -> T:
        """It waits when the arena asks it to slow down."""
        response = self._send("GET", route, params=query)
        for _ in range(_MOST_WAITS):
            if (seconds := _pause_asked(response)) is None:
                break
            warn(f"The arena asks for a pause of {seconds} s.", "dim")
            time.sleep(seconds)
            response = self._send("GET", route, params=query)
        return self._read(response, kind)

    def rows(self, route: str, kind: type[T], **filters: str | int) -> Iterator[T]:
        """A whole list, fetched a page at a time as it is read."""
        query: Mapping[str, str | int] = {**filters, "limit": _PAGE_SIZE}
        while True:
            page = self.get(route, _Page[kind], query)  # type: ignore[valid-type]
            yield from page.results
            if not page.next:
                return
            # Only the query is taken: the rest of `next` could lead the token to another address.
            query = dict(httpx.QueryParams(page.next.partition("?")[2]))

    def convert(self, data: object, kind: type[T]) -> T:
        """The fields that a command needs, from a row that it also passes on whole."""
        try:
            return msgspec.convert(data, kind)
        except msgspec.ValidationError:
            raise self._stranger() from None

    def _send(self, method: str, route: str, **content: Any) -> httpx.Response:
        try:
            return self._client.request(method, f"{self.url}/api/v1/{route}", **content)
        except httpx.HTTPError as error:
            raise UnreachableError(
                f"Cannot reach the arena at {self.url}: {str(error).rstrip('.') or 'it does not answer'}. "
                "Check the address, and that the arena is running."
            ) from None
        except (httpx.InvalidURL, UnicodeError):
            raise HotelError("That name is too long, or is not text. Check how it is spelt.") from None

    def _read(self, response: httpx.Response, kind: type[T]) -> T:
        if response.is_server_error:
            raise UnreachableError(f"The arena at {self.url} answers {_status(response)}. Try again later.")
        if not response.is_success:
            raise self._refusal(response)
        try:
            return msgspec.json.decode(response.content, type=kind)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            raise self._stranger() from None

    def _refusal(self, response: httpx.Response) -> HotelError:
        if response.has_redirect_location:
            # Not followed: it would send the token to an address that the author did not name.
            return HotelError(f"{self.url} redirects to {response.headers['location']}. Use the new address.")
        if response.status_code == httpx.codes.UNAUTHORIZED:
            cause = f"does not accept {self._token_name}" if self.token else "asks for a token"
            return HotelError(
                f"The arena {cause}. Make a new one at {self.url}/accounts/tokens/, "
                "and give it to hotel login or in HOTEL_TOKEN."
            )
        try:
            detail = str(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return HotelError(
                    "The bot is too large for this arena. Leave out the files it does not need."
                )
            return HotelError(
                f"{self.url} answers {_status(response)}. Check that it is the arena's address."
            )
        return NotFoundError(detail) if response.status_code == httpx.codes.NOT_FOUND else HotelError(detail)

    def _stranger(self) -> HotelError:
        return HotelError(f"{self.url} does not answer as an arena does. Check the address.")


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def site_of(url: str) -> str:
    """The arena's address in one spelling, however much of the API's or token page's path came with it."""
    site = url.strip().rstrip("/").removesuffix("/api/v1").removesuffix("/accounts/tokens")
    try:
        parsed = httpx.URL(site)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536:
            return str(parsed.copy_with(query=None, fragment=None)).rstrip("/")
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise HotelError(f"An arena's address starts with http:// or https://, and {url} is not one.")


def _pause_asked(response: httpx.Response) -> int | None:
    asked = response.headers.get("Retry-After", "")
    if response.status_code != httpx.codes.TOO_MANY_REQUESTS or not asked.isdecimal() or len(asked) > 9:
        return None
    return int(asked) if int(asked) <= _LONGEST_WAIT_SECONDS else None


def _status(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}"
