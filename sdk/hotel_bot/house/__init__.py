"""The bots that come with the arena, known as `house:NAME`.

Results belong to a version, so a house bot's play never changes within one revision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from hotel_bot.bot import Bot
from hotel_bot.house.builder import Builder, Temper
from hotel_bot.house.master import Master
from hotel_bot.house.random_bot import RandomBot
from hotel_bot.house.search import Searcher
from hotel_engine import HotelError

__all__ = ["HOUSE_BOTS", "Builder", "HouseBot", "Master", "RandomBot", "Searcher", "Temper", "house_bot"]

BotSpec = str | Callable[[], Bot]
"""A bot given as `house:NAME`, as a class, or as a function that returns one."""


@dataclass(frozen=True)
class HouseBot:
    """An entry in `HOUSE_BOTS`."""

    name: str
    """The name without `house:`."""
    revision: int
    """It rises whenever the bot's play changes."""
    summary: str
    """One sentence on how the bot plays."""
    make: Callable[[], Bot]
    """Returns a new instance of the bot."""
    on_ladder: bool = True
    """Whether a new arena enters it in the ladder `main`."""


HOUSE_BOTS: Final = {
    bot.name: bot
    for bot in (
        HouseBot("random", 1, "Takes any legal action, each as likely as the next.", RandomBot),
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
        # These two take tens to hundreds of times as long as the others, which would hold up a small arena.
        HouseBot("search", 1, "Tries each action in imagined games.", Searcher, on_ladder=False),
        HouseBot(
            "master", 1, "Plays by the learned evaluator, and looks a roll ahead.", Master, on_ladder=False
        ),
    )
}
"""Every house bot, by its name without `house:`."""


def house_bot(name: str) -> HouseBot:
    """Return the house bot with this name, given without `house:`. Raises `HotelError` if there is none."""
    if name not in HOUSE_BOTS:
        known = ", ".join(f"house:{known}" for known in HOUSE_BOTS)
        raise HotelError(f"There is no house:{name}. The house bots are {known}.")
    return HOUSE_BOTS[name]


def get_bot_factory(bot: BotSpec) -> Callable[[], Bot]:
    """Return a function that creates the bot. Raises `HotelError` for an unknown name or an instance."""
    if isinstance(bot, str):
        return house_bot(bot.removeprefix("house:")).make
    if not callable(bot):
        raise HotelError(
            f"Give the class {type(bot).__name__}, or a function that makes one, not an instance."
        )
    return bot
