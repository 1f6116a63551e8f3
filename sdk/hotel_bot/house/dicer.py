"""`house:random`, which fixes the rating scale."""

from hotel_bot.bot import Bot
from hotel_engine import Action, State


class Dicer(Bot):
    def decide(self, state: State) -> Action:
        actions = state.legal_actions()
        # Not choice(): only random() is promised to give the same numbers in every Python release.
        return actions[int(self.game.random.random() * len(actions))]
