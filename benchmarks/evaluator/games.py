"""Games between bots that training never saw, on deals that it never saw."""

import hashlib
import os
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hotel_bot import Bot
from hotel_bot.house import HOUSE_BOTS, Builder
from hotel_bot.house.search import candidates
from hotel_bot.table import Table
from hotel_engine import Action, Replay, State, load_ruleset
from hotel_scoring.seatings import deal_seeds, seating

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hotel-arena" / "games"


class Blunderer(Builder):
    """A builder that takes one decision in ten at random."""

    def decide(self, state: State) -> Action:
        if self.game.random.random() < 0.1:
            return self.game.random.choice(state.legal_actions())
        return super().decide(state)


class QuickSearch(Bot):
    """Gives each action a few playouts on the same dice. The rule of thumb has a small head start."""

    def __init__(self, playouts: int) -> None:
        self._playouts = playouts

    def decide(self, state: State) -> Action:
        seed, actions = self.game.random.getrandbits(50), candidates(state)

        def get_wins(action: Action) -> float:
            after = state.copy()
            after.apply(action)
            return self._playouts * after.win_shares(self._playouts, seed)[state.seat] + 2 * (
                action == actions[0]
            )

        return max(actions, key=get_wins)


BOTS: dict[str, Callable[[], Bot]] = {
    **{name: bot.make for name, bot in HOUSE_BOTS.items()},
    "blunderer": Blunderer,
    "search-15": partial(QuickSearch, 15),
    "search-40": partial(QuickSearch, 40),
}


def play(ruleset: str, names: Sequence[str], seed: str) -> Replay:
    table = Table(load_ruleset(ruleset), len(names), seed)
    bots = [BOTS[name]() for name in names]
    for seat, bot in enumerate(bots):
        table.seat_bot(bot, seat)
    while table.advance():
        table.apply(table.ask_bot(bots[table.state.seat]))
    assert table.state.result is not None
    return Replay(table.state.ruleset, seed, tuple(names), tuple(table.steps), table.state.result)


def play_deals(ruleset: str, names: Sequence[str], deals: int) -> list[list[Replay]]:
    """Return each deal's games, one for each sitting. They are cached, unless a model took part in them."""
    key = f"{ruleset}-{'-'.join(names)}-{deals}"
    path = _CACHE / f"{key}.pickle"
    if path.exists():
        cached: list[list[Replay]] = pickle.loads(path.read_bytes())
        return cached
    orders = [[names[entrant] for entrant in seating(len(names), sitting)] for sitting in range(len(names))]
    seeds = deal_seeds(hashlib.sha256(key.encode()).hexdigest()[:16], deals)
    games = [[play(ruleset, order, seed) for order in orders] for seed in seeds]
    if "master" not in names:
        _CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(games))
    return games
