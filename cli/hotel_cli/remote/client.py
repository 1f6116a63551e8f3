"""The client of an arena's HTTP API."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Final, Generic, Self, TypeVar

import httpx
import msgspec

from hotel_cli.remote.logins import load_logins
from hotel_cli.terminal import echo_err
from hotel_contracts.jobs import QueuePlace
from hotel_contracts.libraries.offers import Library, Offer
from hotel_engine import HotelError
from hotel_engine.replay_format import MAX_REPLAY_BYTES

T = TypeVar("T")

_TIMEOUT: Final = httpx.Timeout(120, connect=15)
_BRIEF_SECONDS: Final = 5
_PAGE_SIZE: Final = 100
_MAX_RETRY_AFTER_SECONDS: Final = 120
_MAX_RETRIES: Final = 5
_MAX_LINE_BYTES: Final = 2 * MAX_REPLAY_BYTES


class UnreachableError(HotelError):
    """The request failed or got a server error. Retrying may work."""


class NotFoundError(HotelError):
    """The arena does not have what was requested."""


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
    entry: str = ""
    message: str = ""
    warnings: list[str] = []
    queue: QueuePlace | None = None
    url: str = ""
    build_command: str = ""
    build_log: str = ""
    run_command: str = ""
    trial_log: str = ""
    uploaded_at: datetime | None = None
    """Only in the response to an upload, and never from an arena of release 0.1.0."""
    notice: str = ""
    """Likewise. What the upload did that its author may not expect."""

    @property
    def is_finished(self) -> bool:
        return self.status in ("ready", "failed")


class _Library(msgspec.Struct):
    name: str
    versions: list[str]
    modules: tuple[str, ...]


class _Libraries(msgspec.Struct):
    python: list[str]
    libraries: list[_Library]


class _Me(msgspec.Struct):
    username: str


class _Page(msgspec.Struct, Generic[T]):
    next: str | None
    results: list[T]


class ArenaClient:
    """A context manager. It sends its token to its own URL and nowhere else."""

    def __init__(self, url: str, token: str = "", token_name: str = "the token") -> None:
        self.url = normalize_url(url)
        self.token = token
        self._token_name = token_name
        if not (token.isascii() and token.isprintable()):
            raise HotelError(f"It seems that {token_name} is not a token. Copy the token again.")
        headers = {"Accept": "application/json"} | ({"Authorization": f"Token {token}"} if token else {})
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT)

    @classmethod
    def from_settings(cls, *, needs_token: bool = False) -> Self:
        """Use HOTEL_URL and HOTEL_TOKEN. Where one is unset, use what `hotel login` stored."""
        url = get_env("HOTEL_URL") or load_logins().current
        if not url:
            raise HotelError(
                "No arena is chosen. Set HOTEL_URL to its address, or run: hotel login http://127.0.0.1:8000"
            )
        if token := get_env("HOTEL_TOKEN"):
            return cls(url, token, "HOTEL_TOKEN")
        site = normalize_url(url)
        token = load_logins().tokens.get(site, "")
        if needs_token and not token:
            raise HotelError(f"This needs a token for {site}. Set HOTEL_TOKEN, or run: hotel login {site}")
        return cls(site, token, "the stored token")

    @classmethod
    def for_url(cls, url: str) -> Self:
        """The client has a token only if the user has one for this same URL."""
        site, logins = normalize_url(url), load_logins()
        default = get_env("HOTEL_URL") or logins.current
        if default and normalize_url(default) == site:
            return cls.from_settings()
        return cls(site, logins.tokens.get(site, ""), "the stored token")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get_username(self) -> str:
        return self.get("me/", _Me).username

    def submit(self, name: str, package: Path, team: str = "") -> tuple[Version, bool]:
        """Upload a package. Return its version, and whether that version is new."""
        files = {"package": ("bot.zip", package.read_bytes(), "application/zip")}
        fields = {"name": name} | ({"team": team} if team else {})
        response = self._send("POST", "bots/", data=fields, files=files)
        return self._decode(response, Version), response.status_code == httpx.codes.CREATED

    def get_version(self, version_id: int | str) -> Version:
        return self.get(f"versions/{version_id}/", Version)

    def get_offer(self) -> Offer | None:
        """Return what the arena's Python bots can import, or None if it does not know."""
        found = self._decode(self._send("GET", "libraries/", timeout=_BRIEF_SECONDS), _Libraries)
        libraries = tuple(
            Library(library.name, version, library.modules)
            for library in found.libraries
            for version in library.versions or [""]
        )
        return Offer(next(iter(found.python), ""), libraries=libraries) if libraries else None

    def get(self, route: str, schema: type[T], query: Mapping[str, str | int] | None = None) -> T:
        return self._decode(self._get(route, query), schema)

    def iter_lines(self, route: str, query: Mapping[str, str | int]) -> Iterator[bytes]:
        """Yield each line of a download as it arrives. Raises `UnreachableError` if it breaks off."""
        with closing(self._get(route, query, stream=True)) as response, self._explain_errors():
            if not response.is_success:
                response.read()
                self._require_success(response)
            rest = b""
            # httpx's own `iter_lines` would also split at a line separator in a bot's name.
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from lines
                if len(rest) > _MAX_LINE_BYTES:
                    raise self._make_invalid_response_error()
            if rest:
                raise httpx.ReadError("the download ended in the middle of a line")

    def post(self, route: str, schema: type[T], body: Mapping[str, str] | None = None) -> T:
        """For a request that is safe to repeat. A rate limit counts as `UnreachableError`."""
        response = self._send("POST", route, json=body or {})
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise UnreachableError(str(self._make_http_error(response)))
        return self._decode(response, schema)

    def decode(self, data: bytes, schema: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=schema)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            raise self._make_invalid_response_error() from None

    def iter_rows(self, route: str, schema: type[T], **filters: str | int) -> Iterator[T]:
        """Yield every row of a paged list, fetching each page when it is needed."""
        query: Mapping[str, str | int] = {**filters, "limit": _PAGE_SIZE}
        while True:
            page = self.get(route, _Page[schema], query)  # type: ignore[valid-type]
            yield from page.results
            if not page.next:
                return
            # Use only the query: following the whole `next` URL could send the token to another host.
            query = dict(httpx.QueryParams(page.next.partition("?")[2]))

    def convert(self, data: object, schema: type[T]) -> T:
        """Validate raw JSON data, for a command that also outputs that data unchanged."""
        try:
            return msgspec.convert(data, schema)
        except msgspec.ValidationError:
            raise self._make_invalid_response_error() from None

    def _get(
        self, route: str, query: Mapping[str, str | int] | None, *, stream: bool = False
    ) -> httpx.Response:
        """If the arena's rate limit is hit, wait and retry."""
        response = self._send("GET", route, stream=stream, params=query)
        for _ in range(_MAX_RETRIES):
            if (seconds := _get_retry_after(response)) is None:
                break
            response.close()
            echo_err(f"The arena's rate limit was reached. Waiting {seconds} s.", "dim")
            time.sleep(seconds)
            response = self._send("GET", route, stream=stream, params=query)
        return response

    def _send(self, method: str, route: str, *, stream: bool = False, **content: Any) -> httpx.Response:
        with self._explain_errors():
            request = self._http.build_request(method, f"{self.url}/api/v1/{route}", **content)
            return self._http.send(request, stream=stream)

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            raise UnreachableError(
                f"Cannot reach the arena at {self.url}: {str(error).rstrip('.') or 'it does not answer'}. "
                "Check the address, and that the arena is running."
            ) from None
        except (httpx.InvalidURL, UnicodeError):
            raise HotelError("That name is too long, or is not valid text. Check its spelling.") from None

    def _decode(self, response: httpx.Response, schema: type[T]) -> T:
        self._require_success(response)
        return self.decode(response.content, schema)

    def _require_success(self, response: httpx.Response) -> None:
        if response.is_server_error:
            raise UnreachableError(
                f"The arena at {self.url} answers {format_status(response)}. Try again later."
            )
        if not response.is_success:
            raise self._make_http_error(response)

    def _make_http_error(self, response: httpx.Response) -> HotelError:
        if response.has_redirect_location:
            # Following it would send the token to an address that the user did not choose.
            return HotelError(f"{self.url} redirects to {response.headers['location']}. Use the new address.")
        if response.status_code == httpx.codes.UNAUTHORIZED:
            cause = f"does not accept {self._token_name}" if self.token else "asks for a token"
            return HotelError(
                f"The arena {cause}. Run hotel login {self.url}, "
                f"or make a new one at {self.url}/accounts/tokens/ for HOTEL_TOKEN."
            )
        try:
            detail = str(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return HotelError(
                    "The bot is too large for this arena. Leave out the files it does not need."
                )
            return HotelError(
                f"{self.url} answers {format_status(response)}. Check that it is the arena's address."
            )
        return NotFoundError(detail) if response.status_code == httpx.codes.NOT_FOUND else HotelError(detail)

    def _make_invalid_response_error(self) -> HotelError:
        return HotelError(f"{self.url} did not send a valid API response. Check the address.")


def get_env(name: str) -> str:
    return os.environ.get(name, "").strip()


def normalize_url(url: str) -> str:
    """The arena's base URL in canonical form. The path of the API or the token page is removed."""
    site = url.strip().rstrip("/").removesuffix("/api/v1").removesuffix("/accounts/tokens")
    try:
        parsed = httpx.URL(site)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536:
            return str(parsed.copy_with(query=None, fragment=None)).rstrip("/")
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise HotelError(f"An arena's address starts with http:// or https://, and {url} is not one.")


def _get_retry_after(response: httpx.Response) -> int | None:
    header = response.headers.get("Retry-After", "")
    if response.status_code != httpx.codes.TOO_MANY_REQUESTS or not header.isdecimal() or len(header) > 9:
        return None
    return int(header) if int(header) <= _MAX_RETRY_AFTER_SECONDS else None


def format_status(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}"
