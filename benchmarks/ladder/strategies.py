"""The twenty strategies of the economy benchmark, and games between them on the real engine.

Strategy n is `house:builder`, except that it takes a random legal action at 5n% of its decisions.
"""

from collections.abc import Sequence
from random import Random

from hotel_bot.house import Builder
from hotel_engine import Dice, State, load_ruleset
from hotel_scoring.ratings import MatchResult
from hotel_scoring.scores import GameScore, score_game
from hotel_scoring.seatings import seating

BLUNDER_RATES = tuple(number / 20 for number in range(20))
PLAYERS = range(len(BLUNDER_RATES))

_RULESET = load_ruleset("classic")
_BUILDER = Builder()


def random_seed(rng: Random) -> str:
    return f"{rng.getrandbits(128):032x}"


def play_game(table: Sequence[int], seed: str, rng: Random) -> tuple[GameScore, ...]:
    """The scores by seat. `rng` draws the blunders, so they do not repeat when a deal is played again."""
    state, dice = State(_RULESET, len(table)), Dice(seed)
    while (result := state.result) is None:
        if state.is_chance:
            state.apply(dice.roll(state))
        elif rng.random() < BLUNDER_RATES[table[state.seat]]:
            state.apply(rng.choice(state.legal_actions()))
        else:
            state.apply(_BUILDER.decide(state))
    return score_game(result)


def play_deal(entrants: Sequence[int], rng: Random) -> list[list[float]]:
    """One fresh deal in every rotation: each entrant's points in each sitting."""
    seed = random_seed(rng)
    points: list[list[float]] = [[] for _ in entrants]
    for sitting in range(len(entrants)):
        order = seating(len(entrants), sitting)
        for entrant, score in zip(order, play_game([entrants[e] for e in order], seed, rng), strict=True):
            points[entrant].append(score.points)
    return points


def play_match(entrants: Sequence[int], deals: int, rng: Random) -> MatchResult:
    return MatchResult(entrants, [[sum(own) for own in play_deal(entrants, rng)] for _ in range(deals)])
