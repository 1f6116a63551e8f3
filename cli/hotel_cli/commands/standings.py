"""`hotel standings`."""

from typing import Annotated

import typer

from hotel_cli.commands import IN_AN_ARENA
from hotel_cli.options import AsJson
from hotel_cli.terminal import say_json


def standings(
    ladder: Annotated[str, typer.Option(metavar="SLUG", help="Which of the arena's ladders.")] = "main",
    as_json: AsJson = False,
) -> None:
    """Show a ladder, best first."""
    from hotel_cli.arena import Arena
    from hotel_cli.ladder_table import Standing, show_standings
    from hotel_cli.results import Row, ladder_route

    with Arena.chosen() as arena:
        rows = list(arena.rows(f"{ladder_route(arena, ladder)}standings/", Row))
    if as_json:
        say_json({"ladder": ladder, "standings": rows})
    else:
        show_standings(arena.convert(rows, list[Standing]))


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=IN_AN_ARENA)(standings)
