"""`hotel verify`."""

from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.replays import open_replay
from hotel_cli.terminal import console, say
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS, no_args_is_help=True)(verify)


def verify(
    replays: Annotated[
        list[str],
        typer.Argument(
            metavar="REPLAY...",
            help="Replay files, folders of them, addresses, or tournaments' proof archives.",
        ),
    ],
) -> None:
    """Play each replay or tournament again from its seeds. Exits with 0 if all hold, and 1 if not."""
    sources = [source for given in replays for source in _sources(given)]
    failed = 0
    for source in sources:
        try:
            if _is_archive(source):
                failed += not _archive_holds(source)
            else:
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


def _is_archive(source: str) -> bool:
    """By its first bytes, whatever its name. A pipe is left unread, for the replay's reader."""
    try:
        if not Path(source).is_file():
            return False
        with Path(source).open("rb") as file:
            return file.read(2) == b"PK"
    except OSError:
        return False


def _archive_holds(source: str) -> bool:
    from rich.progress import MofNCompleteColumn, Progress

    from hotel_scoring.tournaments import verify_archive

    screen = console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    try:
        with Path(source).open("rb") as file, progress:
            task = progress.add_task("Replaying games", total=None)
            found = verify_archive(
                file, lambda done, total: progress.update(task, completed=done, total=total)
            )
    except (HotelError, OSError) as error:
        raise HotelError(f"{source}: {error}") from None
    if not found.holds:
        say(f"FAILED  {source}: {found.title!r} is altered or incomplete.", "red")
        for problem in found.problems:
            say(f"        {problem}")
        return False
    tournament = found.tournament
    say(f"ok      {source}: {found.title!r}: {found.games:,} games, the pairings and the standings hold")
    for standing in tournament.podium():
        say(f"        {standing.place}. {tournament.entrants[standing.entrant].name!r}")
    rulings = sum(table.settlement is not None for played in tournament.rounds for table in played.tables)
    if rulings or tournament.exits:
        say(f"        Taken on trust: rulings ({rulings}) and exits ({len(tournament.exits)}).")
    return True
