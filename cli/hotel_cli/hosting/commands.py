"""The operator's commands: `hotel up`, and `web`, `scheduler`, `worker` and `admin`, which it runs.

`hotel --help` imports this module, so each command imports Django, gRPC and Celery inside its function.
"""

import logging.config
import os
import signal
import socket
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import OPERATOR_PANEL
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    pass_through = {
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    }
    app.command(rich_help_panel=OPERATOR_PANEL)(up)
    app.command(rich_help_panel=OPERATOR_PANEL)(web)
    app.command(rich_help_panel=OPERATOR_PANEL)(scheduler)
    app.command(rich_help_panel=OPERATOR_PANEL)(worker)
    app.command(rich_help_panel=OPERATOR_PANEL, context_settings=pass_through, add_help_option=False)(admin)


def up(
    data: Annotated[
        Path, typer.Option(metavar="DIR", envvar="HOTEL_DATA", help="The folder for all of the arena's data.")
    ] = Path("data"),
    host: Annotated[
        str, typer.Option(metavar="ADDR", help="Listen here. 0.0.0.0 serves other machines too.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 takes any free one.")] = 8000,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The site's public address.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=0, max=1024, help="Matches to play at once.", show_default="cores minus one, 1 to 4"
        ),
    ] = None,
) -> None:
    """Run a whole arena on this machine: Redis, the web server, the scheduler and workers."""
    if sys.platform != "linux":
        raise HotelError("An arena needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")

    from hotel_cli.hosting.up import run_arena

    if workers is None:
        workers = min(max(len(os.sched_getaffinity(0)) - 1, 1), 4)
    run_arena(data.expanduser().resolve(), host, port, url, workers)


def web(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    processes: Annotated[int, typer.Option(min=1, max=256, help="Server processes, each with threads.")] = 2,
    fd: Annotated[
        int | None, typer.Option(min=0, help="Serve this inherited listening socket, not --host and --port.")
    ] = None,
) -> None:
    """Serve the site and the API. Settings come from HOTEL_* variables."""
    from hotel_platform.launch import require_arena, start_django

    start_django()

    from hotel_platform.web_server import open_listener, require_proxy_count, serve

    require_proxy_count()
    require_arena()
    serve(open_listener(host, port) if fd is None else fd, processes)


def scheduler() -> None:
    """Queue matches, recover lost jobs and refit ratings. It is safe to run two."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    from django.conf import settings

    from hotel_platform.core.scheduler import run_periodic_jobs
    from hotel_platform.hooks import periodic_jobs
    from hotel_platform.launch import require_arena, start_django

    start_django()
    require_arena()
    if not settings.HOTEL_BROKER_URL:
        raise HotelError(
            "Set HOTEL_BROKER_URL to the Redis that the workers use, such as redis://HOST:6379/0."
        )
    run_periodic_jobs(periodic_jobs, stop)


def worker(
    slots: Annotated[int, typer.Option(min=1, max=1024, help="Jobs to run at once. Give each a core.")] = 1,
    name: Annotated[str | None, typer.Option(help="Its name on the platform.", show_default="HOST")] = None,
) -> None:
    """Build and play bots in sandboxes, for the platform at HOTEL_URL.

    It reads HOTEL_URL, HOTEL_BROKER_URL and HOTEL_WORKER_TOKEN, and keeps its files under HOTEL_SCRATCH.
    """
    if sys.platform != "linux":
        raise HotelError("A worker needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")
    url = _require_setting("HOTEL_URL", "the platform's address", ("http://", "https://"))
    broker = _require_setting(
        "HOTEL_BROKER_URL", "the address of Redis", ("redis://", "rediss://", "redis+socket://")
    )
    token = _require_setting("HOTEL_WORKER_TOKEN", "a token from `hotel admin worker-token NAME`")
    # Celery warns against root, but a root worker is supported: each bot runs as a separate user.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

    from hotel_platform.logs import build_log_config

    logging.config.dictConfig(build_log_config("worker: %(message)s"))

    from hotel_workers.worker.platform_client import PlatformConfig
    from hotel_workers.worker.service import run_worker

    scratch = Path(os.environ.get("HOTEL_SCRATCH") or tempfile.gettempdir())
    hidden = [Path(data).absolute()] if (data := os.environ.get("HOTEL_DATA")) else []
    platform = PlatformConfig(url, token, name or socket.gethostname())
    raise typer.Exit(run_worker(platform, broker, slots, scratch, hidden))


def _require_setting(name: str, description: str, prefixes: tuple[str, ...] = ("",)) -> str:
    value = os.environ.get(name, "").strip()
    if not value:
        raise HotelError(f"{name} is not set. A worker needs {description} there.")
    if not value.startswith(prefixes):
        raise HotelError(f"{name} must start with {' or '.join(prefixes)}")
    return value


def admin(context: typer.Context) -> None:
    """Manage the arena in HOTEL_DATA: setup, token, worker-token, backup, restore, and Django's commands."""
    from hotel_platform.launch import run_management_command

    run_management_command(context.args)
