"""`hotel standings`, `hotel download` and `hotel export`: reading an arena's results."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hotel_cli.commands.options import JsonFlag
from hotel_cli.terminal import echo, echo_json, get_console, make_table, safe_text
from hotel_engine import HotelError

OwnerOption = Annotated[
    str | None, typer.Option(metavar="USER", help="The bot's owner, if several bots have that name.")
]


def standings(
    ladder: Annotated[str, typer.Option(metavar="SLUG", help="The ladder to show.")] = "main",
    as_json: JsonFlag = False,
) -> None:
    """Show a ladder, best first."""
    from hotel_cli.remote.client import ArenaClient
    from hotel_cli.remote.queries import LeaderboardRow, get_standings

    with ArenaClient.from_settings() as client:
        data = get_standings(client, ladder)
    if as_json:
        echo_json({"ladder": ladder, "standings": data})
        return
    if not (rows := client.convert(data, list[LeaderboardRow])):
        echo("Nobody has finished a match on this ladder yet.")
        return
    table = make_table(["Rank", "Bot", "Owner"], ["Rating", "95% interval", "Games", "Wins"])
    for row in rows:
        table.add_row(
            str(row.rank),
            safe_text(row.name, "bold"),
            safe_text(row.owner or ""),
            f"{row.rating:.0f}{'?' if row.provisional else ' '}",
            f"{row.low:.0f} to {row.high:.0f}",
            f"{row.games:,}",
            f"{row.win_rate:.0%}",
        )
    get_console().print(table)
    if any(row.provisional for row in rows):
        echo("? marks a rating that is still provisional.", "dim")


def download(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put the files.")] = Path("replays"),
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many games, newest first.")] = 16,
    lost: Annotated[bool, typer.Option("--lost", help="Only games that it did not win.")] = False,
    faults: Annotated[bool, typer.Option("--faults", help="Only games in which it had a fault.")] = False,
    owner: OwnerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fetch the replays of a bot's latest games, and its logs if it is yours."""
    from hotel_cli.remote.client import ArenaClient
    from hotel_cli.remote.download import download_games
    from hotel_cli.remote.queries import GameFilter, find_bot

    with ArenaClient.from_settings() as client:
        bot = find_bot(client, name, owner)
        games = download_games(client, GameFilter(bot.id, lost=lost, faulted=faults), limit, out)
    if as_json:
        echo_json({"games": [asdict(game) for game in games]})
    elif not games:
        echo(f"{bot.name} has no {'such' if lost or faults else 'finished'} games yet.")
    else:
        logs = sum(game.log is not None for game in games)
        echo(f"Saved in {out}: replays {len(games):,}, logs {logs:,}. Watch one with: hotel view FILE")
        if not logs:
            echo("Only a bot's owner gets its logs, after hotel login.", "dim")


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, with one replay a line.")],
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's games.")] = None,
    owner: OwnerOption = None,
    ladder: Annotated[str | None, typer.Option(metavar="SLUG", help="Only this ladder's games.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="How many games, newest first.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Save finished games in bulk, as JSON Lines. Run it again to resume, or to add newer games."""
    from hotel_cli.remote.client import ArenaClient
    from hotel_cli.remote.export import export_games
    from hotel_cli.remote.queries import GameFilter, find_bot

    if owner is not None and bot is None:
        raise HotelError("--owner chooses between bots of the same name. Give that name with --bot.")
    with ArenaClient.from_settings() as client:
        filters = GameFilter(None if bot is None else find_bot(client, bot, owner).id, ladder)
        summary = export_games(client, filters, limit, file)
    if as_json:
        echo_json(asdict(summary))
    else:
        echo(f"Games in {file}: {summary.games:,}, of which {summary.added:,} new.")
