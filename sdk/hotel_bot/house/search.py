"""`house:search`: try each action in imagined games, and take the one that wins most."""

import math
import time
from typing import Final

from hotel_bot.bot import Bot
from hotel_engine import Action, Bid, Decision, Pass, State

_BATCH_SIZE: Final = 10
"""The number of playouts between two checks of the clock."""
_HEAD_START: Final = 3.0
"""Extra wins for the engine's rule of thumb. With few playouts, a small lead over it is only luck."""
_SPARE_SECONDS: Final = 0.15
"""This is never spent on search, because talking to the referee takes time too."""


class Searcher(Bot):
    """Searches by successive halving: each round shares its playouts among the better half of the actions."""

    def decide(self, state: State) -> Action:
        """Return the candidate that wins the most playouts, or the best so far if time runs short."""
        if state.decision is Decision.CLAIM:
            return state.sensible_action()
        # Use at most a quarter of the time left, so that a slow machine thinks less and never runs out.
        deadline = time.process_time() + (self.game.seconds_left() - _SPARE_SECONDS) / 4
        actions = candidates(state)
        wins = dict.fromkeys(actions, 0.0) | {actions[0]: _HEAD_START}
        rounds = math.ceil(math.log2(len(actions)))
        for _ in range(rounds):
            for _ in range(max(1, budget(state) // (rounds * len(actions) * _BATCH_SIZE))):
                # Every action gets the same dice, so that less of the difference between them is luck.
                seed = int(self.game.random.random() * 2**53)
                batch = [wins_after(state, each, seed) for each in actions if time.process_time() < deadline]
                if len(batch) < len(actions):
                    return max(actions, key=lambda action: wins[action])
                for action, won in zip(actions, batch, strict=True):
                    wins[action] += won
            actions = sorted(actions, key=lambda action: -wins[action])[: math.ceil(len(actions) / 2)]
        return actions[0]


def budget(state: State) -> int:
    """Return the number of playouts for a decision. It is not a time, so that all machines play alike."""
    # Buying and planning are where the rule of thumb errs most. More seats make a playout longer.
    return (6400 if state.decision in (Decision.BUY, Decision.PLAN) else 2000) // state.seats


def candidates(state: State) -> list[Action]:
    """Return the actions to try, with `state.sensible_action()` first. Only a few bids are included."""
    if bids := state.bid_range():
        others = [Pass(), *(Bid(bids[len(bids) * eighths // 8]) for eighths in (0, 1, 2, 4))]
    else:
        others = state.legal_actions()
    return list(dict.fromkeys([state.sensible_action(), *others]))


def wins_after(state: State, action: Action, seed: int) -> float:
    """Return how many of 10 playouts the deciding seat wins after `action`. `seed` fixes their dice."""
    after = state.copy()
    after.apply(action)
    return _BATCH_SIZE * after.win_shares(_BATCH_SIZE, seed)[state.seat]
