"""`hotel worker`."""

import logging.config
import os
import socket
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_OPERATORS
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_OPERATORS)(worker)


def worker(
    slots: Annotated[int, typer.Option(min=1, max=1024, help="Jobs to run at once. Give each a core.")] = 1,
    name: Annotated[str | None, typer.Option(help="Its name on the platform.", show_default="HOST")] = None,
) -> None:
    """Build and play bots in sandboxes, for the platform at HOTEL_URL.

    It takes HOTEL_URL, HOTEL_BROKER_URL and HOTEL_WORKER_TOKEN, and keeps its files under HOTEL_SCRATCH.
    """
    if sys.platform != "linux":
        raise HotelError("A worker needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")
    url = _setting("HOTEL_URL", "the platform's address", ("http://", "https://"))
    broker = _setting(
        "HOTEL_BROKER_URL", "the address of Redis", ("redis://", "rediss://", "redis+socket://")
    )
    token = _setting("HOTEL_WORKER_TOKEN", "a token from `hotel admin worker-token NAME`")
    # Celery warns against root, but a root worker is supported: each bot gets a user of its own.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

    from hotel_platform.logs import log_config

    logging.config.dictConfig(log_config("worker: %(message)s"))

    from hotel_workers.worker.platform_client import Platform
    from hotel_workers.worker.service import run_worker

    scratch = Path(os.environ.get("HOTEL_SCRATCH") or tempfile.gettempdir())
    hidden = [Path(data).absolute()] if (data := os.environ.get("HOTEL_DATA")) else []
    platform = Platform(url, token, name or socket.gethostname())
    raise typer.Exit(run_worker(platform, broker, slots, scratch, hidden))


def _setting(name: str, meaning: str, starts: tuple[str, ...] = ("",)) -> str:
    value = os.environ.get(name, "").strip()
    if not value:
        raise HotelError(f"{name} is not set. A worker needs {meaning} there.")
    if not value.startswith(starts):
        raise HotelError(f"{name} must start with {' or '.join(starts)}")
    return value
