"""`house:master`: play by the learned evaluator, looking one roll ahead."""

from hotel_bot.house.search import Searcher
from hotel_engine import Action, Decision, State


class Master(Searcher):
    """Takes the action that `hotel_evaluator.rate_actions` rates best. Without a model it is a `Searcher`."""

    def __init__(self) -> None:
        # Imported here, off the clock, because the other house bots need no NumPy.
        import hotel_evaluator

        self._evaluator = hotel_evaluator

    def decide(self, state: State) -> Action:
        """Return the action with the best chance to win."""
        model = self._evaluator.find_model(state.ruleset, state.seats)
        if model is None or state.decision is Decision.CLAIM:
            return super().decide(state)
        chances = self._evaluator.rate_actions(state, model, as_expert=True)
        # Rounded, so that the last bits of a processor's arithmetic do not decide between equal actions.
        best = max(round(chance, 4) for chance in chances.values())
        tied = [action for action, chance in chances.items() if round(chance, 4) == best]
        return state.sensible_action() if state.sensible_action() in tied else tied[0]
