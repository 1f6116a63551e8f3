"""`hotel download`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands import IN_AN_ARENA
from hotel_cli.options import AsJson, Owner
from hotel_cli.terminal import say, say_json


def download(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put the files.")] = Path("replays"),
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many games, newest first.")] = 16,
    lost: Annotated[bool, typer.Option("--lost", help="Only games that it did not win.")] = False,
    faults: Annotated[bool, typer.Option("--faults", help="Only games in which it had a fault.")] = False,
    owner: Owner = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the replays of a bot's latest games, and its logs if it is yours."""
    from hotel_cli.arena import Arena
    from hotel_cli.downloading import download_games
    from hotel_cli.results import Wanted, find_bot

    with Arena.chosen() as arena:
        bot = find_bot(arena, name, owner)
        games = download_games(arena, Wanted(bot.id, lost=lost, faulted=faults), limit, out)
    if as_json:
        say_json({"games": [asdict(game) for game in games]})
    elif not games:
        say(f"{bot.name} has no {'such' if lost or faults else 'finished'} games yet.")
    else:
        logs = sum(game.log is not None for game in games)
        say(f"Saved in {out}: replays {len(games):,}, logs {logs:,}. Watch one with: hotel view FILE")
        if not logs:
            say("Logs go only to a bot's owner, after hotel login.", "dim")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=IN_AN_ARENA, no_args_is_help=True)(download)
