"""`hotel scheduler`: the background work that needs the database."""

import signal
import threading

import typer

from hotel_cli.commands import FOR_OPERATORS
from hotel_engine import HotelError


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


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_OPERATORS)(scheduler)
