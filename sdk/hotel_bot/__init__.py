"""Write a Hotel bot in Python: subclass `Bot`, and pass the class to `run`."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

__all__ = ["Bot", "Game", "run"]


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Speed up imports, which create many objects and almost no garbage. A bot starts once per sitting."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


with _gc_paused():
    from hotel_bot.bot import Bot, Game


def run(make_bot: Callable[[], Bot]) -> None:
    """Create the bot, and play until the referee has no more games.

    `make_bot` is a subclass of `Bot`, or a function that returns an instance of one. The referee's address
    is read from HOTEL_REFEREE. If that is not set, or no referee listens there, the program exits with a
    message. An exception in the bot is not caught, so it ends the program and counts as a crash.
    """
    with _gc_paused():
        # Imported here because house bots and bots that play in process do not need gRPC.
        from hotel_bot.client import play

        # The garbage collector need not scan these modules on the bot's clock, or when it exits.
        gc.freeze()
    play(make_bot)
