"""`hotel new`: a starter project."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.terminal import echo
from hotel_engine import HotelError

_STARTERS = Path(__file__).parent.parent / "starters"


class Language(StrEnum):
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    CPP = "cpp"


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it. No file is overwritten.")],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="The bot's language.")
    ] = Language.PYTHON,
) -> None:
    """Create a bot that already beats house:random, with a README and a test."""
    from hotel_contracts.runtimes import known_runtimes
    from hotel_workers.runtimes import describe_missing

    # A starter's Python file ends in .in if it can be imported only after it has been copied.
    files = {
        folder / path.name.removesuffix(".in"): path
        for path in sorted((_STARTERS / language).iterdir())
        if path.is_file()
    }
    try:
        if existing := [target.name for target in files if target.exists() or target.is_symlink()]:
            raise HotelError(f"{folder} already has {', '.join(existing)}. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for target, path in files.items():
            target.write_bytes(path.read_bytes())
    except OSError as error:
        raise HotelError(f"Cannot create {folder}: {error.strerror}. Name another folder.") from None
    runtime = known_runtimes()[language]
    echo(f"Created a {runtime.title} bot in {folder}: {', '.join(target.name for target in files)}", "green")
    if problem := describe_missing(runtime):
        echo(f"You can submit it, but this machine cannot play it yet. {problem}", "yellow")
    echo(f"Next: hotel play {shlex.quote(folder.as_posix())} house:random")
