"""A ruleset laid out for speed: hotels by index, sets as bit masks, and every action made once."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final, final

from mypy_extensions import i64

from hotel_engine.actions import Action, Bid, Build, Buy, Entrance, Facilities, Plan, Sell
from hotel_engine.ruleset import MAX_BID_STEPS, Claims, Hotel, Ruleset, SpaceKind

NOBODY: Final = -1
"""No seat, or no hotel. As a payer, payee or owner it is the bank. The public API says None instead."""


def mask_of(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def members_of(mask: int) -> list[int]:
    """The set bits of a mask, lowest first."""
    members = []
    while mask:
        lowest = mask & -mask
        members.append(lowest.bit_length() - 1)
        mask ^= lowest
    return members


@final
class Deed:
    """One hotel's figures and actions."""

    def __init__(self, ruleset: Ruleset, hotel: Hotel) -> None:
        self.id: Final = hotel.id
        self.land: Final[i64] = hotel.land
        self.compulsory: Final[i64] = hotel.compulsory
        self.entrance: Final[i64] = hotel.entrance
        self.buildings: Final[i64] = len(hotel.buildings)
        self.facilities: Final[i64] = hotel.facilities.cost
        # Both are indexed by the number of phases built.
        self.night: Final[list[i64]] = [0, *(phase.night for phase in hotel.phases)]
        self.cost_of: Final[list[i64]] = [
            sum(phase.cost for phase in hotel.phases[:built]) for built in range(len(hotel.phases) + 1)
        ]

        beside = {n for n, space in enumerate(ruleset.spaces, 1) if hotel.id in (space.left, space.right)}
        reserved = {other.first_entrance for other in ruleset.hotels if other.id != hotel.id}
        self.frontage: Final[i64] = mask_of(space for space in beside if space not in reserved)
        self.first_frontage: Final[i64] = (
            self.frontage if hotel.first_entrance is None else 1 << hotel.first_entrance
        )

        # Indexed by the action's number, which is 0 for an action that has none.
        self.buy: Final[list[Action]] = [Buy(hotel.id)]
        self.build: Final[list[Action]] = [Build(hotel.id)]
        self.add_facilities: Final[list[Action]] = [Facilities(hotel.id)]
        self.sell: Final[list[Action]] = [Sell(hotel.id)]
        self.plans: Final[list[Action]] = [Plan(hotel.id, n) for n in range(len(hotel.buildings) + 1)]
        self.entrances: Final[list[Action]] = [Entrance(hotel.id, n) for n in range(len(ruleset.spaces) + 1)]


@final
class Board:
    """The tables that all states of one ruleset share."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset: Final = ruleset
        self.length: Final[i64] = len(ruleset.spaces)
        self.salary: Final[i64] = ruleset.salary
        self.bid_step: Final[i64] = ruleset.bid_step
        self.max_turns: Final[i64] = ruleset.max_turns
        self.bank_line_after: Final[i64] = ruleset.bank_line_after
        self.town_hall_line_after: Final[i64] = ruleset.town_hall_line_after
        self.explicit_claims: Final = ruleset.claims is Claims.EXPLICIT
        self.deeds: Final = [Deed(ruleset, hotel) for hotel in ruleset.hotels]
        self.index: Final = {hotel.id: index for index, hotel in enumerate(ruleset.hotels)}
        # Both are indexed by position; 0 is the car park.
        self.kinds: Final = [SpaceKind.PLAIN, *(space.kind for space in ruleset.spaces)]
        self.beside: Final[list[i64]] = [
            0,
            *(mask_of(self.index[h] for h in (space.left, space.right) if h) for space in ruleset.spaces),
        ]
        self._bids: list[Action] = []

    def bids(self, least: int, most: int) -> list[Action]:
        """Every bid from `least`, a multiple of the bid step, up to `most`."""
        first, end = least // self.bid_step, most // self.bid_step + 1
        if end > MAX_BID_STEPS:
            return [Bid(steps * self.bid_step) for steps in range(first, end)]
        bids = self._bids
        if len(bids) < end:
            # Replaced, never grown in place: threads share a board.
            bids = self._bids = bids + [Bid(steps * self.bid_step) for steps in range(len(bids), end)]
        return bids[first:end]


@lru_cache(maxsize=32)
def board_of(ruleset: Ruleset) -> Board:
    return Board(ruleset)
