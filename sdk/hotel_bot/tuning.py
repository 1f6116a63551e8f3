"""Play matches between bot classes from a script or a notebook. A submitted bot cannot import this module."""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from hotel_bot.house import BotSpec, get_bot_factory
from hotel_bot.table import Table, resolve_ruleset
from hotel_engine import HotelError, Replay, Ruleset
from hotel_evaluator import with_luck
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import deal_seeds, seating

__all__ = ["skill_scores", "win_rates"]


def win_rates(
    bots: Sequence[BotSpec], *, deals: int = 100, seed: str = "0", ruleset: str | Ruleset = "classic"
) -> list[float]:
    """Play a match in this process, and return each bot's share of the wins, in the order of `bots`.

    Each of the 2 to 4 bots is `house:NAME`, a class, or a function that returns a bot. It is created anew
    for each rotation of the seats. `seed` is 1 to 64 hex digits, and the games are those of
    `hotel play --in-process` with the same seed. There is no clock, and a bot's exception is not caught.
    Raises `HotelError` for an invalid argument or an illegal action.
    """
    return _average(play_games(bots, deals=deals, seed=seed, ruleset=ruleset))


def skill_scores(
    bots: Sequence[BotSpec], *, deals: int = 100, seed: str = "0", ruleset: str | Ruleset = "classic"
) -> list[float]:
    """Like `win_rates`, with the luck of the dice taken out: the same mean, with much less noise.

    Measuring luck takes longer than a game between quick bots, so this pays for bots that think.
    For a ruleset that has no evaluator, it returns the win rates.
    """
    games = play_games(bots, deals=deals, seed=seed, ruleset=ruleset)
    return _average((sitting, with_luck(replay)) for sitting, replay in games)


def play_games(
    bots: Sequence[BotSpec], *, deals: int = 100, seed: str = "0", ruleset: str | Ruleset = "classic"
) -> Iterator[tuple[int, Replay]]:
    """Yield the sitting and the replay of each game that `win_rates` plays, sitting by sitting."""
    if isinstance(bots, str) or not 2 <= len(bots) <= 4 or deals < 1:
        raise HotelError("Give a list of 2 to 4 bots, and at least one deal.")
    rules, factories = resolve_ruleset(ruleset), [get_bot_factory(bot) for bot in bots]
    seeds = deal_seeds(parse_seed(seed), deals)
    for sitting in range(len(bots)):
        players = [factories[entrant]() for entrant in seating(len(bots), sitting)]
        for deal_seed in seeds:
            table = Table(rules, len(players), deal_seed)
            for seat, bot in enumerate(players):
                table.seat_bot(bot, seat)
            while table.advance():
                table.apply(table.ask_bot(players[table.state.seat]))
            for bot in players:
                bot.end_game(table.state.copy())
            assert table.state.result is not None
            yield (
                sitting,
                Replay(rules, deal_seed, ("",) * len(players), tuple(table.steps), table.state.result),
            )


def _average(games: Iterable[tuple[int, Replay]]) -> list[float]:
    """Each bot's points per game, less its luck in the games that have any."""
    scores: dict[int, list[float]] = defaultdict(list)
    for sitting, replay in games:
        for seat, score in enumerate(score_game(replay.result)):
            luck = replay.luck.seats[seat] if replay.luck else 0.0
            scores[seating(len(replay.players), sitting)[seat]].append(score.points - luck)
    return [fmean(scores[entrant]) for entrant in sorted(scores)]


def parse_seed(seed: str | None) -> str:
    """Return a match's seed in lower case, or a new one for None. Raises `HotelError` if it is invalid."""
    if seed is None:
        return secrets.token_hex(16)
    if not re.fullmatch(r"[0-9a-fA-F]{1,64}", seed):
        raise HotelError(f"A seed is 1 to 64 hex digits, such as 5eed, not {seed[:70]!r}.")
    return seed.lower()
