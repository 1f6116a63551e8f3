"""Matches on the real engine, for the tests of ratings and feeding."""

from random import Random

from hotel_bot import Game
from hotel_engine import Dice, Replay, State, Step, load_ruleset
from hotel_scoring.ratings import MatchResult
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import seating

CLASSIC = load_ruleset("classic")


def play_game(bots, seed, rng):
    state, dice, steps = State(CLASSIC, len(bots)), Dice(seed), []
    for seat, bot in enumerate(bots):
        bot.game = Game(seat, Random(rng.random()))
    while not state.is_over:
        steps.append(
            Step(state.seat, dice.roll(state) if state.is_chance else bots[state.seat].decide(state))
        )
        state.apply(steps[-1].what)
    return Replay(CLASSIC, seed, ("bot",) * len(bots), tuple(steps), state.result)


def play_match(bots, entrants, deals, rng):
    """The result, and each game as its sitting and replay. `bots` are by id."""
    points, games = [[0.0] * len(entrants) for _ in range(deals)], []
    for deal in points:
        seed = f"{rng.getrandbits(128):032x}"
        for sitting in range(len(entrants)):
            order = seating(len(entrants), sitting)
            replay = play_game([bots[entrants[entrant]] for entrant in order], seed, rng)
            games.append((sitting, replay))
            for entrant, score in zip(order, score_game(replay.result), strict=True):
                deal[entrant] += score.points
    return MatchResult(entrants, points), games
