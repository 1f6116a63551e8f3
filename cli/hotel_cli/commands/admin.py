"""`hotel admin`: Django's management commands."""

import typer

from hotel_cli.commands import FOR_OPERATORS


def admin(context: typer.Context) -> None:
    """Manage the arena in HOTEL_DATA: setup, token, worker-token, backup, restore, and Django's own."""
    from hotel_platform.launch import manage

    manage(context.args)


def register(app: typer.Typer) -> None:
    passed_through = {
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    }
    app.command(rich_help_panel=FOR_OPERATORS, context_settings=passed_through, add_help_option=False)(admin)
