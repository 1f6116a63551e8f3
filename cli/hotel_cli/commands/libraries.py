"""`hotel libraries`: the extra Python libraries that this machine offers to bots."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotel_cli.terminal import echo, echo_err
from hotel_engine import HotelError

if TYPE_CHECKING:
    from hotel_contracts.libraries.offers import Library

libraries_app = typer.Typer(no_args_is_help=True, help="Offer more Python libraries to bots in the sandbox.")


@libraries_app.command("install")
def install(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Requirements files. With none, the recommended set.", show_default=False),
    ] = None,
    recommended: Annotated[
        bool, typer.Option("--recommended", help="Install the recommended set as well as the files.")
    ] = False,
) -> None:
    """Replace the libraries on offer. The recommended set has ONNX Runtime, SciPy and scikit-learn."""
    from hotel_cli.local.signals import interrupt_on_termination
    from hotel_workers.libraries.installer import RECOMMENDED, install_libraries
    from hotel_workers.runtimes.library_sets import get_current_link

    before = _list_offered()
    chosen = [*([RECOMMENDED] if recommended or not files else []), *(files or [])]
    with interrupt_on_termination():
        libraries = install_libraries(chosen, lambda text: echo_err(text, "dim"))
    _show_pins(libraries)
    cache = get_current_link().parents[1]
    echo_err(f"Each worker whose HOTEL_CACHE is {cache} offers these from its next job on.", "green")
    _warn_of_removal(before - {library.name for library in libraries})


@libraries_app.command("list")
def list_libraries() -> None:
    """Show the libraries on offer, as a requirements file that installs the same on another worker."""
    from hotel_workers.runtimes.library_sets import find_current, list_sdk_libraries

    current = find_current()
    if current and (problem := current.find_problem()):
        raise HotelError(problem)
    for library in list_sdk_libraries():
        echo(f"# With the SDK: {library.name} {library.version}", "dim")
    if current:
        _show_pins(current.libraries)
    else:
        echo("# There are no extra libraries. For the recommended set, run: hotel libraries install", "dim")


@libraries_app.command("remove")
def remove() -> None:
    """Stop offering all of them. Matches in progress keep theirs."""
    from hotel_workers.libraries.installer import remove_libraries

    before = _list_offered()
    remove_libraries()
    echo("This machine offers no extra libraries.", "green")
    _warn_of_removal(before)


def _list_offered() -> set[str]:
    from hotel_workers.runtimes.library_sets import hold_current

    with hold_current() as current:
        return {library.name for library in (current.libraries if current else ())}


def _show_pins(libraries: "Iterable[Library]") -> None:
    for library in libraries:
        echo(f"{library.name}=={library.version}")


def _warn_of_removal(names: set[str]) -> None:
    if names:
        listed = ", ".join(sorted(names))
        echo_err(f"Removed: {listed}. A bot that uses one now waits for a worker that has it.", "yellow")
