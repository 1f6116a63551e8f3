"""`house:random`, which anchors the rating scale."""

from hotel_bot.bot import Bot
from hotel_engine import Action, State


class RandomBot(Bot):
    """Plays at random, using `self.game.random`."""

    def decide(self, state: State) -> Action:
        """Return a legal action, each with the same probability."""
        actions = state.legal_actions()
        # Unlike choice(), random() is guaranteed to give the same numbers in every Python release.
        return actions[int(self.game.random.random() * len(actions))]
