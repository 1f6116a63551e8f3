"""Write a Hotel bot in Python: subclass `Bot`, and hand the class to `run`."""

from collections.abc import Callable

from hotel_bot.bot import Bot, Game

__all__ = ["Bot", "Game", "run"]


def run(make_bot: Callable[[], Bot]) -> None:
    """Make the bot, and play for as long as the referee in HOTEL_REFEREE has games."""
    # Imported late: house bots and bots played in process need no gRPC.
    from hotel_bot.client import serve

    serve(make_bot)
