"""`hotel runtime`: the languages that this machine can run."""

import os
import shutil
import subprocess
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.terminal import echo
from hotel_engine import HotelError

if TYPE_CHECKING:
    from hotel_contracts.runtimes import Runtime


runtime_app = typer.Typer(no_args_is_help=True, help="Set up the languages that bots are written in.")


@runtime_app.command("list")
def list_runtimes() -> None:
    """Show each language, and what is missing for it on this machine."""
    from hotel_contracts.runtimes import known_runtimes
    from hotel_workers.runtimes import describe_missing, get_version

    runtimes = known_runtimes()
    width = max(map(len, runtimes)) + 1
    for name, runtime in sorted(runtimes.items()):
        if problem := describe_missing(runtime):
            echo(f"{name:<{width}} {problem}", "yellow")
        else:
            version = get_version(runtime)
            echo(f"{name:<{width}} " + (f"Ready, with {runtime.title} {version}." if version else "Ready."))


@runtime_app.command("install")
def install_runtimes(
    languages: Annotated[list[str], typer.Argument(help="Such as java, rust, go, typescript or cpp.")],
) -> None:
    """Fetch or compile what a language's bots need into this user's cache, or name the missing packages."""
    from hotel_workers.runtimes import install

    for runtime in [_get_runtime(language) for language in languages]:
        install(runtime)
        echo(f"{runtime.title} is ready.", "green")


@runtime_app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    language: Annotated[str, typer.Argument(help="Such as javascript or cpp.")],
    command: Annotated[list[str], typer.Argument(help="The program and its arguments.")],
) -> None:
    """Run a command with a language's SDK available, such as a bot's tests or a debugger."""
    from hotel_workers.runtimes import get_sdk_env

    env = {**os.environ, **get_sdk_env(_get_runtime(language))}
    try:
        process = subprocess.run([shutil.which(command[0]) or command[0], *command[1:]], env=env)
    except OSError as error:
        raise HotelError(f"Cannot run {command[0]}: {error.strerror}.") from None
    raise typer.Exit(process.returncode)


def _get_runtime(language: str) -> "Runtime":
    from hotel_contracts.runtimes import known_runtimes

    runtimes = known_runtimes()
    if language not in runtimes:
        raise HotelError(f"There is no runtime {language}. Choose one of: {', '.join(runtimes)}.")
    return runtimes[language]
