"""Lookup tables for a ruleset: hotels by index, sets as bit masks, and prebuilt actions and rolls."""

from functools import lru_cache
from typing import Final, final

from hotel_engine import codes
from hotel_engine.actions import Action, Bid, Build, Buy, Die, Entrance, Facilities, Pass, Plan, Roll, Sell
from hotel_engine.bitmasks import to_mask
from hotel_engine.codes import NOBODY
from hotel_engine.errors import RulesetError
from hotel_engine.native_types import i64, vec
from hotel_engine.ruleset import (
    MAX_BID_STEPS,
    MAX_BUILDINGS,
    MAX_HOTELS,
    MAX_SPACES,
    MIN_SPACES,
    Claims,
    Hotel,
    Permit,
    Ruleset,
    SpaceKind,
)

REFUSED: Final = -1
_PRICE_MULTIPLIERS: Final = {Permit.RED: REFUSED, Permit.FREE: 0, Permit.GREEN: 1, Permit.DOUBLE: 2}
_SPACE_DECISIONS: Final = {
    SpaceKind.PLAIN: NOBODY,
    SpaceKind.BUYING: codes.BUY,
    SpaceKind.PLANNING: codes.PLAN,
    SpaceKind.FREE_ENTRANCE: codes.FREE_ENTRANCE,
    SpaceKind.FREE_PHASE: codes.FREE_PHASE,
}
_PASS: Final = Pass()


@final
class Deed:
    """One hotel's figures and actions."""

    def __init__(self, ruleset: Ruleset, hotel: Hotel) -> None:
        phases = hotel.phases
        self.id: Final = hotel.id
        self.land: Final[i64] = hotel.land
        self.compulsory: Final[i64] = hotel.compulsory
        self.entrance: Final[i64] = hotel.entrance
        self.buildings: Final[i64] = len(hotel.buildings)
        self.facilities: Final[i64] = hotel.facilities.cost
        # Both are indexed by the number of phases built.
        self.night: Final = vec[i64]([0] + [phase.night for phase in phases])
        costs = [phase.cost for phase in phases]
        self.total_cost: Final = vec[i64]([sum(costs[:built]) for built in range(len(costs) + 1)])

        beside = [n for n, space in enumerate(ruleset.spaces, 1) if hotel.id in (space.left, space.right)]
        reserved = {other.first_entrance for other in ruleset.hotels if other.id != hotel.id}
        frontage = to_mask([space for space in beside if space not in reserved])
        self.frontage: Final[i64] = frontage
        self.first_frontage: Final[i64] = (
            to_mask([hotel.first_entrance]) if hotel.first_entrance else frontage
        )

        entrances: dict[int, Action] = {space: Entrance(hotel.id, space) for space in beside}
        # By decision, then by the action's number.
        self.actions: Final[dict[int, dict[int, Action]]] = {
            codes.TOWN_HALL: entrances,
            codes.BUY: {0: Buy(hotel.id)},
            codes.PLAN: {count: Plan(hotel.id, count) for count in range(1, len(phases))},
            codes.FREE_ENTRANCE: entrances,
            codes.FREE_PHASE: {0: Build(hotel.id)},
            codes.FACILITIES: {0: Facilities(hotel.id)},
            codes.SELL: {0: Sell(hotel.id)},
        }


@final
class Board:
    """The tables that all states of one ruleset share."""

    def __init__(self, ruleset: Ruleset) -> None:
        _check_size(ruleset)
        index = {hotel.id: number for number, hotel in enumerate(ruleset.hotels)}
        self.ruleset: Final = ruleset
        self.length: Final[i64] = len(ruleset.spaces)
        self.starting_cash: Final[i64] = ruleset.starting_cash
        self.salary: Final[i64] = ruleset.salary
        self.bid_step: Final[i64] = ruleset.bid_step
        self.max_turns: Final[i64] = ruleset.max_turns
        self.bank_line_after: Final[i64] = ruleset.bank_line_after
        self.town_hall_line_after: Final[i64] = ruleset.town_hall_line_after
        self.explicit_claims: Final[bool] = ruleset.claims == Claims.EXPLICIT
        self.deeds: Final = vec[Deed]([Deed(ruleset, hotel) for hotel in ruleset.hotels])
        self.index: Final = index
        # The spaces for which two hotels compete.
        self.shared: Final[i64] = to_mask([n for n, s in enumerate(ruleset.spaces, 1) if s.left and s.right])
        # Both are indexed by position; 0 is the car park.
        self.decisions: Final = vec[i64]([NOBODY] + [_SPACE_DECISIONS[s.kind] for s in ruleset.spaces])
        self.beside: Final = vec[i64](
            [0] + [to_mask([index[side] for side in (s.left, s.right) if side]) for s in ruleset.spaces]
        )
        # The multiplier of the bill for each face of the permit die.
        self.permits: Final = vec[i64]([_PRICE_MULTIPLIERS[permit] for permit in ruleset.planning_die])
        # Indexed by stage.
        self.faces: Final[list[list[Roll]]] = [
            [Roll(Die.MOVE, pips) for pips in range(1, 7)],
            [Roll(Die.NIGHTS, pips) for pips in range(1, 7)],
            [Roll(Die.PERMIT, permit) for permit in ruleset.planning_die],
        ]
        self._bids: list[Action] = []

    def list_bid_actions(self, high_bid: i64, cash: i64) -> list[Action]:
        """Return a pass, then every bid above `high_bid` that `cash` covers."""
        step = self.bid_step
        first = high_bid // step
        end = max(cash // step, first) + 1
        if end > MAX_BID_STEPS:
            actions = _make_bids(first, end, step)
        else:
            bids = self._bids
            if len(bids) < end:
                # The list is replaced rather than extended, because threads share a board.
                bids = self._bids = bids + _make_bids(len(bids), end, step)
            actions = bids[first:end]
        # The pass takes the place of the standing bid, which saves copying a long list twice.
        actions[0] = _PASS
        return actions


def _make_bids(first: int, end: int, step: int) -> list[Action]:
    return [Bid(steps * step) for steps in range(first, end)]


def _check_size(ruleset: Ruleset) -> None:
    """A ruleset that was constructed directly is not validated, and could silently overflow the bit masks."""
    if not (
        MIN_SPACES <= len(ruleset.spaces) <= MAX_SPACES
        and len(ruleset.hotels) <= MAX_HOTELS
        and all(len(hotel.buildings) <= MAX_BUILDINGS for hotel in ruleset.hotels)
    ):
        raise RulesetError(
            f"A ruleset has {MIN_SPACES} to {MAX_SPACES} spaces, and at most {MAX_HOTELS} hotels "
            f"of {MAX_BUILDINGS} buildings. ruleset_from_dict() says what is wrong with {ruleset.name}."
        )


_CACHE_SIZE: Final = 32
# Each entry keeps its ruleset alive, so that Python cannot reuse the id for another one.
_BOARDS_BY_ID: Final[dict[int, tuple[Ruleset, Board]]] = {}


def get_board(ruleset: Ruleset) -> Board:
    """Look up by identity first, because comparing two equal rulesets is slower than restoring a state."""
    cached = _BOARDS_BY_ID.get(id(ruleset))
    if cached is None:
        if len(_BOARDS_BY_ID) >= _CACHE_SIZE:
            _BOARDS_BY_ID.clear()
        cached = _BOARDS_BY_ID[id(ruleset)] = ruleset, _get_board_by_value(ruleset)
    return cached[1]


@lru_cache(maxsize=_CACHE_SIZE)
def _get_board_by_value(ruleset: Ruleset) -> Board:
    return Board(ruleset)
