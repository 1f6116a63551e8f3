"""`hotel verify`."""

from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands.options import open_replay
from hotel_cli.terminal import echo, get_console
from hotel_engine import HotelError


def verify(
    replays: Annotated[
        list[str],
        typer.Argument(
            metavar="REPLAY...",
            help="Replay files, folders of them, addresses, or tournaments' proof archives.",
        ),
    ],
) -> None:
    """Check replays or tournaments against their seeds. Exit with 0 if all are valid, and 1 if not."""
    sources = [source for argument in replays for source in _expand_folder(argument)]
    failed = 0
    for source in sources:
        try:
            if _is_archive(source):
                failed += not _report_on_archive(source)
            else:
                echo(f"ok      {source}: {len(open_replay(source).steps)} steps")
        except HotelError as error:
            failed += 1
            echo(f"FAILED  {error}", "red")
    if len(sources) > 1:
        echo(f"{len(sources) - failed} of {len(sources)} hold.")
    raise typer.Exit(1 if failed else 0)


def _expand_folder(argument: str) -> list[str]:
    if not Path(argument).is_dir():
        return [argument]
    if files := sorted(Path(argument).glob("*.json")):
        return [str(file) for file in files]
    raise HotelError(f"The folder {argument} has no .json file.")


def _is_archive(source: str) -> bool:
    """Look at the first bytes, not the name. A pipe is not read, because it can be read only once."""
    try:
        if not Path(source).is_file():
            return False
        with Path(source).open("rb") as file:
            return file.read(2) == b"PK"
    except OSError:
        return False


def _report_on_archive(source: str) -> bool:
    from rich.progress import MofNCompleteColumn, Progress

    from hotel_scoring.tournaments import verify_archive

    console = get_console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    try:
        with Path(source).open("rb") as file, progress:
            task = progress.add_task("Replaying games", total=None)
            result = verify_archive(
                file, lambda done, total: progress.update(task, completed=done, total=total)
            )
    except (HotelError, OSError) as error:
        raise HotelError(f"{source}: {error}") from None
    if not result.holds:
        echo(f"FAILED  {source}: {result.title!r} is altered or incomplete.", "red")
        for problem in result.problems:
            echo(f"        {problem}")
        return False
    tournament = result.tournament
    echo(f"ok      {source}: {result.title!r}: {result.games:,} games, the pairings and the standings hold")
    for standing in tournament.podium():
        echo(f"        {standing.place}. {tournament.entrants[standing.entrant].name!r}")
    rulings = sum(table.settlement is not None for played in tournament.rounds for table in played.tables)
    if rulings or tournament.exits:
        echo(f"        Taken on trust: rulings ({rulings}) and exits ({len(tournament.exits)}).")
    return True
