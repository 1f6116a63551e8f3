"""The commands of `hotel`, gathered into one application."""

import importlib
import pkgutil
from typing import Annotated

import typer

from hotel_cli import commands
from hotel_cli.terminal import say

_PANELS = (commands.FOR_AUTHORS, commands.IN_AN_ARENA, commands.FOR_OPERATORS)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"hotel-arena {version('hotel-arena')}")
        raise typer.Exit


def make_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def hotel(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Hotel Arena: write bots for the board game Hotel, and run an arena that ranks them."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    app.registered_commands.sort(key=lambda command: _PANELS.index(str(command.rich_help_panel)))
    return app
