"""Positions as arrays and actions as numbers.

Trained weights depend on this layout, so it never changes: another layout would be another class.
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
"""Of the lot's printed worth. They lie between two more bids: the least, and all the seat's cash."""


class Encoder:
    """One ruleset's layout. It is the same for any number of seats."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        doors = [
            Entrance(hotel.id, number)
            for hotel in ruleset.hotels
            for number, space in enumerate(ruleset.spaces, 1)
            if hotel.id in (space.left, space.right)
        ]
        self._doors = {(door.hotel, door.space): n for n, door in enumerate(doors)}
        self._fixed: list[Action] = [Pass(), Claim()]
        for hotel in ruleset.hotels:
            self._fixed += [Buy(hotel.id), Build(hotel.id), Facilities(hotel.id), Sell(hotel.id)]
            self._fixed += [Plan(hotel.id, count + 1) for count in range(len(hotel.buildings))]
        self._fixed += doors
        self._numbers = {action: number for number, action in enumerate(self._fixed)}
        self.action_count = len(self._fixed) + len(_BID_PERCENTS) + 2
        self.observation_size = len(self.observe(State(ruleset, 2)))

    def observe(self, state: State, seat: int | None = None) -> NDArray[np.float32]:
        """The position in numbers from 0 to 1, as `seat` sees it. By default that is the seat to decide."""
        self._check(state)
        now = state.save()
        viewer = now.seat if seat is None else seat
        if not 0 <= viewer < state.seats:
            raise HotelError(f"This game has seats 0 to {state.seats - 1}, not {viewer}.")
        order = [(viewer + n) % state.seats for n in range(state.seats)]
        figures = self._turn(state, now) + self._sites(state, now, order)
        for n in range(_SEATS):
            playing = n < state.seats and order[n] not in now.out
            figures += self._player(state, now, order[n]) if playing else [0.0] * 8
        # The rest is mostly zeros: a mark for each entrance, then for each player's space.
        track = len(self.ruleset.spaces) + 1
        cars_at = len(figures) + len(self._doors)
        observation = np.zeros(cars_at + _SEATS * track, np.float32)
        observation[: len(figures)] = figures
        for site in now.sites:
            for space in site.entrances:
                observation[len(figures) + self._doors[site.hotel, space]] = 1
        for n, player in enumerate(order):
            observation[cars_at + n * track + now.positions[player]] = player not in now.out
        return observation

    def mask(self, state: State) -> NDArray[np.int8]:
        """1 for each number that stands for a legal action now. No two of them stand for the same."""
        self._check(state)
        mask = np.zeros(self.action_count, np.int8)
        if state.decision is Decision.BID:
            legal, amounts = state.bid_range(), _bid_amounts(state)
            mask[self._numbers[Pass()]] = 1
            for n, amount in enumerate(amounts):
                mask[len(self._fixed) + n] = amount in legal and amount not in amounts[:n]
        else:
            mask[[self._numbers[action] for action in state.legal_actions()]] = 1
        return mask

    def action(self, state: State, number: SupportsIndex) -> Action:
        """The action that a number stands for. Raises `HotelError` if the mask forbids it."""
        index, mask = int(number), self.mask(state)
        if not (0 <= index < self.action_count and mask[index]):
            raise HotelError(
                f"Action {index} is not legal now. The mask allows {mask.nonzero()[0].tolist()}."
            )
        fixed = len(self._fixed)
        return self._fixed[index] if index < fixed else Bid(_bid_amounts(state)[index - fixed])

    def number(self, state: State, action: Action) -> int:
        """The number of a legal action, to learn from replays. A bid gets that of the nearest amount."""
        self._check(state)
        state.price(action)  # Refuses an illegal action.
        if not isinstance(action, Bid):
            return self._numbers[action]
        amounts, legal = _bid_amounts(state), state.bid_range()
        nearest = min((a for a in amounts if a in legal), key=lambda amount: abs(amount - action.amount))
        return len(self._fixed) + amounts.index(nearest)

    def _check(self, state: State) -> None:
        # Compared in full only once: the engine hands out the same object all game.
        if state.ruleset is not self.ruleset:
            if state.ruleset != self.ruleset:
                raise HotelError("This encoder is for another ruleset. Make one with Encoder(state.ruleset).")
            self.ruleset = state.ruleset

    def _money(self, amount: float) -> float:
        """Money has no ceiling, so it is squashed: the starting cash is a half."""
        return amount / (amount + max(1, self.ruleset.starting_cash))

    def _turn(self, state: State, now: Snapshot) -> list[float]:
        return [
            *[now.decision is decision for decision in _DECISIONS],
            min(1.0, now.turns / self.ruleset.max_turns),
            now.rolled_six,
            Line.BANK in now.lines,
            Line.TOWN_HALL in now.lines,
            self._money(now.stay.owed if now.stay else 0),
            self._money(now.project.bill if now.project else 0),
            self._money(now.auction.high_bid if now.auction else 0),
            self._money(state.site_worth(now.auction.hotel) if now.auction else 0),
        ]

    def _sites(self, state: State, now: Snapshot, order: list[int]) -> list[float]:
        figures: list[float] = []
        for site in now.sites:
            hotel = site.hotel
            phases = len(self.ruleset.hotel(hotel).buildings) + 1
            owners = [0.0] * _SEATS
            if site.owner is not None:
                owners[order.index(site.owner)] = 1
            figures += [
                *owners,
                site.built / phases,
                self._money(6 * state.night_price(hotel)),
                now.project.buildings / phases if now.project and now.project.hotel == hotel else 0,
                now.stay is not None and now.stay.hotel == hotel,
                now.auction is not None and now.auction.hotel == hotel,
                hotel in now.served,
                hotel == now.just_built,
            ]
        return figures

    def _player(self, state: State, now: Snapshot, seat: int) -> list[float]:
        return [
            1.0,
            self._money(now.cash[seat]),
            self._money(state.worth(seat)),
            self._money(6 * state.rent_exposure(seat)),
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
