"""Encodes positions as arrays and actions as numbers.

Trained weights depend on this layout, so it never changes. A new layout would need a new class.
"""

from typing import Final, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from hotel_engine import (
    Action,
    Bid,
    Build,
    Buy,
    Claim,
    Decision,
    Entrance,
    Facilities,
    HotelError,
    Line,
    Pass,
    Plan,
    Ruleset,
    Sell,
    Snapshot,
    State,
)

_SEATS: Final = 4
_DECISIONS: Final = (
    *(Decision.TOWN_HALL, Decision.BUY, Decision.PLAN, Decision.FREE_ENTRANCE, Decision.FREE_PHASE),
    *(Decision.FACILITIES, Decision.SELL, Decision.BID, Decision.CLAIM),
)
_BID_PERCENTS: Final = (10, 25, 50, 75, 100, 150, 200)
"""Percentages of the lot's printed worth. The least bid comes before them, and all the seat's cash after."""


class Encoder:
    """The observations and action numbers of one ruleset, which are the same for any number of seats.

    Every method raises `HotelError` for a state of another ruleset.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        """The ruleset that the layout is for."""
        entrances = [
            Entrance(hotel.id, number)
            for hotel in ruleset.hotels
            for number, space in enumerate(ruleset.spaces, 1)
            if hotel.id in (space.left, space.right)
        ]
        self._entrances = {(each.hotel, each.space): n for n, each in enumerate(entrances)}
        self._actions: list[Action] = [Pass(), Claim()]
        for hotel in ruleset.hotels:
            self._actions += [Buy(hotel.id), Build(hotel.id), Facilities(hotel.id), Sell(hotel.id)]
            self._actions += [Plan(hotel.id, count + 1) for count in range(len(hotel.buildings))]
        self._actions += entrances
        self._numbers = {action: number for number, action in enumerate(self._actions)}
        self.action_count = len(self._actions) + len(_BID_PERCENTS) + 2
        """The length of a mask. Action numbers run from 0 to one less than this."""
        self.observation_size = len(self.observe(State(ruleset, 2)))
        """The length of an observation."""

    def observe(self, state: State, seat: int | None = None) -> NDArray[np.float32]:
        """Return the position as numbers from 0 to 1, as seen by `seat` or else by the seat to decide."""
        self._check_ruleset(state)
        now = state.save()
        viewer = now.seat if seat is None else seat
        if not 0 <= viewer < state.seats:
            raise HotelError(f"This game has seats 0 to {state.seats - 1}, not {viewer}.")
        order = [(viewer + n) % state.seats for n in range(state.seats)]
        features = self._encode_turn(state, now) + self._encode_sites(state, now, order)
        for n in range(_SEATS):
            playing = n < state.seats and order[n] not in now.out
            features += self._encode_player(state, now, order[n]) if playing else [0.0] * 8
        # The rest is mostly zeros: a mark for each entrance, then for each player's space.
        track = len(self.ruleset.spaces) + 1
        cars_at = len(features) + len(self._entrances)
        observation = np.zeros(cars_at + _SEATS * track, np.float32)
        observation[: len(features)] = features
        for site in now.sites:
            for space in site.entrances:
                observation[len(features) + self._entrances[site.hotel, space]] = 1
        for n, player in enumerate(order):
            observation[cars_at + n * track + now.positions[player]] = player not in now.out
        return observation

    def mask(self, state: State) -> NDArray[np.int8]:
        """Return 1 for each number that stands for a legal action, else 0. No action has two numbers."""
        self._check_ruleset(state)
        mask = np.zeros(self.action_count, np.int8)
        if state.decision is Decision.BID:
            legal, amounts = state.bid_range(), _bid_amounts(state)
            mask[self._numbers[Pass()]] = 1
            for n, amount in enumerate(amounts):
                mask[len(self._actions) + n] = amount in legal and amount not in amounts[:n]
        else:
            mask[[self._numbers[action] for action in state.legal_actions()]] = 1
        return mask

    def action(self, state: State, number: SupportsIndex) -> Action:
        """Return the action that a number stands for. Raises `HotelError` if the mask forbids it."""
        index, mask = int(number), self.mask(state)
        if not (0 <= index < self.action_count and mask[index]):
            raise HotelError(
                f"Action {index} is not legal now. The mask allows {mask.nonzero()[0].tolist()}."
            )
        fixed = len(self._actions)
        return self._actions[index] if index < fixed else Bid(_bid_amounts(state)[index - fixed])

    def number(self, state: State, action: Action) -> int:
        """Return the number of an action, or of the nearest bid. Raises `HotelError` if it is illegal."""
        self._check_ruleset(state)
        state.price(action)  # This raises for an illegal action.
        if not isinstance(action, Bid):
            return self._numbers[action]
        amounts, legal = _bid_amounts(state), state.bid_range()
        nearest = min((a for a in amounts if a in legal), key=lambda amount: abs(amount - action.amount))
        return len(self._actions) + amounts.index(nearest)

    def _check_ruleset(self, state: State) -> None:
        # The full comparison is needed only once, because a game keeps the same ruleset object.
        if state.ruleset is not self.ruleset:
            if state.ruleset != self.ruleset:
                raise HotelError("This encoder is for another ruleset. Make one with Encoder(state.ruleset).")
            self.ruleset = state.ruleset

    def _scale_money(self, amount: float) -> float:
        """Map an amount, which has no upper limit, to between 0 and 1. The starting cash maps to 0.5."""
        return amount / (amount + max(1, self.ruleset.starting_cash))

    def _encode_turn(self, state: State, now: Snapshot) -> list[float]:
        return [
            *[now.decision is decision for decision in _DECISIONS],
            min(1.0, now.turns / self.ruleset.max_turns),
            now.rolled_six,
            Line.BANK in now.lines,
            Line.TOWN_HALL in now.lines,
            self._scale_money(now.stay.owed if now.stay else 0),
            self._scale_money(now.project.bill if now.project else 0),
            self._scale_money(now.auction.high_bid if now.auction else 0),
            self._scale_money(state.site_worth(now.auction.hotel) if now.auction else 0),
        ]

    def _encode_sites(self, state: State, now: Snapshot, order: list[int]) -> list[float]:
        features: list[float] = []
        for site in now.sites:
            hotel = site.hotel
            phases = len(self.ruleset.hotel(hotel).buildings) + 1
            owners = [0.0] * _SEATS
            if site.owner is not None:
                owners[order.index(site.owner)] = 1
            features += [
                *owners,
                site.built / phases,
                self._scale_money(6 * state.night_price(hotel)),
                now.project.buildings / phases if now.project and now.project.hotel == hotel else 0,
                now.stay is not None and now.stay.hotel == hotel,
                now.auction is not None and now.auction.hotel == hotel,
                hotel in now.served,
                hotel == now.just_built,
            ]
        return features

    def _encode_player(self, state: State, now: Snapshot, seat: int) -> list[float]:
        return [
            1.0,
            self._scale_money(now.cash[seat]),
            self._scale_money(state.worth(seat)),
            self._scale_money(6 * state.rent_exposure(seat)),
            seat == now.mover,
            seat == now.seat,
            now.auction is not None and seat in now.auction.bidders,
            now.auction is not None and seat == now.auction.leader,
        ]


def _bid_amounts(state: State) -> list[int]:
    legal, auction = state.bid_range(), state.auction
    assert auction is not None
    worth = state.site_worth(auction.hotel)
    shares = [worth * percent // 100 // legal.step * legal.step for percent in _BID_PERCENTS]
    return [legal[0], *shares, legal[-1]]
