"""Write a Hotel bot in Python: subclass `Bot`, and hand the class to `run`."""

import gc
from collections.abc import Callable

from hotel_bot.imports import importing

__all__ = ["Bot", "Game", "run"]

with importing():
    from hotel_bot.bot import Bot, Game


def run(make_bot: Callable[[], Bot]) -> None:
    """Make the bot, and play for as long as the referee in HOTEL_REFEREE has games."""
    # gRPC and protobuf import these for their asyncio API and their pure Python form, which no bot uses.
    with importing("asyncio", "grpc.aio", "google.protobuf.internal.python_message"):
        # Imported late: house bots and bots played in process need no gRPC.
        from hotel_bot.client import serve

        # Nor need all this be looked through for garbage on the bot's clock, or at its exit.
        gc.freeze()
    serve(make_bot)
