"""`hotel up`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_OPERATORS
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_OPERATORS)(up)


def up(
    data: Annotated[
        Path, typer.Option(metavar="DIR", envvar="HOTEL_DATA", help="Holds all that the arena stores.")
    ] = Path("data"),
    host: Annotated[
        str, typer.Option(metavar="ADDR", help="Listen here. 0.0.0.0 serves other machines too.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The address that people type.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=0, max=1024, help="Matches to play at once.", show_default="cores less one, 1 to 4"),
    ] = None,
) -> None:
    """Run a whole arena on this machine: Redis, the web server, the scheduler and workers."""
    if sys.platform != "linux":
        raise HotelError("An arena needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")

    from hotel_cli.hosting.arena import run_arena

    if workers is None:
        workers = min(max(len(os.sched_getaffinity(0)) - 1, 1), 4)
    run_arena(data.expanduser().resolve(), host, port, url, workers)
