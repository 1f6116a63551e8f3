"""`hotel new`: a starter project."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import FOR_AUTHORS
from hotel_cli.terminal import say
from hotel_engine import HotelError

_STARTERS = Path(__file__).parent.parent / "starters"


class Language(StrEnum):
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    CPP = "cpp"


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it. No file is overwritten.")],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="What to write the bot in.")
    ] = Language.PYTHON,
) -> None:
    """Start a bot that already beats house:random, with a README and a test."""
    from hotel_workers.runtimes import known_runtimes, lack_of

    # A starter's Python file ends in .in if it can be imported only once it is in place.
    files = {
        folder / path.name.removesuffix(".in"): path
        for path in sorted((_STARTERS / language).iterdir())
        if path.is_file()
    }
    try:
        if taken := [target.name for target in files if target.exists() or target.is_symlink()]:
            raise HotelError(f"{folder} already has {', '.join(taken)}. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for target, path in files.items():
            target.write_bytes(path.read_bytes())
    except OSError as error:
        raise HotelError(f"Cannot make {folder}: {error.strerror}. Name another folder.") from None
    runtime = known_runtimes()[language]
    say(f"Made a {runtime.title} bot in {folder}: {', '.join(target.name for target in files)}", "green")
    if lack := lack_of(runtime):
        say(f"You can submit it, but this machine cannot play it yet. {lack}", "yellow")
    say(f"Next: hotel play {shlex.quote(folder.as_posix())} house:random")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_AUTHORS)(new)
