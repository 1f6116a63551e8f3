"""Matches between bot objects from Python, at the engine's speed."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from hotel_bot import Bot
from hotel_bot.house import maker_of
from hotel_cli.options import checked_seed
from hotel_contracts.limits import Limits
from hotel_engine import HotelError, Ruleset, load_ruleset
from hotel_scoring.scores import GameScore, score_game, score_match
from hotel_scoring.seatings import deal_seeds
from hotel_workers.referee import InProcess, LocalLauncher, PlayedGame, Referee

__all__ = ["win_rates"]


def win_rates(
    bots: Sequence[str | Callable[[], Bot]],
    *,
    deals: int = 100,
    seed: str = "0",
    ruleset: str | Ruleset = "classic",
) -> list[float]:
    """Each bot's share of the wins in the games of `hotel play --in-process` with this seed.

    A bot is `house:NAME`, a class, or a function that makes one, and is made anew for each rotation of
    the seats. There is no clock, and a bot's exception is the caller's.
    """
    if isinstance(bots, str) or not 2 <= len(bots) <= 4 or deals < 1:
        raise HotelError("Give a list of 2 to 4 bots, and at least one deal.")
    games: list[tuple[int, tuple[GameScore, ...]]] = []

    def see(game: PlayedGame) -> None:
        games.append((game.sitting, score_game(game.replay.result)))

    rules = load_ruleset(ruleset) if isinstance(ruleset, str) else ruleset
    referee = Referee(LocalLauncher(), Limits(), rules, see)
    match = [InProcess("", maker_of(bot)) for bot in bots], deal_seeds(checked_seed(seed), deals)
    if _has_event_loop():
        # As in a notebook. The referee runs a loop of its own, and a thread can have only one.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(referee.play_match, *match).result()
    else:
        referee.play_match(*match)
    return [score.points / score.games for score in score_match(len(bots), games)]


def _has_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
