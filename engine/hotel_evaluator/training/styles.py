"""The ways of playing that training draws from. Real bots differ widely, so the model must see many."""

from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Final

from hotel_engine import (
    Action,
    Bid,
    Buy,
    Decision,
    Entrance,
    HotelAction,
    Pass,
    Plan,
    Ruleset,
    Sell,
    State,
    load_ruleset,
)

_KINDS: Final = {"learned": 0.35, "sensible": 0.2, "habits": 0.45}
_BLUNDER_RATES: Final = (0, 0, 0, 0, 0, 0, 0.03, 0.1)


@cache
def _get_yields(board: str) -> dict[str, float]:
    """Each finished hotel's rent on all its spaces, over its cost."""
    ruleset = load_ruleset(board)
    return {
        hotel.id: sum(
            hotel.facilities.night for space in ruleset.spaces if hotel.id in (space.left, space.right)
        )
        / (hotel.land + sum(phase.cost for phase in hotel.phases))
        for hotel in ruleset.hotels
    }


@dataclass(frozen=True)
class Style:
    kind: str
    """`learned` plays by the model, `sensible` as the engine's playouts do, and `habits` by the rest."""
    blunder_rate: float
    """The share of its decisions that it takes at random."""
    noise: float
    """The standard deviation of the error with which a learned style sees each chance to win."""
    reserve: int
    caution: float
    bid_share: float
    max_bare_sites: int
    tastes: dict[str, float]

    @staticmethod
    def draw(ruleset: Ruleset, rng: Random) -> "Style":
        keenness = rng.uniform(0.5, 1.5)
        return Style(
            kind=rng.choices(list(_KINDS), list(_KINDS.values()))[0],
            blunder_rate=rng.choice(_BLUNDER_RATES),
            noise=rng.choice((0.002, 0.01, 0.02)),
            reserve=int(rng.random() ** 2 * ruleset.starting_cash / 2),
            caution=rng.uniform(1, 2),
            bid_share=rng.uniform(0.2, 1.3),
            max_bare_sites=rng.choice((1, 2, 3, 3, 8)),
            tastes={
                hotel: each**keenness * rng.lognormvariate(0, 0.3)
                for hotel, each in _get_yields(ruleset.name).items()
            },
        )

    def decide(self, state: State, rng: Random) -> Action | None:
        """Return the action, or None if the model is to choose it."""
        if self.blunder_rate and rng.random() < self.blunder_rate:
            return rng.choice(state.legal_actions())
        if self.kind == "learned":
            return None
        if self.kind == "sensible" or state.decision is Decision.FREE_PHASE:
            return state.sensible_action()
        spare = state.cash[state.seat] - self.reserve
        if auction := state.auction:
            bids = state.bid_range()
            limit = min(spare, int(self.bid_share * state.site_worth(auction.hotel)))
            return (
                Bid(rng.choice(bids[: 1 + (limit - bids[0]) // bids.step // 4]))
                if bids[0] <= limit
                else Pass()
            )
        return max(state.legal_actions(), key=lambda action: self._rate(state, action, spare))

    def _rate(self, state: State, action: Action, spare: int) -> float:
        if not isinstance(action, HotelAction):
            return 0
        price, hotel = state.price(action), action.hotel
        if isinstance(action, Buy):
            bare = sum(site.owner == state.seat and not site.built for site in state.sites)
            price += state.ruleset.hotel(hotel).buildings[0].cost
            if bare >= self.max_bare_sites:
                return -1
        if price and price * (self.caution if isinstance(action, Plan) else 1) > spare:
            return -1
        match action:
            case Sell():
                return -state.night_price(hotel) * (1 + len(state.site(hotel).entrances))
            case Entrance(_, number):
                space = state.ruleset.space(number)
                return state.night_price(hotel) + bool(space.left and space.right) + 1
            case Plan(_, buildings):
                return self.tastes[hotel] * buildings * (2 + len(state.site(hotel).entrances))
        return self.tastes[hotel]
