"""`hotel view`."""

from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.replays import open_replay
from hotel_cli.terminal import say, warn
from hotel_engine import HotelError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS, no_args_is_help=True)(view)


def view(
    source: Annotated[str, typer.Argument(metavar="REPLAY", help="A replay's file or address.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save one self-contained HTML file, and open nothing.")
    ] = None,
    chances: Annotated[
        bool, typer.Option("--chances", help="Also work out the winning chances, which takes some seconds.")
    ] = False,
) -> None:
    """Watch a replay in your browser, offline."""
    from hotel_scoring.scores import score_game
    from hotel_viewer import standalone_page, viewer_data
    from hotel_viewer.chances import analyse

    replay = open_replay(source)
    is_file = not source.startswith(("http://", "https://"))
    if out is not None and is_file and out.exists() and out.samefile(source):
        raise HotelError(f"--out would overwrite the replay {source}. Choose a name that ends in .html.")
    # A saved page gets passed on, so it tells no more of this machine's folders than was typed.
    resume_from = str(Path(source).resolve()) if is_file and out is None else source
    places = [score.place for score in score_game(replay.result, replay.faults)]
    data = viewer_data(replay, places=places, source=resume_from)
    if chances:
        warn("Working out the winning chances...")
    page = standalone_page(data, chances=analyse(replay) if chances else None)
    if out is None:
        _open(page)
    else:
        _save(page, out)
        say(f"Saved {out}. It opens in any browser, offline.")


def _save(page: str, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(page.encode())
    except OSError as error:
        raise HotelError(f"Cannot write {path}: {error.strerror}.") from None


def _open(page: str) -> None:
    import tempfile
    import webbrowser

    # The file stays: the browser reads it after this command has ended, and again on every reload.
    path = Path(tempfile.mkdtemp(prefix="hotel-view-"), "replay.html")
    _save(page, path)
    say(f"The replay is at {path.as_uri()}")
    if not webbrowser.open(path.as_uri()):
        warn("No browser was found. Open that address yourself, or save the page with --out FILE.")
