"""The bots that come with the arena, known as `house:NAME`.

Results belong to a version, so a house bot's play never changes under one revision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from hotel_bot.bot import Bot
from hotel_bot.house.builder import Builder, Temper
from hotel_bot.house.dicer import Dicer
from hotel_bot.house.search import Searcher
from hotel_engine import HotelError

__all__ = ["HOUSE_BOTS", "Builder", "HouseBot", "Searcher", "Temper", "house_bot"]


@dataclass(frozen=True)
class HouseBot:
    name: str
    revision: int
    summary: str
    make: Callable[[], Bot]
    on_ladder: bool = True
    """Whether a new arena enters it in the ladder `main`."""


HOUSE_BOTS: Final = {
    bot.name: bot
    for bot in (
        HouseBot("random", 1, "Takes any legal action, each as likely as the next.", Dicer),
        HouseBot("builder", 1, "Builds a few hotels high, and keeps cash for a night out.", Builder),
        HouseBot(
            "miser",
            1,
            "A builder that keeps most of its cash, and bids low.",
            partial(Builder, Temper(reserve=6000, projects=1, caution=2.0, bid_share=0.3)),
        ),
        HouseBot(
            "tycoon",
            1,
            "A builder that buys all the land it can, and spends to the last note.",
            partial(Builder, Temper(reserve=0, projects=8, caution=1.0, bid_share=1.2)),
        ),
        # Its games take hundreds of times as long as the others', which would hold up a small arena.
        HouseBot("search", 1, "Tries each action in imagined games.", Searcher, on_ladder=False),
    )
}


def house_bot(name: str) -> HouseBot:
    """The house bot with this name, given without `house:`."""
    if name not in HOUSE_BOTS:
        known = ", ".join(f"house:{known}" for known in HOUSE_BOTS)
        raise HotelError(f"There is no house:{name}. The house bots are {known}.")
    return HOUSE_BOTS[name]


def maker_of(bot: str | Callable[[], Bot]) -> Callable[[], Bot]:
    """For functions that take a bot as `house:NAME`, a class, or a function that makes one."""
    if isinstance(bot, str):
        return house_bot(bot.removeprefix("house:")).make
    if not callable(bot):
        raise HotelError(
            f"Give the class {type(bot).__name__}, or a function that makes one, not an instance."
        )
    return bot
