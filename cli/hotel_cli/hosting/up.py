"""`hotel up`: starting and stopping Redis, the web server, the scheduler and the workers."""

import json
import os
import re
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

from hotel_cli.hosting.locks import lock_data_folder
from hotel_cli.hosting.network import get_internal_url, get_public_url, list_local_addresses, listen
from hotel_cli.hosting.supervisor import ChildProcess, StopSignals
from hotel_cli.terminal import echo
from hotel_contracts.limits import Limits
from hotel_engine import HotelError
from hotel_workers.sandbox import Sandbox

_HOTEL: Final = (sys.executable, "-P", "-m", "hotel_cli")
_START_TIMEOUT_SECONDS: Final = 180
_MAX_SOCKET_PATH_BYTES: Final = 100
# An address may hold a password or a key, as those of the database and of a webhook do.
_PLATFORM_SECRET: Final = re.compile(r"HOTEL_(?!BROKER_URL)\w*(KEY|SECRET|TOKEN|URL)|PGPASSWORD")


def run_arena(data: Path, host: str, port: int, url: str | None, workers: int) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP arrives."""
    stop = StopSignals()
    Limits.from_environment()  # Reject an invalid limit before anything starts.
    with ExitStack() as stack:
        lock = stack.enter_context(lock_data_folder(data))
        listener = stack.enter_context(listen(host, port))
        url, internal_url = get_public_url(listener, url), get_internal_url(listener)
        warning = Sandbox.open(hidden=[data]).warning if workers else ""
        children = []
        if not (broker := os.environ.get("HOTEL_BROKER_URL")):
            broker, redis = _make_private_redis(data, lock, stack)
            children.append(redis)
        hosts = [os.environ.get("HOTEL_ALLOWED_HOSTS", ""), urlsplit(internal_url).netloc.rpartition(":")[0]]
        hosts += [*list_local_addresses(), socket.gethostname()]
        env = {
            "HOTEL_LOG_LEVEL": "WARNING",
            **os.environ,
            "HOTEL_DATA": str(data),
            "HOTEL_URL": url,
            "HOTEL_ALLOWED_HOSTS": ",".join(filter(None, hosts)),
            "HOTEL_BROKER_URL": broker,
        }
        for child in children:
            _start(child, stack)
        echo(f"Preparing {data} ...", "dim")
        token, organiser_link = _run_setup(env, lock, stop)
        if stop.received:
            return

        web = listener.fileno()
        services = [
            ChildProcess("web server", [*_HOTEL, "web", "--fd", str(web)], env, [lock, web]),
            ChildProcess("scheduler", [*_HOTEL, "scheduler"], env, [lock]),
        ]
        if workers:
            worker_env = {name: value for name, value in env.items() if not _PLATFORM_SECRET.fullmatch(name)}
            worker_env |= {"HOTEL_URL": internal_url, "HOTEL_WORKER_TOKEN": token}
            argv = [*_HOTEL, "worker", "--slots", str(workers)]
            services.append(ChildProcess("worker", argv, worker_env, [lock], quiet=True))
        # They stop in reverse order, so a worker can still return its match to the web server.
        for child in services:
            _start(child, stack)
        children += services
        _wait_until_healthy(internal_url, children, stop)
        if not stop.received:
            _show_banner(url, organiser_link, warning)
        while not stop.received:
            for child in children:
                child.restart_if_dead()
            time.sleep(0.25)
        with suppress(OSError):  # The terminal may have closed.
            echo("Stopping ...", "dim")


def _start(child: ChildProcess, stack: ExitStack) -> None:
    child.start()
    stack.callback(child.stop)


def _make_private_redis(data: Path, lock: int, stack: ExitStack) -> tuple[str, ChildProcess]:
    """Return its URL and its process. It persists nothing, because all state is in the database."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise HotelError("Redis is not installed. On Debian or Ubuntu: sudo apt-get install redis-server")
    path = data / "redis.sock"
    if len(os.fsencode(path)) > _MAX_SOCKET_PATH_BYTES:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hotel-", dir="/tmp")), path.name)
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
    redis = ChildProcess("Redis server", argv, os.environ, [lock], quiet=True)
    return f"redis+socket://{quote(str(path))}", redis


def _run_setup(env: Mapping[str, str], lock: int, stop: StopSignals) -> tuple[str, str | None]:
    """Migrate. Return the workers' token and, if there is no organiser yet, the link to become one."""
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
            # Django may record a migration only after it has committed it, so never interrupt one.
            with suppress(OSError):
                echo("Stopping as soon as the data folder is prepared ...", "dim")
        output = setup.stdout.read()
    if setup.returncode != 0:
        raise HotelError("The data folder could not be prepared: the cause is above.")
    result = json.loads(output.splitlines()[-1])
    return result["worker_token"], result["organiser_link"]


def _wait_until_healthy(url: str, children: list[ChildProcess], stop: StopSignals) -> None:
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    while not stop.received:
        with suppress(httpx.HTTPError):
            if httpx.get(f"{url}/healthz", timeout=1, trust_env=False, verify=False).is_success:
                return
        if dead := [child.name for child in children if child.has_died]:
            raise HotelError(
                f"The {dead[0]} did not start: the cause is above, or in the data folder's redis.log."
            )
        if time.monotonic() > deadline:
            raise HotelError(f"The web server did not answer within {_START_TIMEOUT_SECONDS} s.")
        time.sleep(0.1)


def _show_banner(url: str, organiser_link: str | None, warning: str) -> None:
    if warning:
        echo(f"\n{warning}", "yellow")
    echo(f"\nHotel Arena is running at {url}/", "bold green")
    if organiser_link:
        echo("\nBecome its first organiser with this link. It works once:")
        echo(f"  {organiser_link}", "bold")
    echo("\nCtrl-C stops it.", "dim")
