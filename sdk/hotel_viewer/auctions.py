"""The ways in which an auction could have ended.

A review judges auctions by their endings. The model's view of a position between two bids is a guess at how
the bidding will go on, and can jump when a bid changes a little.
"""

from typing import Final

from hotel_engine import Action, Bid, Decision, Pass, State
from hotel_evaluator.lookahead import after, list_candidates

_SHARES_OF_WORTH: Final = (0.25, 0.5, 1)
_NEAR: Final = 0.05
"""Two bids count as the same if they differ by less than this share of the starting cash."""


def list_other_answers(state: State, chosen: Action) -> list[Action]:
    """Return a pass and a few bids, without the chosen answer and the bids that are near it."""
    assert state.auction is not None
    bids, worth = state.bid_range(), state.site_worth(state.auction.hotel)
    amounts = [int(share * worth) // bids.step * bids.step for share in _SHARES_OF_WORTH]
    answers = dict.fromkeys([*list_candidates(state), *(Bid(amount) for amount in amounts if amount in bids)])
    gap = _NEAR * state.ruleset.starting_cash

    def is_near(answer: Action) -> bool:
        if isinstance(answer, Bid) and isinstance(chosen, Bid):
            return abs(answer.amount - chosen.amount) < gap
        return answer == chosen

    return [answer for answer in answers if not is_near(answer)]


def list_endings(state: State, answer: Action) -> list[State]:
    """Return the positions after the auction if, after this answer, everyone passes or one rival raises."""
    state, endings = after(state, answer), []
    while state.decision is Decision.BID:
        raised = after(state, Bid(state.bid_range()[0]))
        while raised.decision is Decision.BID:
            raised.apply(Pass())
        endings.append(raised)
        state.apply(Pass())
    return [*endings, state]
