"""`hotel new`: a starter project."""

import os
from collections.abc import Collection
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
    TYPESCRIPT = "typescript"
    CPP = "cpp"
    JAVA = "java"
    RUST = "rust"
    GO = "go"


def list_starter_files(language: Language) -> dict[str, Path]:
    """Return the source of each file of a starter, by its name in the new project."""
    from hotel_workers.runtimes.kits.base import KIT_SOURCES

    root = _STARTERS / language
    # A starter's Python file ends in .in if it can be imported only after it has been copied.
    files = {
        path.relative_to(root).as_posix().removesuffix(".in"): path
        for path in root.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    if language is Language.TYPESCRIPT:
        # The compiler reads this kit's types from its comments.
        files["hotel.js"] = _STARTERS / Language.JAVASCRIPT / "hotel.js"
    if kit := {Language.CPP: "hotel_lines.h", Language.JAVA: "Hotel.java"}.get(language):
        files[kit] = KIT_SOURCES / kit
    return dict(sorted(files.items()))


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it. No file is overwritten.")],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="The bot's language.")
    ] = Language.PYTHON,
) -> None:
    """Create a bot that already beats house:random, with a README and a test."""
    from hotel_contracts.runtimes import known_runtimes
    from hotel_contracts.shell import format_command
    from hotel_workers.runtimes import describe_missing

    files = list_starter_files(language)
    try:
        if existing := _list_obstacles(folder, files):
            raise HotelError(f"{folder} already has {', '.join(existing)}. Name a new folder.")
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source.read_bytes())
    except OSError as error:
        raise HotelError(f"Cannot create {folder}: {error.strerror}. Name another folder.") from None
    runtimes = known_runtimes()
    echo(f"Created a {runtimes[language].title} bot in {folder}: {', '.join(files)}", "green")
    # A language that also has a gRPC SDK has a second runtime for the line protocol, which needs less.
    if problem := describe_missing(runtimes.get(f"{language}-lines", runtimes[language])):
        echo(f"You can submit it, but this machine cannot play it yet. {problem}", "yellow")
    echo(f"Next: {format_command('hotel', 'play', folder, 'house:random')}")


def _list_obstacles(folder: Path, names: Collection[str]) -> list[str]:
    """Return the files that would be overwritten, and those that stand where a subfolder must."""
    subfolders = {name.partition("/")[0] for name in names if "/" in name}
    needed = [*names, *(name for name in subfolders if not (folder / name).is_dir())]
    return sorted(name for name in needed if os.path.lexists(folder / name))
