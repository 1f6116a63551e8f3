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
    """The parameters of a `Builder`. The defaults are those of `house:builder`."""

    reserve: int = 2000
    """The cash that the bot does not spend."""
    projects: int = 3
    """The bot buys no land while it has this many unfinished sites."""
    caution: float = 1.5
    """The bot plans only if it could pay this many times the price, as the permit can double the bill."""
    bid_share: float = 1.0
    """The bot bids up to this share of a lot's printed worth."""


class Builder(Bot):
    """Takes the action with the highest `appeal`, and passes unless one is above 0."""

    def __init__(self, temper: Temper | None = None) -> None:
        self.temper = temper or Temper()
        """The bot's parameters."""

    def decide(self, state: State) -> Action:
        """Always claim, use `bid` in an auction, and otherwise take the action with the most appeal."""
        if state.decision is Decision.CLAIM:
            return Claim()
        if state.auction is not None:
            return self.bid(state, state.auction.hotel)
        return max(state.legal_actions(), key=lambda action: self.appeal(state, action))

    def spare_cash(self, state: State) -> int:
        """Return the deciding seat's cash less the reserve. It can be negative."""
        return state.cash[state.seat] - self.temper.reserve

    def appeal(self, state: State, action: Action) -> float:
        """Score a legal action: higher is better, passing is 0, and what the bot cannot afford is -1."""
        price = state.price(action)
        caution = self.temper.caution if isinstance(action, Plan) else 1
        if price and price * caution > self.spare_cash(state):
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
        """Score buying the land by the finished hotel's income for its cost, or return -1 to decline."""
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
        """Return a bid for the hotel with the id `lot`, or `Pass` if the least bid is over the limit."""
        bids = state.bid_range()
        limit = min(int(self.temper.bid_share * state.site_worth(lot)), self.spare_cash(state))
        if bids[0] > limit:
            return Pass()
        # Go an eighth of the way to the limit, as minimum raises would take hundreds of bids.
        return Bid(bids[0] + (limit - bids[0]) // 8 // bids.step * bids.step)


def _added_income(state: State, hotel: str, phases: int) -> float:
    """The rise in the price of a night, times the entrances that the hotel has or will soon have."""
    site = state.site(hotel)
    rise = state.ruleset.hotel(hotel).phases[site.built + phases - 1].night - state.night_price(hotel)
    return (1 + rise) * (2 + len(site.entrances))
