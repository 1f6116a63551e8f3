"""`hotel export`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import IN_AN_ARENA
from hotel_cli.options import AsJson, Owner
from hotel_cli.terminal import say, say_json
from hotel_engine import HotelError


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Gets one replay on each line.")],
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's games.")] = None,
    owner: Owner = None,
    ladder: Annotated[str | None, typer.Option(metavar="SLUG", help="Only this ladder's games.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="Only the newest so many.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save finished games in bulk, as JSON Lines. Run it again to resume, or to add newer games."""
    from hotel_cli.arena import Arena
    from hotel_cli.exporting import export_games
    from hotel_cli.results import Wanted, find_bot

    if owner is not None and bot is None:
        raise HotelError("--owner says whose bot is meant: name that with --bot.")
    with Arena.chosen() as arena:
        wanted = Wanted(None if bot is None else find_bot(arena, bot, owner).id, ladder)
        done = export_games(arena, wanted, limit, file)
    if as_json:
        say_json(asdict(done))
    else:
        say(f"Games in {file}: {done.games:,}, of which {done.added:,} new.")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=IN_AN_ARENA, no_args_is_help=True)(export)
