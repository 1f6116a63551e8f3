"""The Typer application, with the list of all commands."""

from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperGroup, TyperOption

from hotel_cli.commands import ARENA_PANEL, AUTHOR_PANEL, OPERATOR_PANEL
from hotel_cli.commands.check import check
from hotel_cli.commands.compare import compare
from hotel_cli.commands.doctor import doctor
from hotel_cli.commands.libraries import libraries_app
from hotel_cli.commands.login import login, logout
from hotel_cli.commands.new import new
from hotel_cli.commands.play import play
from hotel_cli.commands.results import download, export, standings
from hotel_cli.commands.runtime import runtime_app
from hotel_cli.commands.submit import submit
from hotel_cli.commands.verify import verify
from hotel_cli.commands.view import view
from hotel_cli.terminal import echo


class _RootGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_misleading_types(self, ctx)
        return super().parse_args(ctx, args)


def _hide_misleading_types(command: Any, context: Any) -> None:
    """Typer's help puts <bool> after a flag, as if it took a value, and <list[str]> after an argument."""
    for parameter in command.get_params(context):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
        elif isinstance(parameter, TyperArgument) and parameter.nargs != 1:
            vars(parameter)["display_type_rich"] = lambda ctx: None  # Typer has no setting for this.
    for subcommand in getattr(command, "commands", {}).values():
        _hide_misleading_types(subcommand, context)


def _show_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        echo(f"hotel-arena {version('hotel-arena')}")
        raise typer.Exit


def make_app() -> typer.Typer:
    app = typer.Typer(cls=_RootGroup, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def hotel(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Hotel Arena: write bots for the board game Hotel, and run an arena that ranks them."""

    app.command(rich_help_panel=AUTHOR_PANEL)(check)
    app.command(rich_help_panel=AUTHOR_PANEL, no_args_is_help=True)(compare)
    app.command(rich_help_panel=AUTHOR_PANEL)(new)
    app.command(rich_help_panel=AUTHOR_PANEL, no_args_is_help=True)(play)
    app.command(rich_help_panel=AUTHOR_PANEL, no_args_is_help=True)(verify)
    app.command(rich_help_panel=AUTHOR_PANEL, no_args_is_help=True)(view)

    app.command(rich_help_panel=ARENA_PANEL, no_args_is_help=True)(download)
    app.command(rich_help_panel=ARENA_PANEL, no_args_is_help=True)(export)
    app.command(rich_help_panel=ARENA_PANEL)(login)
    app.command(rich_help_panel=ARENA_PANEL)(logout)
    app.command(rich_help_panel=ARENA_PANEL)(standings)
    app.command(rich_help_panel=ARENA_PANEL)(submit)

    if find_spec("hotel_cli.hosting"):  # The author's kit does not have it.
        import_module("hotel_cli.hosting.commands").register(app)
    app.command(rich_help_panel=OPERATOR_PANEL)(doctor)
    app.add_typer(libraries_app, name="libraries", rich_help_panel=OPERATOR_PANEL)
    app.add_typer(runtime_app, name="runtime", rich_help_panel=OPERATOR_PANEL)
    return app
