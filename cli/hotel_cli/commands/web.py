"""`hotel web`: the site and the API."""

from typing import Annotated

import typer

from hotel_cli.commands import FOR_OPERATORS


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

    from hotel_platform.serving import listen, require_proxy_count, serve

    require_proxy_count()
    require_arena()
    serve(listen(host, port) if fd is None else fd, processes)


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_OPERATORS)(web)
