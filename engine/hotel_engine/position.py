"""A position stored as integers, and what the rules allow in it. `Machine` adds the transitions.

Hotels are indexes and sets are bit masks, so that a copy is cheap and the code compiles well. Nothing is
validated here: `State` is the public API.
"""

from typing import TYPE_CHECKING

from hotel_engine.bitmasks import count_bits, lowest_bit
from hotel_engine.board import Board
from hotel_engine.codes import BUY, FACILITIES, FREE_ENTRANCE, FREE_PHASE, MOVE, NOBODY, PLAN, SELL, TOWN_HALL
from hotel_engine.native_types import i64, vec

if TYPE_CHECKING:
    from hotel_engine.event_recorder import EventRecorder


class Position:
    def __init__(self, board: Board, seats: i64, original: "Position | None" = None) -> None:
        """A new game, or a copy of `original`."""
        self.board: Board = board
        self.seats: i64 = seats
        self.recorder: EventRecorder | None = None
        if original is None:
            hotels = len(board.deeds)
            # By seat
            self.cash: vec[i64] = _make_vec(board.starting_cash, seats)
            self.cars: vec[i64] = _make_vec(0, seats)
            self.holdings: vec[i64] = _make_vec(0, seats)  # the inverse of `owner`: see `transfer_deed`
            # By hotel
            self.owner: vec[i64] = _make_vec(NOBODY, hotels)
            self.built: vec[i64] = _make_vec(0, hotels)
            self.entrances: vec[i64] = _make_vec(0, hotels)
            # The game
            self.out: tuple[int, ...] = ()
            self.playing: i64 = (1 << seats) - 1
            self.taken: i64 = 0  # spaces with an entrance
            self.turns: i64 = 0
            # The turn
            self.stage: i64 = MOVE
            self.mover: i64 = 0
            self.seat: i64 = 0
            self.rolled_six: bool = False
            self.lines: i64 = 0
            self.served: i64 = 0
            self.just_built: i64 = NOBODY
            self.host: i64 = NOBODY  # the hotel where the mover stays
            self.planned: i64 = NOBODY
            self.planned_buildings: i64 = 0
            self.owed: i64 = 0  # for the stay or the plan
            # The auction
            self.lot: i64 = NOBODY
            self.bidders: i64 = 0
            self.leader: i64 = NOBODY
            self.high_bid: i64 = 0
        else:
            self.cash = original.cash[:]
            self.cars = original.cars[:]
            self.holdings = original.holdings[:]
            self.owner = original.owner[:]
            self.built = original.built[:]
            self.entrances = original.entrances[:]
            self.out = original.out
            self.playing = original.playing
            self.taken = original.taken
            self.turns = original.turns
            self.stage = original.stage
            self.mover = original.mover
            self.seat = original.seat
            self.rolled_six = original.rolled_six
            self.lines = original.lines
            self.served = original.served
            self.just_built = original.just_built
            self.host = original.host
            self.planned = original.planned
            self.planned_buildings = original.planned_buildings
            self.owed = original.owed
            self.lot = original.lot
            self.bidders = original.bidders
            self.leader = original.leader
            self.high_bid = original.high_bid

    # What may be done

    def candidates(self, decision: i64) -> i64:
        """The hotels that a decision can concern: those beside the car for buying, else the mover's own."""
        if decision == BUY:
            return self.board.beside[self.cars[self.mover]]
        return self.holdings[self.mover]

    def options(self, decision: i64, hotel: i64) -> i64:
        """The numbers that the mover may choose with a candidate, as a mask. Bit 0 stands for no number."""
        if decision == FACILITIES:
            return 1 if self.may_add_facilities(hotel) else 0
        if decision == BUY:
            return 1 if self.may_buy(hotel) else 0
        if decision == PLAN:
            return self.plan_sizes(hotel)
        if decision == FREE_ENTRANCE or (decision == TOWN_HALL and self.may_buy_entrance(hotel)):
            return self.free_frontage(hotel)
        if decision == FREE_PHASE:
            return 1 if self.built[hotel] <= self.board.deeds[hotel].buildings else 0
        return 1 if decision == SELL else 0

    def may_buy(self, hotel: i64) -> bool:
        """Land is for sale until something is built on it, even an opponent's."""
        return (
            self.built[hotel] == 0
            and self.owner[hotel] != self.mover
            and self.land_price(hotel) <= self.cash[self.mover]
        )

    def may_add_facilities(self, hotel: i64) -> bool:
        """The last building must have gone up in an earlier turn."""
        return (
            self.built[hotel] == self.board.deeds[hotel].buildings
            and hotel != self.just_built
            and self.board.deeds[hotel].facilities <= self.cash[self.mover]
        )

    def may_buy_entrance(self, hotel: i64) -> bool:
        """The town hall sells one for each hotel on a visit."""
        return self.served >> hotel & 1 == 0 and self.board.deeds[hotel].entrance <= self.cash[self.mover]

    def plan_sizes(self, hotel: i64) -> i64:
        """One building may always be declared; more only if cash covers their printed total."""
        room = self.board.deeds[hotel].buildings - self.built[hotel]
        if room <= 0:
            return 0
        largest: i64 = 1
        while largest < room and self.building_price(hotel, largest + 1) <= self.cash[self.mover]:
            largest += 1
        return (2 << largest) - 2

    def free_frontage(self, hotel: i64) -> i64:
        """An entrance needs the main building, and a space that holds no entrance on either side."""
        if self.built[hotel] == 0:
            return 0
        deed = self.board.deeds[hotel]
        return (deed.frontage if self.entrances[hotel] else deed.first_frontage) & ~self.taken

    def min_bid(self) -> i64:
        return self.high_bid + self.board.bid_step

    # The track

    def destination(self, seat: i64, pips: i64) -> i64:
        """Where a roll takes a car: that many spaces on, and further while another car stands there."""
        start, length = self.cars[seat], self.board.length
        space = start + pips
        while True:
            while space > length:
                space -= length
            if space == start or space not in self.cars:
                return space
            space += 1

    def host_at(self, space: i64, guest: i64) -> i64:
        """The hotel at which stopping here means a stay: an opponent's, with an entrance on the space."""
        if self.taken >> space & 1:
            for hotel in range(len(self.entrances)):
                if self.entrances[hotel] >> space & 1 and self.owner[hotel] != guest:
                    return hotel
        return NOBODY

    # Prices and worth

    def land_price(self, hotel: i64) -> i64:
        deed = self.board.deeds[hotel]
        return deed.land if self.owner[hotel] == NOBODY else deed.compulsory

    def building_price(self, hotel: i64, count: i64) -> i64:
        deed, built = self.board.deeds[hotel], self.built[hotel]
        return deed.total_cost[built + count] - deed.total_cost[built]

    def night_price(self, hotel: i64) -> i64:
        return self.board.deeds[hotel].night[self.built[hotel]]

    def site_worth(self, hotel: i64) -> i64:
        deed = self.board.deeds[hotel]
        entrances = count_bits(self.entrances[hotel])
        return deed.land + deed.total_cost[self.built[hotel]] + deed.entrance * entrances

    def worth(self, seat: i64) -> i64:
        worth, hotels = self.cash[seat], self.holdings[seat]
        while hotels:
            worth += self.site_worth(lowest_bit(hotels))
            hotels &= hotels - 1
        return worth

    def place(self, seat: i64) -> i64:
        """Seats still playing rank by worth and share places on ties. Bankrupt seats follow, latest first."""
        if self.playing >> seat & 1 == 0:
            return self.seats - self.out.index(seat)
        worth = self.worth(seat)
        place: i64 = 1
        for other in range(self.seats):
            if other != seat and self.worth(other) > worth:
                place += 1
        return place


def _make_vec(value: i64, length: i64) -> vec[i64]:
    return vec[i64]([value] * length)
