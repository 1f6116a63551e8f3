"""Write a Hotel bot in Python: subclass `Bot`, and hand the class to `run`."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

__all__ = ["Bot", "Game", "run"]


@contextmanager
def _importing() -> Iterator[None]:
    """What imports make stays for good, and looking through it for garbage would slow every bot's start."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


with _importing():
    from hotel_bot.bot import Bot, Game


def run(make_bot: Callable[[], Bot]) -> None:
    """Make the bot, and play for as long as the referee in HOTEL_REFEREE has games."""
    with _importing():
        # Imported late: house bots and bots played in process need no gRPC.
        from hotel_bot.client import serve

        # Nor need it be looked through on the bot's clock, or at its exit.
        gc.freeze()
    serve(make_bot)
