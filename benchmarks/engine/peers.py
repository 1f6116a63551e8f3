"""One comparison with a peer, inside the benchmark's environment. Prints both rates for each round."""

import json
import random
import sys
import time
from collections.abc import Callable
from functools import cache

import pyspiel  # type: ignore[import-not-found]
from catanatron import Color, Game, RandomPlayer  # type: ignore[import-not-found]

from benchmarks.engine.calls import CLASSIC, cpu_seconds, make_chooser, mid_game
from hotel_engine import Policy, State
from hotel_engine.playouts import Playouts

ROUNDS = 15
COPIES = 100_000
MAEDN = pyspiel.load_game("maedn(players=4)")

Rate = Callable[[int], float]
"""From a round's seed to the work done in a second of CPU time."""


def our_playouts(seed: int) -> float:
    start, count = State(CLASSIC, 4), 4000
    seconds = cpu_seconds(lambda: start.win_shares(count, seed, Policy.RANDOM))
    # The public call does not count steps, so the same games are played again, off the clock.
    again = Playouts(seed, Policy.RANDOM)
    again.win_shares(start._game, count)
    return int(again.steps) / seconds


def openspiel_rollouts(seed: int) -> float:
    """Python cannot call the evaluator, but a search of one simulation does little else."""
    count = 800
    search = pyspiel.MCTSBot(
        MAEDN, pyspiel.RandomRolloutEvaluator(count, seed), 2, 1, 100, False, seed, False
    )
    start = MAEDN.new_initial_state()
    start.apply_action(start.legal_actions()[-1])
    return count * _mean_steps_of_maedn() / cpu_seconds(lambda: search.mcts_search(start))


@cache
def _mean_steps_of_maedn() -> float:
    """Rollouts do not report their length. Over this many games the mean is good to about 0.5%."""
    return _play_maedn(0, 1000) / 1000


def _play_hotel(seed: int, games: int) -> int:
    choice, steps = make_chooser(seed), 0
    for _ in range(games):
        state = State(CLASSIC, 4)
        while not state.is_over:
            state.apply(choice(state.legal_actions() or state.faces()))
            steps += 1
    return steps


def _play_maedn(seed: int, games: int) -> int:
    # At a roll its legal actions are the die's faces, so it needs no second call.
    choice, steps = random.Random(seed).choice, 0
    for _ in range(games):
        state = MAEDN.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choice(state.legal_actions()))
            steps += 1
    return steps


def _play_catan(seed: int, games: int) -> int:
    steps = 0
    for number in range(games):
        game = Game([RandomPlayer(color) for color in Color], seed=seed * games + number)
        game.play()
        steps += len(game.state.actions)
    return steps


def stepping(play: Callable[[int, int], int], games: int) -> Rate:
    def rate(seed: int) -> float:
        began = time.process_time()
        return play(seed, games) / (time.process_time() - began)

    return rate


def our_copies(seed: int) -> float:
    return COPIES / cpu_seconds(mid_game(seed).copy, COPIES)


def openspiel_clones(seed: int) -> float:
    # A clone copies the history too, so it is taken as many steps in as ours, not halfway through its game.
    state, choice = MAEDN.new_initial_state(), random.Random(seed).choice
    for _ in range(150):
        state.apply_action(choice(state.legal_actions()))
    return COPIES / cpu_seconds(state.clone, COPIES)


COMPARISONS: dict[str, tuple[Rate, Rate]] = {
    "playouts": (our_playouts, openspiel_rollouts),
    "loop": (stepping(_play_hotel, 300), stepping(_play_maedn, 100)),
    "uncompiled": (stepping(_play_hotel, 100), stepping(_play_catan, 4)),
    "copies": (our_copies, openspiel_clones),
}

if __name__ == "__main__":
    ours, theirs = COMPARISONS[sys.argv[1]]
    # The sides take turns, so that a busy spell slows both. The first round warms up and is dropped.
    print(json.dumps([(ours(seed), theirs(seed)) for seed in range(1, ROUNDS + 2)][1:]))
