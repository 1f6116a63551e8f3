"""A Hotel bot that buys the most expensive thing that it can safely afford."""

from hotel_bot import Bot, run
from hotel_engine import Action, Bid, Buy, Claim, Decision, Pass, Plan, State

RESERVE = 1500  # Cash kept back for nights in other players' hotels.
MAX_SITES = 3  # Land earns nothing until it is built on.


class MyBot(Bot):
    def decide(self, state: State) -> Action:
        if state.decision is Decision.CLAIM:
            return Claim()
        if state.auction is not None:
            return self.bid(state, state.auction.hotel)
        if state.decision is Decision.SELL:
            # There is a debt to pay, so passing is not allowed.
            return state.legal_actions()[0]
        wanted = [action for action in state.legal_actions() if self.wants(state, action)]
        self.note(f"{len(wanted)} to choose from")  # Shown in the replay, only to you.
        return max(wanted, key=state.price, default=Pass())

    def wants(self, state: State, action: Action) -> bool:
        if isinstance(action, Pass):
            return False
        if isinstance(action, Buy) and sum(site.owner == state.seat for site in state.sites) >= MAX_SITES:
            return False
        # The permit die can double the bill for a plan.
        risk = state.price(action) * (2 if isinstance(action, Plan) else 1)
        return risk == 0 or risk <= state.cash[state.seat] - RESERVE

    def bid(self, state: State, lot: str) -> Action:
        """One bid, of up to half of what the lot cost."""
        limit = min(state.site_worth(lot) // 2, state.cash[state.seat] - RESERVE)
        amounts = [amount for amount in state.bid_range() if amount <= limit]
        return Bid(amounts[-1]) if amounts else Pass()


if __name__ == "__main__":
    run(MyBot)
