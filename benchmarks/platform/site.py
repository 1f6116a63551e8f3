"""The site under crowds, and at rest: python -m benchmarks site idle"""

import socket
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import httpx
import psutil

from benchmarks.comparison import Comparison, Row, Size, alternate
from benchmarks.load.arena import cpu_seconds
from benchmarks.platform.arena import pause_ladder, running_arena, set_up_django
from tests.e2e.arena import Arena, until
from tests.example_bot import EAGER
from tests.platform.fake_worker import FakeWorker

_CLIENTS = 200
_EXPORTERS = 8
_ROUNDS = 3
_SAMPLES = 15
_IDLE_SECONDS = 60

Request = Callable[[], httpx.Response]
Load = Callable[[], AbstractContextManager[None]]


def _time(request: Request) -> float:
    began = time.perf_counter()
    request().raise_for_status()
    return 1e3 * (time.perf_counter() - began)


def _median_time(request: Request) -> float:
    return statistics.median(_time(request) for _ in range(_SAMPLES))


def _median_time_during(load: Load, request: Request) -> float:
    with load():
        return _median_time(request)


@contextmanager
def _repeating(action: Callable[[], object], pause: float, threads: int = 1) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(pause):
            action()

    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            stop.set()
        for each in running:
            each.result()


@contextmanager
def _slow_clients(port: int) -> Iterator[None]:
    """Half are silent, and half upload at 2 kB/s."""
    with ExitStack() as held:
        clients = [held.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(_CLIENTS)]
        for client in clients[::2]:
            client.sendall(b"POST /api/v1/bots/ HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n")
        with _repeating(lambda: [client.sendall(bytes(1000)) for client in clients[::2]], 0.5):
            time.sleep(1)
            yield


@contextmanager
def _exports(http: httpx.Client) -> Iterator[None]:
    with _repeating(lambda: http.get("/api/v1/games/export/").raise_for_status(), 0, _EXPORTERS):
        time.sleep(1)
        yield


def _add_games(http: httpx.Client, token: str) -> None:
    from hotel_engine import load_ruleset
    from hotel_platform.bots.models import Version
    from hotel_platform.matches.services import create_match, store_ruleset

    versions = list(Version.objects.filter(current_of__house__in=["random", "builder"]))
    match = create_match(versions, ruleset=store_ruleset(load_ruleset()), deals=16, contest=None)
    worker = FakeWorker(
        lambda method, path, body, headers: http.request(method, path, content=body, headers=headers), token
    )
    worker.run(match.job_id)


def _upload_at_once(http: httpx.Client, hello: Request) -> Iterator[Row]:
    from django.db import transaction

    from hotel_platform.accounts.services.users import create_api_token, get_or_create_user

    with transaction.atomic():
        tokens = [create_api_token(get_or_create_user(f"u{n}", organiser=False)) for n in range(_CLIENTS)]

    def upload(token: str) -> int:
        form = {"data": {"name": "bot"}, "files": {"package": ("bot.py", f"{EAGER}# {token}\n")}}
        return http.post("/api/v1/bots/", headers={"Authorization": f"Token {token}"}, **form).status_code

    waits: list[float] = []
    with _repeating(lambda: waits.append(_time(hello)), 0.2), ThreadPoolExecutor(_CLIENTS) as pool:
        began = time.perf_counter()
        statuses = Counter(pool.map(upload, tokens))
        elapsed = 1e3 * (time.perf_counter() - began)
    yield Size(f"Uploads that fail, of {_CLIENTS} at once on SQLite", "", _CLIENTS - statuses[201], 1)
    yield Comparison(
        "A worker's slowest call meanwhile", "All the uploads", "ms", [(max(waits), elapsed)], 0.1, True
    )


def crowds() -> Iterator[Row]:
    with running_arena() as arena, ExitStack() as held:
        from hotel_platform.jobs.services.workers import issue_worker_token

        # Each request gets a new connection, so that all of the web processes take part.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        http = held.enter_context(
            httpx.Client(base_url=arena.url, timeout=600, trust_env=False, limits=limits)
        )
        worker = {"Authorization": f"Worker {issue_worker_token('benchmark')}"}
        message = {"worker": "benchmark", "runtimes": [], "slots": 1}
        hello = partial(http.post, "/api/v1/worker/hello/", json=message, headers=worker)
        requests: dict[str, Request] = {"A page": partial(http.get, "/matches/"), "A worker's call": hello}
        _add_games(http, issue_worker_token("filler"))
        loads: dict[str, Load] = {
            f"{_CLIENTS} slow clients": partial(_slow_clients, arena.port),
            f"{_EXPORTERS} exports": partial(_exports, http),
        }
        for name, request in requests.items():
            _median_time(request)  # This loads the templates.
            for load_name, load in loads.items():
                rounds = alternate(
                    partial(_median_time_during, load, request), partial(_median_time, request), _ROUNDS
                )
                yield Comparison(f"{name} during {load_name}", "Alone", "ms", rounds, 2, True)
        yield from _upload_at_once(http, hello)


def idle() -> Iterator[Row]:
    """All the processes of `hotel up`, with one worker slot and a paused ladder."""
    defaults = {"HOTEL_DEALS": "", "HOTEL_TICK_SECONDS": ""}
    with (
        tempfile.TemporaryDirectory(prefix="hotel-", dir="/tmp") as folder,
        redirect_stdout(StringIO()),
        Arena(Path(folder), **defaults) as arena,
    ):
        set_up_django(str(arena.data))
        pause_ladder()
        from hotel_platform.insights.models import ReviewedGame
        from hotel_platform.jobs.models import Job, Worker

        until(lambda: Worker.objects.exists() and not Job.objects.running().exists())
        time.sleep(35)  # The last match is measured, rated and searched for feeding.
        reviewed = None
        while reviewed != (reviewed := ReviewedGame.objects.count()):
            time.sleep(10)  # The search for mistakes takes its time, a few games every few seconds.
        family = psutil.Process(arena.process.pid)
        before = cpu_seconds(family)
        time.sleep(_IDLE_SECONDS)
        used = cpu_seconds(family) - before
    yield Size("An idle arena", "% of a core", 100 * used / _IDLE_SECONDS, 2)
