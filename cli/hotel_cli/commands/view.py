"""`hotel view`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands.options import is_url, open_replay
from hotel_cli.files import save_text
from hotel_cli.terminal import echo, echo_err
from hotel_engine import HotelError


def view(
    source: Annotated[str, typer.Argument(metavar="REPLAY", help="A replay's file or address.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save one self-contained HTML file, and open nothing.")
    ] = None,
    chances: Annotated[
        bool,
        typer.Option(
            "--chances", help="If the ruleset has no model, estimate the winning chances by playouts."
        ),
    ] = False,
) -> None:
    """Watch a replay in your browser, offline."""
    from hotel_scoring.scores import score_game
    from hotel_viewer import standalone_page, viewer_data
    from hotel_viewer.chances import analyse
    from hotel_viewer.review import choose_model, review_game

    replay = open_replay(source)
    is_file = not is_url(source)
    if out is not None and is_file and out.exists() and out.samefile(source):
        raise HotelError(f"--out would overwrite the replay {source}. Choose a name that ends in .html.")
    # A saved page may be shared, so it reveals no more of the local path than the user typed.
    resume_from = str(Path(source).resolve()) if is_file and out is None else source
    places = [score.place for score in score_game(replay.result, replay.faults)]
    data = viewer_data(replay, places=places, source=resume_from)
    # Opening a replay checks its steps but not its luck, so the review measures that again.
    model = choose_model(replay.ruleset, len(replay.players), replay.luck.model if replay.luck else "")
    review = review_game(replace(replay, luck=None), model)
    if review is None and chances:
        echo_err("Estimating the winning chances...")
        review = analyse(replay)
    page = standalone_page(data, chances=review)
    if out is None:
        _open_in_browser(page)
    else:
        save_text(page, out, newline="\n")
        echo(f"Saved {out}. It opens in any browser, offline.")


def _open_in_browser(page: str) -> None:
    import tempfile
    import webbrowser

    # The file is not deleted: the browser reads it after this command has ended, and again on every reload.
    path = Path(tempfile.mkdtemp(prefix="hotel-view-"), "replay.html")
    save_text(page, path, newline="\n")
    echo(f"The replay is at {path.as_uri()}")
    if not webbrowser.open(path.as_uri()):
        echo_err("No browser was found. Open that address yourself, or save the page with --out FILE.")
