"""Each kind of request has its own threads and its own queue, so it waits only behind its own kind."""

import logging
import mmap
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, Final, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import FileWrapper

from django.db import Error as DatabaseError
from django.db import close_old_connections
from waitress.task import ThreadedTaskDispatcher

from hotel_platform.core.arrival import ARRIVED_AT
from hotel_platform.core.downloads import DOWNLOADS_WAITING, is_download
from hotel_platform.core.write_lock import write_with_priority
from hotel_platform.jobs.selectors import find_worker_token
from hotel_platform.web_server.requests import Request

_FILE_BLOCK_BYTES: Final = 128 * 1024
_DOWNLOADS_SHARE: Final = 0.2
"""The share of the time in which downloads compute while the site has other requests."""
_QUIET_SECONDS: Final = 0.5
"""Requests come in runs, so downloads keep to their share for this long after one."""
_PASSWORD_ROUTES: Final = frozenset(
    {"log-in", "sign-up", "invitation", "join-class", "password-link"}
    | {"change-password", "change-email", "delete-account"}
)

# The processes are forked after this import, and so share it. They compete for the same cores.
_last_request_at = memoryview(mmap.mmap(-1, 8)).cast("d")


class Lane(Enum):
    """The values are a description, the number of threads, and how many requests may wait for one."""

    INSTANT = "liveness checks", 1, None
    HEARTBEATS = "heartbeats", 2, None
    JOBS = "claims and reports", 2, None
    WORKER_FILES = "workers' packages", 2, None
    TOKEN_CHECKS = "calls from new workers", 1, 100
    MONITORING = "readiness checks and scrapes", 1, 20
    PASSWORDS = "log-ins", 1, 200
    UPLOADS = "uploads", 2, 200
    DOWNLOADS = "downloads", 2, 50
    PAGES = "requests", 4, 300

    def __init__(self, description: str, threads: int, max_waiting: int | None) -> None:
        self.description, self.threads, self.max_waiting = description, threads, max_waiting


_LANES_BY_ROUTE: Final = {
    "live": Lane.INSTANT,
    "ready": Lane.MONITORING,
    "metrics": Lane.MONITORING,
    "api:worker-hello": Lane.HEARTBEATS,
    "api:worker-heartbeat": Lane.HEARTBEATS,
    "api:worker-give-up": Lane.HEARTBEATS,
    "api:worker-package": Lane.WORKER_FILES,
    "api:worker-program": Lane.WORKER_FILES,
}
_WORKER_LANES: Final = (Lane.HEARTBEATS, Lane.JOBS, Lane.WORKER_FILES)


def choose_lane(request: Request) -> Lane:
    if request.error:
        return Lane.INSTANT
    if (route := request.route) is None:
        return Lane.PAGES
    if lane := _LANES_BY_ROUTE.get(route.view_name):
        return lane
    if route.route.startswith("api/v1/worker/"):
        return Lane.JOBS
    if is_download(route):
        return Lane.DOWNLOADS
    if request.command.upper() == "POST" and route.view_name in _PASSWORD_ROUTES:
        return Lane.PASSWORDS
    if request.command.upper() == "POST" and hasattr(route.func, "body_limit"):
        return Lane.UPLOADS
    return Lane.PAGES


class Lanes:
    """Waitress's task dispatcher, and the WSGI application that its threads call."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._worker_authorizations: set[str] = set()
        self._current = threading.local()
        self._pools = {lane: ThreadedTaskDispatcher() for lane in Lane}
        for lane, pool in self._pools.items():
            pool.set_thread_count(lane.threads)
        # It would warn whenever a request waits.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def stop(self) -> None:
        for pool in self._pools.values():
            pool.set_thread_count(0)

    def is_from_worker(self, request: Request) -> bool:
        """Whether this process has seen the request's worker token to be valid. Django still checks it."""
        return request.authorization in self._worker_authorizations

    def add_task(self, connection: Any) -> None:
        request: Request = connection.requests[0]
        lane = choose_lane(request)
        if lane in _WORKER_LANES and not self.is_from_worker(request):
            # Otherwise a visitor could fill the workers' lanes by calling their routes.
            lane = Lane.TOKEN_CHECKS
        if lane.max_waiting is not None and len(self._pools[lane].queue) >= lane.max_waiting:
            request.refuse(429, f"The arena has too many {lane.description} waiting. Try again in a moment.")
            lane = Lane.INSTANT
        if lane is not Lane.DOWNLOADS:
            _last_request_at[0] = time.monotonic()
        self._pools[lane].add_task(_Task(partial(self._serve, connection, request, lane)))

    def _serve(self, connection: Any, request: Request, lane: Lane) -> None:
        if lane is Lane.TOKEN_CHECKS and _has_worker_token(request):
            self._worker_authorizations.add(request.authorization)
            self.add_task(connection)
        else:
            self._current.lane, self._current.arrived_at = lane, request.arrived_at
            with write_with_priority() if lane in _WORKER_LANES else nullcontext():
                connection.service()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        # Waitress's own wrapper has the connections' thread read the file, which a hung disk would stop.
        environ["wsgi.file_wrapper"] = lambda file, _=0: FileWrapper(file, _FILE_BLOCK_BYTES)
        environ[DOWNLOADS_WAITING] = lambda: bool(self._pools[Lane.DOWNLOADS].queue)
        environ[ARRIVED_AT] = self._current.arrived_at
        lane, cpu_seconds = self._current.lane, time.thread_time()

        def start(status: str, *rest: Any) -> Any:
            if status.startswith("401") and lane in _WORKER_LANES:
                self._worker_authorizations.discard(environ["HTTP_AUTHORIZATION"])
            return start_response(status, *rest)

        with closing(cast(Any, self._application(environ, start))) as response:
            # Neither Django nor Waitress leaves out the body of a response to HEAD.
            for chunk in () if environ["REQUEST_METHOD"] == "HEAD" else response:
                yield chunk
                if lane is Lane.DOWNLOADS:
                    self._give_way(time.thread_time() - cpu_seconds)
                    cpu_seconds = time.thread_time()

    def _give_way(self, cpu_seconds: float) -> None:
        """Threads take turns in one interpreter, so a download that computes slows every other request."""
        downloads = self._pools[Lane.DOWNLOADS].active_count
        deadline = time.monotonic() + cpu_seconds * (downloads / _DOWNLOADS_SHARE - 1)
        while (left := deadline - time.monotonic()) > 0 and self._has_other_requests():
            time.sleep(min(left, 0.05))

    def _has_other_requests(self) -> bool:
        running = (pool.active_count for lane, pool in self._pools.items() if lane is not Lane.DOWNLOADS)
        return time.monotonic() < _last_request_at[0] + _QUIET_SECONDS or any(running)


@dataclass(frozen=True)
class _Task:
    service: Callable[[], None]


def _has_worker_token(request: Request) -> bool:
    scheme, _, secret = request.authorization.partition(" ")
    close_old_connections()
    try:
        return scheme == "Worker" and find_worker_token(secret.strip()) is not None
    except DatabaseError:
        return False  # Django then reports the outage.
    finally:
        close_old_connections()
