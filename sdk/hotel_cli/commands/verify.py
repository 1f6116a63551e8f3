"""`hotel verify`."""

from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.replays import open_replay
from hotel_cli.terminal import say
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS, no_args_is_help=True)(verify)


def verify(
    replays: Annotated[
        list[str], typer.Argument(metavar="REPLAY...", help="Replay files, folders of them, or addresses.")
    ],
) -> None:
    """Play each replay again from its seed. Exits with 0 if all hold, and 1 if not."""
    sources = [source for given in replays for source in _sources(given)]
    failed = 0
    for source in sources:
        try:
            say(f"ok      {source}: {len(open_replay(source).steps)} steps")
        except HotelError as error:
            failed += 1
            say(f"FAILED  {error}", "red")
    if len(sources) > 1:
        say(f"{len(sources) - failed} of {len(sources)} hold.")
    raise typer.Exit(1 if failed else 0)


def _sources(given: str) -> list[str]:
    if not Path(given).is_dir():
        return [given]
    if files := sorted(Path(given).glob("*.json")):
        return [str(file) for file in files]
    raise HotelError(f"The folder {given} holds no .json file.")
