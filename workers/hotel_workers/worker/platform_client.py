"""The worker's side of the routes in `hotel_contracts.jobs`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Final

import httpx
import msgspec

from hotel_contracts.jobs import PROTOCOL, ClaimedJob, ClaimNext, GiveUp, Heartbeat, Hello, Report
from hotel_contracts.libraries.offers import Offer
from hotel_engine import HotelError

_RETRY_DELAYS: Final = (0.2, 0.5, 1, 2, 4, 8, 15, 15, 15, 15, 15, 15, 15, 15)
"""They add up to about two minutes, which is longer than a restart of the web server or the database."""
_TIMEOUT_SECONDS: Final = 60.0


class PlatformError(HotelError):
    """The platform refused a request, or could not be reached."""


class UnreachableError(PlatformError):
    """Trying again later may help."""


class LeaseLostError(PlatformError):
    """This attempt does not hold the job's lease, or no longer does."""


@dataclass(frozen=True)
class PlatformConfig:
    url: str
    token: str = field(repr=False)
    worker: str

    def connect(self, should_stop: Callable[[], bool] = lambda: False) -> "PlatformClient":
        return PlatformClient(self, should_stop)


class PlatformClient:
    def __init__(self, config: PlatformConfig, should_stop: Callable[[], bool]) -> None:
        self._config = config
        self._should_stop = should_stop
        self._http = httpx.Client(
            base_url=f"{config.url.rstrip('/')}/api/v1/worker/",
            headers={"Authorization": f"Worker {config.token}"},
            # Loading the certificate store takes longer than a short match, and plain HTTP has no use for it.
            verify=config.url.startswith("https:"),
            mounts={f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")},
        )

    def close(self) -> None:
        self._http.close()

    def hello(self, runtimes: list[str], slots: int, offer: Offer) -> None:
        self._post("hello/", Hello(self._config.worker, runtimes, slots, PROTOCOL, offer))

    def claim(self, request: ClaimNext) -> ClaimedJob | None:
        """A paused match is waiting for the answer, so its requests are not retried."""
        send = partial(self._post, "claim/", request)
        response = send() if request.paused else self._retry(send)
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        try:
            return msgspec.json.decode(response.content, type=ClaimedJob)
        except msgspec.DecodeError as error:
            raise PlatformError(f"The job is not one that this release can run: {error}.") from None

    def heartbeat(self, job: int, attempt: int, message: Heartbeat, seconds: float) -> None:
        self._post(f"jobs/{job}/{attempt}/heartbeat/", message, seconds)

    def download(self, job: int, attempt: int, digest: str, destination: Path) -> None:
        response = self._retry(lambda: self._send("GET", f"jobs/{job}/{attempt}/packages/{digest}/"))
        destination.write_bytes(response.content)

    def upload_program(self, job: int, attempt: int, program: Path) -> None:
        route, data = f"jobs/{job}/{attempt}/program/", program.read_bytes()
        self._retry(lambda: self._send("PUT", route, data, "application/zip"))

    def report(self, job: int, attempt: int, report: Report) -> None:
        self._retry(lambda: self._post(f"jobs/{job}/{attempt}/report/", report))

    def give_up(self, job: int, attempt: int, reason: str, *, stopping: bool) -> None:
        """This is not retried: if the request is lost, the lease expires anyway."""
        self._post(f"jobs/{job}/{attempt}/give-up/", GiveUp(reason, stopping))

    def _retry(self, request: Callable[[], httpx.Response]) -> httpx.Response:
        for delay in _RETRY_DELAYS:
            try:
                return request()
            except UnreachableError:
                deadline = time.monotonic() + delay
                while time.monotonic() < deadline:
                    if self._should_stop():
                        raise
                    time.sleep(0.1)
        return request()

    def _post(self, route: str, body: msgspec.Struct, seconds: float = _TIMEOUT_SECONDS) -> httpx.Response:
        return self._send("POST", route, msgspec.json.encode(body), seconds=seconds)

    def _send(
        self,
        method: str,
        route: str,
        content: bytes | None = None,
        content_type: str = "application/json",
        seconds: float = _TIMEOUT_SECONDS,
    ) -> httpx.Response:
        url, timeout = self._config.url, httpx.Timeout(seconds, connect=min(seconds, 5))
        headers = {"Content-Type": content_type}
        try:
            response = self._http.request(method, route, content=content, headers=headers, timeout=timeout)
        except httpx.HTTPError as error:
            raise UnreachableError(f"The platform at {url} does not answer: {error}") from None
        if response.is_success:
            return response
        summary = f"{response.status_code} to {route}: {response.text[:300]}"
        if response.status_code == httpx.codes.CONFLICT:
            raise LeaseLostError(summary)
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise PlatformError(f"{url} refuses HOTEL_WORKER_TOKEN. Make one: hotel admin worker-token NAME")
        temporary = response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS
        raise (UnreachableError if temporary else PlatformError)(f"The platform at {url} answered {summary}")
