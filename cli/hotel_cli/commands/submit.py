"""`hotel submit`."""

from typing import Annotated

import typer

from hotel_cli.commands.options import BotPath, JsonFlag


def submit(
    bot: BotPath,
    name: Annotated[str, typer.Option(help="The bot's name. The same name again makes a new version.")],
    team: Annotated[str, typer.Option(help="Upload it for this team of yours.", show_default=False)] = "",
    wait: Annotated[
        bool, typer.Option("--wait", help="Show the build and the trial game, and exit with 1 if they fail.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Upload a bot to the arena of hotel login, or of HOTEL_URL and HOTEL_TOKEN."""
    from hotel_cli.remote.submit import submit_bot

    if submit_bot(bot, name, team, wait=wait, as_json=as_json).status == "failed":
        raise typer.Exit(1)
