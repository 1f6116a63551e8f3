"""Starting Redis, the web server, the scheduler and the workers, and stopping them again."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final
from urllib.parse import quote, urlsplit

import httpx

from hotel_cli.hosting.premises import inside_url, listen, lock_data, own_addresses, public_url
from hotel_cli.hosting.supervisor import Child, StopSignals
from hotel_cli.terminal import say
from hotel_contracts.limits import Limits
from hotel_engine import HotelError
from hotel_workers.sandbox import Sandbox

_HOTEL: Final = (sys.executable, "-P", "-m", "hotel_cli")
_START_SECONDS: Final = 180
_LONGEST_SOCKET: Final = 100
_PLATFORM_SECRETS: Final = (
    "HOTEL_DATABASE_URL",
    "HOTEL_SECRET_KEY",
    "HOTEL_TOKEN",
    "HOTEL_S3_ACCESS_KEY",
    "HOTEL_S3_SECRET_KEY",
    "HOTEL_MAIL_URL",
    "HOTEL_METRICS_TOKEN",
)


def run_arena(data: Path, host: str, port: int, url: str | None, workers: int) -> None:
    """Run until a signal says to stop."""
    stop = StopSignals()
    Limits.from_environment()
    with ExitStack() as held:
        lock = held.enter_context(lock_data(data))
        listener = held.enter_context(listen(host, port))
        url, inside = public_url(listener, url), inside_url(listener)
        if workers:
            Sandbox.open(hidden=[data])
        children = []
        if not (broker := os.environ.get("HOTEL_BROKER_URL")):
            broker, redis = _private_redis(data, lock, held)
            children.append(redis)
        names = [os.environ.get("HOTEL_ALLOWED_HOSTS", ""), urlsplit(inside).netloc.rpartition(":")[0]]
        env = {
            "HOTEL_LOG_LEVEL": "WARNING",
            **os.environ,
            "HOTEL_DATA": str(data),
            "HOTEL_URL": url,
            "HOTEL_ALLOWED_HOSTS": ",".join(filter(None, [*names, *own_addresses(), socket.gethostname()])),
            "HOTEL_BROKER_URL": broker,
        }
        for child in children:
            _start(child, held)
        say(f"Preparing {data} ...", "dim")
        token, organiser_link = _set_up(env, lock, stop)
        if stop.received:
            return

        web = listener.fileno()
        parts = [
            Child("web server", [*_HOTEL, "web", "--fd", str(web)], env, [lock, web]),
            Child("scheduler", [*_HOTEL, "scheduler"], env, [lock]),
        ]
        if workers:
            own = {name: value for name, value in env.items() if name not in _PLATFORM_SECRETS}
            own |= {"HOTEL_URL": inside, "HOTEL_WORKER_TOKEN": token}
            parts.append(
                Child("worker", [*_HOTEL, "worker", "--slots", str(workers)], own, [lock], quiet=True)
            )
        # They stop in the reverse order, so a worker can still hand its match back.
        for child in parts:
            _start(child, held)
        children += parts
        _await_health(inside, children, stop)
        if not stop.received:
            _announce(url, organiser_link)
        while not stop.received:
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
        with suppress(OSError):  # The terminal may be what has gone.
            say("Stopping ...", "dim")


def _start(child: Child, held: ExitStack) -> None:
    child.start()
    held.callback(child.stop)


def _private_redis(data: Path, lock: int, held: ExitStack) -> tuple[str, Child]:
    """Its address and process. It saves nothing, since the database is the truth."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise HotelError("Redis is not installed. On Debian or Ubuntu: sudo apt-get install redis-server")
    path = data / "redis.sock"
    if len(os.fsencode(path)) > _LONGEST_SOCKET:
        path = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="hotel-", dir="/tmp")), path.name)
    options = {
        "port": "0",
        "unixsocket": str(path),
        "unixsocketperm": "600",
        "dir": str(data),
        "save": "",
        "maxmemory-policy": "noeviction",
        "logfile": "redis.log",
        "loglevel": "warning",
    }
    argv = [program, *(word for name, value in options.items() for word in (f"--{name}", value))]
    return f"redis+socket://{quote(str(path))}", Child("Redis server", argv, os.environ, [lock], quiet=True)


def _set_up(env: Mapping[str, str], lock: int, stop: StopSignals) -> tuple[str, str | None]:
    """Migrate. Gives the workers' token, and the first organiser's link while there is no organiser."""
    with subprocess.Popen(
        [*_HOTEL, "admin", "setup", "--json"],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        pass_fds=[lock],
        start_new_session=True,
    ) as setup:
        assert setup.stdout is not None
        while not (stop.received or select.select([setup.stdout], [], [], 0.1)[0]):
            pass
        if stop.received:
            # Django may record a migration only after it has committed it, so none is cut short.
            with suppress(OSError):
                say("Stopping as soon as the data folder is in order ...", "dim")
        said = setup.stdout.read()
    if setup.returncode != 0:
        raise HotelError("The data folder could not be prepared: the cause is above.")
    answer = json.loads(said.splitlines()[-1])
    return answer["worker_token"], answer["organiser_link"]


def _await_health(url: str, children: list[Child], stop: StopSignals) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not stop.received:
        with suppress(httpx.HTTPError):
            if httpx.get(f"{url}/healthz", timeout=1, trust_env=False, verify=False).is_success:
                return
        if dead := [child.name for child in children if child.has_died]:
            raise HotelError(
                f"The {dead[0]} did not start: the cause is above, or in the data folder's redis.log."
            )
        if time.monotonic() > deadline:
            raise HotelError(f"The web server did not answer in {_START_SECONDS} s.")
        time.sleep(0.1)


def _announce(url: str, organiser_link: str | None) -> None:
    say(f"\nHotel Arena is running at {url}/", "bold green")
    if organiser_link:
        say("\nBecome its first organiser with this link. It works once:")
        say(f"  {organiser_link}", "bold")
    say("\nCtrl-C stops it.", "dim")
