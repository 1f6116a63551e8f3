"""`hotel verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.commands.options import open_replay
from hotel_cli.terminal import echo, get_console
from hotel_engine import HotelError

if TYPE_CHECKING:
    from hotel_scoring.seasons import SeasonVerification
    from hotel_scoring.tournaments import Verification


def verify(
    replays: Annotated[
        list[str],
        typer.Argument(
            metavar="REPLAY...",
            help="Replay files, folders of them, addresses, or archives of tournaments and seasons.",
        ),
    ],
) -> None:
    """Check replays, tournaments or seasons against their seeds. Exit with 0 if all pass, and 1 if not."""
    sources = [source for argument in replays for source in _expand_folder(argument)]
    failed = 0
    for source in sources:
        try:
            if _is_archive(source):
                failed += not _report_on_archive(source)
            else:
                _report_on_replay(source)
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


def _report_on_replay(source: str) -> None:
    replay = open_replay(source)
    if replay.luck:
        from hotel_evaluator import verify_luck  # It loads NumPy, which is slow to import.

        try:
            verify_luck(replay)
        except HotelError as error:
            raise HotelError(f"{source}: {error}") from None
    echo(f"ok      {source}: {len(replay.steps)} steps{', and its luck' if replay.luck else ''}")


def _report_on_archive(source: str) -> bool:
    from hotel_scoring.tournaments import Verification

    try:
        result = _verify_archive(source)
    except (HotelError, OSError) as error:
        raise HotelError(f"{source}: {error}") from None
    if not result.holds:
        echo(f"FAILED  {source}: {result.title!r} is altered or incomplete.", "red")
        details = list(result.problems)
    else:
        summary, *details = (
            _describe_tournament(result) if isinstance(result, Verification) else _describe_season(result)
        )
        echo(f"ok      {source}: {result.title!r}: {result.games:,} games, {summary}")
    for line in details:
        echo(f"        {line}")
    return result.holds


def _verify_archive(source: str) -> "Verification | SeasonVerification":
    from rich.progress import MofNCompleteColumn, Progress

    from hotel_scoring.archives.members import SEASON_MANIFEST, ZipReader
    from hotel_scoring.tournaments.verification import verify_tournament

    console = get_console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with Path(source).open("rb") as file, progress:
        members, task = ZipReader(file), progress.add_task("Replaying games", total=None)

        def on_game(done: int, total: int) -> None:
            progress.update(task, completed=done, total=total)

        if members.manifest != SEASON_MANIFEST:
            return verify_tournament(members, on_game)
        from hotel_scoring.seasons import verify_season  # It loads SciPy, which is slow to import.

        return verify_season(members, on_game)


def _describe_tournament(result: "Verification") -> list[str]:
    tournament = result.tournament
    lines = ["the pairings and the standings hold"]
    lines += [f"{each.place}. {tournament.entrants[each.entrant].name!r}" for each in tournament.podium()]
    rulings = sum(table.settlement is not None for played in tournament.rounds for table in played.tables)
    if rulings or tournament.exits:
        lines.append(f"Taken on trust: rulings ({rulings}) and exits ({len(tournament.exits)}).")
    return lines


def _describe_season(result: "SeasonVerification") -> list[str]:
    season = result.season
    lines = [f"the entries, the ratings and {season.revisions} revision{'s' * (season.revisions > 1)} hold"]
    lines += [f"{row.rank}. {season.quote(row.version)}: {row.rating:.0f}" for row in result.leaderboard[:3]]
    if season.podium_run:
        lines.append(f"At the close, the podium was {season.podium_run.certainty:.0%} sure.")
        if plain := result.matches_without_luck:
            lines.append(f"Taken on trust: matches from before arenas measured luck ({plain}).")
    if season.rulings or season.extensions:
        rulings, extensions = len(season.rulings), len(season.extensions)
        lines.append(f"Taken on trust: rulings ({rulings}) and extensions ({extensions}).")
    cause = "benched or withdrawn" if season.is_reconstructed else "benched"
    lines += [
        f"Taken on trust: {season.quote(each)} was {cause}, and has no rank." for each in season.benched
    ]
    if season.is_reconstructed:
        lines.append("Its deadline and entries are inferred, because it froze before arenas recorded them.")
    return lines
