"""The CPU time of measuring a match's luck, beside that of the match: python -m benchmarks luck"""

import os
import time
from collections.abc import Iterator
from secrets import token_hex

from benchmarks.comparison import Comparison
from benchmarks.referee.sittings import INSTANT_BOT, sandboxed_bot
from hotel_contracts.limits import Limits
from hotel_engine import load_ruleset
from hotel_evaluator import with_luck
from hotel_scoring.seatings import deal_seeds
from hotel_workers.referee import PlayedGame, Program, Referee
from hotel_workers.sandbox import Sandbox

_ROUNDS = 3
_DEALS = 8


def _measure(bot: Program, seats: int) -> tuple[float, float]:
    games: list[PlayedGame] = []
    started = sum(os.times()[:4])  # This process, and the children that it has waited for.
    referee = Referee(Sandbox.open(), Limits(), load_ruleset("classic"), games.append)
    referee.play_match([bot] * seats, deal_seeds(token_hex(4), _DEALS))
    match_seconds = sum(os.times()[:4]) - started
    with_luck(games[0].replay)  # The scheduler loads a model only once.
    started = time.process_time()
    for game in games:
        with_luck(game.replay)
    return time.process_time() - started, match_seconds


def rows() -> Iterator[Comparison]:
    with sandboxed_bot(INSTANT_BOT) as bot:
        for seats in (2, 4):
            rounds = [_measure(bot, seats) for _ in range(_ROUNDS)]
            measure = f"The luck of a match of {seats} quick sandboxed bots"
            yield Comparison(measure, "Playing it", "s", rounds, 0.15, at_most=True)
