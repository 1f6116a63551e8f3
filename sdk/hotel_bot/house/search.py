"""`house:search`: try each action in imagined games, and take the one that wins most."""

import math
import time
from typing import Final

from hotel_bot.bot import Bot
from hotel_engine import Action, Bid, Decision, Pass, State

_BATCH: Final = 10
"""Playouts between two looks at the clock."""
_HEAD_START: Final = 3.0
"""In wins, for the engine's rule of thumb: with few playouts, a small lead over it is only luck."""
_SPARE_SECONDS: Final = 0.15
"""Never spent on search, since talking to the referee takes time too."""


class Searcher(Bot):
    """Successive halving: each round shares its playouts among the better half of the last round."""

    def decide(self, state: State) -> Action:
        if state.decision is Decision.CLAIM:
            return state.sensible_action()
        # A quarter of what is left at most, so that a slow machine thinks less and never runs out.
        deadline = time.process_time() + (self.game.seconds_left() - _SPARE_SECONDS) / 4
        actions = candidates(state)
        wins = dict.fromkeys(actions, 0.0) | {actions[0]: _HEAD_START}
        rounds = math.ceil(math.log2(len(actions)))
        for _ in range(rounds):
            for _ in range(max(1, budget(state) // (rounds * len(actions) * _BATCH))):
                # One seed for all: each action meets the same dice, so less of the difference is luck.
                seed = int(self.game.random.random() * 2**53)
                batch = [wins_after(state, each, seed) for each in actions if time.process_time() < deadline]
                if len(batch) < len(actions):
                    return max(actions, key=lambda action: wins[action])
                for action, won in zip(actions, batch, strict=True):
                    wins[action] += won
            actions = sorted(actions, key=lambda action: -wins[action])[: math.ceil(len(actions) / 2)]
        return actions[0]


def budget(state: State) -> int:
    """Playouts for this decision. A count and not a time, so that all machines play alike."""
    # Buying and planning are where the rule of thumb errs most. More seats make a playout longer.
    return (6400 if state.decision in (Decision.BUY, Decision.PLAN) else 2000) // state.seats


def candidates(state: State) -> list[Action]:
    """What is worth trying, the engine's rule of thumb first. An auction has too many bids to try all."""
    if bids := state.bid_range():
        others = [Pass(), *(Bid(bids[len(bids) * eighths // 8]) for eighths in (0, 1, 2, 4))]
    else:
        others = state.legal_actions()
    return list(dict.fromkeys([state.sensible_action(), *others]))


def wins_after(state: State, action: Action, seed: int) -> float:
    after = state.copy()
    after.apply(action)
    return _BATCH * after.win_shares(_BATCH, seed)[state.seat]
