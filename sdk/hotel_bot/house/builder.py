"""`house:builder`: rules of thumb, with no search."""

from dataclasses import dataclass

from hotel_bot.bot import Bot
from hotel_engine import (
    Action,
    Bid,
    Build,
    Buy,
    Claim,
    Decision,
    Entrance,
    Facilities,
    Pass,
    Plan,
    Sell,
    State,
)


@dataclass(frozen=True)
class Temper:
    reserve: int = 2000
    """Cash that it does not spend."""
    projects: int = 3
    """It buys no land while it has this many unfinished sites."""
    caution: float = 1.5
    """It plans only what it could pay at this many times the price: the permit can double the bill."""
    bid_share: float = 1.0
    """It bids up to this share of what a lot cost."""


class Builder(Bot):
    """Takes the action with the highest `appeal`, and passes unless one is above 0."""

    def __init__(self, temper: Temper | None = None) -> None:
        self.temper = temper or Temper()

    def decide(self, state: State) -> Action:
        if state.decision is Decision.CLAIM:
            return Claim()
        if state.auction is not None:
            return self.bid(state, state.auction.hotel)
        return max(state.legal_actions(), key=lambda action: self.appeal(state, action))

    def spare_cash(self, state: State) -> int:
        return state.cash[state.seat] - self.temper.reserve

    def appeal(self, state: State, action: Action) -> float:
        price = state.price(action)
        if price and price * (self.temper.caution if isinstance(action, Plan) else 1) > self.spare_cash(
            state
        ):
            return -1
        match action:
            case Buy(hotel):
                return self.appeal_of_land(state, hotel, price)
            case Plan(hotel, buildings):
                return _added_income(state, hotel, buildings)
            case Facilities(hotel):
                return _added_income(state, hotel, 1)
            case Build(hotel):
                return state.ruleset.hotel(hotel).phases[state.site(hotel).built].cost + 1
            case Entrance(hotel, number):
                # A space that two hotels share is lost to whoever comes second.
                space = state.ruleset.space(number)
                return state.night_price(hotel) + (2 if space.left and space.right else 1)
            case Sell(hotel):
                return -state.night_price(hotel) * (1 + len(state.site(hotel).entrances))
        return 0

    def appeal_of_land(self, state: State, hotel: str, price: int) -> float:
        ruleset = state.ruleset
        unfinished = sum(
            site.owner == state.seat and site.built < len(ruleset.hotel(site.hotel).buildings)
            for site in state.sites
        )
        deed = ruleset.hotel(hotel)
        if unfinished >= self.temper.projects or price + deed.buildings[0].cost > self.spare_cash(state):
            return -1
        frontage = sum(hotel in (space.left, space.right) for space in ruleset.spaces)
        return deed.facilities.night * frontage / (1 + price + sum(phase.cost for phase in deed.phases))

    def bid(self, state: State, lot: str) -> Action:
        bids = state.bid_range()
        limit = min(int(self.temper.bid_share * state.site_worth(lot)), self.spare_cash(state))
        if bids[0] > limit:
            return Pass()
        # An eighth of the way to its limit: the least raise would drag an auction out for hundreds of bids.
        return Bid(bids[0] + (limit - bids[0]) // 8 // bids.step * bids.step)


def _added_income(state: State, hotel: str, phases: int) -> float:
    """The rise in the price of a night, times the entrances that the hotel has or will soon have."""
    site = state.site(hotel)
    rise = state.ruleset.hotel(hotel).phases[site.built + phases - 1].night - state.night_price(hotel)
    return (1 + rise) * (2 + len(site.entrances))
