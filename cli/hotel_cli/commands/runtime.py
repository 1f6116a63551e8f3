"""`hotel runtime`: the languages that this machine can run."""

import os
import shutil
import subprocess
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.commands import FOR_OPERATORS
from hotel_cli.terminal import say
from hotel_engine import HotelError

if TYPE_CHECKING:
    from hotel_workers.runtimes import Runtime


def list_runtimes() -> None:
    """Show each language, and what this machine lacks for it."""
    from hotel_workers.runtimes import known_runtimes, lack_of

    for name, runtime in known_runtimes().items():
        lack = lack_of(runtime)
        say(f"{name:<12} {lack or 'Ready.'}", "yellow" if lack else "")


def install(languages: Annotated[list[str], typer.Argument(help="Such as javascript or cpp.")]) -> None:
    """Fetch or compile the libraries that a language's bots need, into this user's cache."""
    from hotel_workers import runtimes

    for runtime in [_runtime(language) for language in languages]:
        runtimes.install(runtime)
        say(f"{runtime.title} is ready.", "green")


def execute(
    language: Annotated[str, typer.Argument(help="Such as javascript or cpp.")],
    command: Annotated[list[str], typer.Argument(help="The program and its arguments.")],
) -> None:
    """Run a command where it finds a language's SDK: a bot's own tests, or a debugger."""
    from hotel_workers.runtimes import environment_for

    env = {**os.environ, **environment_for(_runtime(language))}
    try:
        done = subprocess.run([shutil.which(command[0]) or command[0], *command[1:]], env=env)
    except OSError as error:
        raise HotelError(f"Cannot run {command[0]}: {error.strerror}.") from None
    raise typer.Exit(done.returncode)


def _runtime(language: str) -> "Runtime":
    from hotel_workers.runtimes import known_runtimes

    runtimes = known_runtimes()
    if language not in runtimes:
        raise HotelError(f"There is no runtime {language}. Choose one of: {', '.join(runtimes)}.")
    return runtimes[language]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Set up the languages that bots are written in.")
    group.command("list")(list_runtimes)
    group.command()(install)
    group.command("exec", context_settings={"allow_interspersed_args": False})(execute)
    app.add_typer(group, name="runtime", rich_help_panel=FOR_OPERATORS)
