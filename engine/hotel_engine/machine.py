"""The rules of Hotel, as a machine that runs from one decision or roll to the next.

Everything here is a machine word or a short list of them, so that a copy is cheap and the module can be
compiled. Hotels are indexes, sets are bit masks, and nothing is checked: `State` is the public face.
The methods follow the order of a turn. Each stage either stops to wait, or calls the next.
"""

from typing import Final

from mypy_extensions import i64

from hotel_engine import events
from hotel_engine.board import NOBODY, Board
from hotel_engine.events import Event, Reason
from hotel_engine.ruleset import Permit, SpaceKind

# What the machine waits for: a roll, a decision, or nothing more.
MOVE: Final = 0
NIGHTS: Final = 1
PERMIT: Final = 2
TOWN_HALL: Final = 3
BUY: Final = 4
PLAN: Final = 5
FREE_ENTRANCE: Final = 6
FREE_PHASE: Final = 7
FACILITIES: Final = 8
SELL: Final = 9
BID: Final = 10
CLAIM: Final = 11
OVER: Final = 12

# The lines still to settle are a queue of two-bit entries, the next one lowest.
BANK_LINE: Final = 1
TOWN_HALL_LINE: Final = 2

_SPACE_DECISIONS: Final = {
    SpaceKind.BUYING: BUY,
    SpaceKind.PLANNING: PLAN,
    SpaceKind.FREE_ENTRANCE: FREE_ENTRANCE,
    SpaceKind.FREE_PHASE: FREE_PHASE,
}


class Machine:
    def __init__(self, board: Board, seats: i64, original: "Machine | None" = None) -> None:
        """A new game, or a copy of `original`."""
        self.board: Board = board
        self.seats: i64 = seats
        self.journal: list[Event] | None = None
        if original is None:
            hotels = len(board.deeds)
            self.cash: list[i64] = [board.ruleset.starting_cash] * seats
            self.position: list[i64] = [0] * seats
            self.owner: list[i64] = [NOBODY] * hotels
            self.built: list[i64] = [0] * hotels
            self.entrances: list[i64] = [0] * hotels
            self.out: tuple[int, ...] = ()
            self.playing: i64 = (1 << seats) - 1
            self.taken: i64 = 0  # spaces with an entrance
            self.turns: i64 = 0
            self.waiting: i64 = MOVE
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
            self.lot: i64 = NOBODY
            self.bidders: i64 = 0
            self.leader: i64 = NOBODY
            self.high_bid: i64 = 0
        else:
            self.cash = original.cash.copy()
            self.position = original.position.copy()
            self.owner = original.owner.copy()
            self.built = original.built.copy()
            self.entrances = original.entrances.copy()
            self.out = original.out
            self.playing = original.playing
            self.taken = original.taken
            self.turns = original.turns
            self.waiting = original.waiting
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

    def options(self, decision: i64, hotel: i64) -> i64:
        """The numbers that the mover may choose with this hotel, as a mask. Bit 0 stands for no number."""
        if decision == BUY:
            return 1 if self.may_buy(hotel) else 0
        if self.owner[hotel] != self.mover:
            return 0
        deed, built, cash = self.board.deeds[hotel], self.built[hotel], self.cash[self.mover]
        if decision == FACILITIES:
            ready = built == deed.buildings and hotel != self.just_built
            return 1 if ready and deed.facilities <= cash else 0
        if decision == PLAN:
            return self.declarable(hotel)
        if decision == TOWN_HALL:
            return 0 if self.served >> hotel & 1 or deed.entrance > cash else self.free_frontage(hotel)
        if decision == FREE_ENTRANCE:
            return self.free_frontage(hotel)
        if decision == FREE_PHASE:
            return 1 if built <= deed.buildings else 0
        return 1 if decision == SELL else 0

    def may_buy(self, hotel: i64) -> bool:
        """Land is for sale until something is built on it, even an opponent's."""
        return (
            self.board.beside[self.position[self.mover]] >> hotel & 1 == 1
            and self.owner[hotel] != self.mover
            and self.built[hotel] == 0
            and self.land_price(hotel) <= self.cash[self.mover]
        )

    def land_price(self, hotel: i64) -> i64:
        deed = self.board.deeds[hotel]
        return deed.land if self.owner[hotel] == NOBODY else deed.compulsory

    def declarable(self, hotel: i64) -> i64:
        """One building may always be declared; more only if cash covers their printed total."""
        counts: i64 = 0
        for count in range(1, self.board.deeds[hotel].buildings - self.built[hotel] + 1):
            if count == 1 or self.building_price(hotel, count) <= self.cash[self.mover]:
                counts |= 1 << count
        return counts

    def building_price(self, hotel: i64, count: i64) -> i64:
        cost_of, built = self.board.deeds[hotel].cost_of, self.built[hotel]
        return cost_of[built + count] - cost_of[built]

    def free_frontage(self, hotel: i64) -> i64:
        """An entrance needs the main building, and a space that holds no entrance on either side."""
        if self.built[hotel] == 0:
            return 0
        deed = self.board.deeds[hotel]
        return (deed.frontage if self.entrances[hotel] else deed.first_frontage) & ~self.taken

    def least_bid(self) -> i64:
        return self.high_bid + self.board.bid_step

    def ask(self, decision: i64) -> bool:
        """Wait for the mover, unless passing is all that it could do."""
        for hotel in range(len(self.owner)):
            if (decision == BUY or self.owner[hotel] == self.mover) and self.options(decision, hotel):
                self.wait(decision, self.mover)
                return True
        return False

    def wait(self, waiting: i64, seat: i64) -> None:
        self.waiting = waiting
        self.seat = seat

    # Answers

    def decline(self) -> None:
        """The waiting seat passes."""
        if self.waiting == BID:
            self.bidders &= ~(1 << self.seat)
            self.call_next_bidder(self.seat)
        elif self.waiting == FACILITIES:
            self.end_turn()
        elif self.waiting == CLAIM and self.host != NOBODY:
            self.finish_stay()
        elif self.waiting == CLAIM or self.waiting == TOWN_HALL:
            self.settle_lines()
        else:
            self.finish_space()

    def claim(self) -> None:
        if self.host != NOBODY:
            self.wait(NIGHTS, self.mover)
        else:
            self.pay_salary()
            self.settle_lines()

    def choose(self, hotel: i64, number: i64) -> None:
        """The mover takes one of its `options`."""
        decision = self.waiting
        if decision == TOWN_HALL:
            self.buy_entrance(hotel, number)
        elif decision == PLAN:
            self.planned = hotel
            self.planned_buildings = number
            self.wait(PERMIT, self.mover)
        elif decision == FACILITIES:
            self.buy_facilities(hotel)
        elif decision == SELL:
            self.open_auction(hotel)
        else:
            if decision == BUY:
                self.pay(self.mover, self.owner[hotel], self.land_price(hotel), Reason.LAND, hotel)
                self.owner[hotel] = self.mover
            elif decision == FREE_ENTRANCE:
                self.add_entrance(hotel, number)
            else:
                self.build(hotel, 1)
            self.finish_space()

    # 1. Move

    def drive(self, face: i64) -> None:
        board = self.board
        self.turns += 1
        self.rolled_six = face == 6
        space = self.position[self.mover]
        self.position[self.mover] = 0
        queued: i64 = 0
        while face > 0 or space in self.position:
            if space == board.bank_line_after:
                self.lines |= BANK_LINE << queued
                queued += 2
            if space == board.town_hall_line_after:
                self.lines |= TOWN_HALL_LINE << queued
                queued += 2
            space = 1 if space == board.length else space + 1
            face -= 1
        self.position[self.mover] = space
        self.settle_lines()

    # 2. Lines

    def settle_lines(self) -> None:
        self.served = 0
        while self.lines:
            line = self.lines & 3
            self.lines >>= 2
            if line == TOWN_HALL_LINE:
                if self.ask(TOWN_HALL):
                    return
            elif self.salary_is_due():
                if self.board.explicit_claims:
                    self.wait(CLAIM, self.mover)
                    return
                self.pay_salary()
        self.arrive()

    def salary_is_due(self) -> bool:
        """A game that began with three or four pays no salary once only two are left."""
        return self.board.salary > 0 and (self.seats == 2 or self.seats - len(self.out) > 2)

    def pay_salary(self) -> None:
        self.pay(NOBODY, self.mover, self.board.salary, Reason.SALARY, NOBODY)

    def buy_entrance(self, hotel: i64, space: i64) -> None:
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].entrance, Reason.ENTRANCE, hotel)
        self.add_entrance(hotel, space)
        self.served |= 1 << hotel
        if not self.ask(TOWN_HALL):
            self.settle_lines()

    def add_entrance(self, hotel: i64, space: i64) -> None:
        self.entrances[hotel] |= 1 << space
        self.taken |= 1 << space

    # 3. Stay

    def entrance_at(self, space: i64) -> i64:
        """The hotel that has an entrance on this space."""
        if self.taken >> space & 1:
            for hotel in range(len(self.entrances)):
                if self.entrances[hotel] >> space & 1:
                    return hotel
        return NOBODY

    def arrive(self) -> None:
        hotel = self.entrance_at(self.position[self.mover])
        if hotel == NOBODY or self.owner[hotel] == self.mover:
            self.offer_space()
            return
        self.host = hotel
        if self.board.explicit_claims:
            self.wait(CLAIM, self.owner[hotel])
        else:
            self.wait(NIGHTS, self.mover)

    def stay(self, nights: i64) -> None:
        deed = self.board.deeds[self.host]
        self.owed = nights * deed.night[self.built[self.host]]
        if self.journal is not None:
            self.journal.append(events.Stayed(self.mover, deed.id, nights, self.owed))
        self.pay_for_stay()

    def pay_for_stay(self) -> None:
        """Pay all that cash allows, sell while something is owed, and write off the rest."""
        amount = min(self.owed, self.cash[self.mover])
        self.pay(self.mover, self.owner[self.host], amount, Reason.RENT, self.host)
        self.owed -= amount
        if self.owed and self.mover in self.owner:
            self.raise_money()
            return
        if self.owed and self.journal is not None:
            self.journal.append(events.WrittenOff(self.mover, self.owed))
        self.finish_stay()

    def finish_stay(self) -> None:
        self.host = NOBODY
        self.owed = 0
        if self.is_broke():
            self.go_bankrupt()
        else:
            self.offer_space()

    # 4. The space's action

    def offer_space(self) -> None:
        decision = _SPACE_DECISIONS.get(self.board.kinds[self.position[self.mover]])
        if decision is None or not self.ask(decision):
            self.finish_space()

    def rule_on_plan(self, permit: Permit) -> None:
        if permit is Permit.RED:
            self.finish_space()
            return
        times: i64 = 0 if permit is Permit.FREE else 2 if permit is Permit.DOUBLE else 1
        self.owed = times * self.building_price(self.planned, self.planned_buildings)
        self.pay_for_plan()

    def pay_for_plan(self) -> None:
        """Sell until cash covers the whole bill. Selling the planned site cancels it."""
        if self.owner[self.planned] != self.mover:
            if self.journal is not None:
                self.journal.append(events.BillCancelled(self.board.deeds[self.planned].id))
        elif self.cash[self.mover] < self.owed:
            self.raise_money()
            return
        else:
            self.pay(self.mover, NOBODY, self.owed, Reason.BUILDING, self.planned)
            self.build(self.planned, self.planned_buildings)
        self.finish_space()

    def build(self, hotel: i64, phases: i64) -> None:
        self.built[hotel] += phases
        if self.built[hotel] <= self.board.deeds[hotel].buildings:
            self.just_built = hotel
        if self.journal is not None:
            self.journal.append(events.Built(self.board.deeds[hotel].id, phases))

    def finish_space(self) -> None:
        self.planned = NOBODY
        self.planned_buildings = 0
        self.owed = 0
        if self.is_broke():
            self.go_bankrupt()
        else:
            self.offer_facilities()

    # 5. Facilities

    def offer_facilities(self) -> None:
        if not self.ask(FACILITIES):
            self.end_turn()

    def buy_facilities(self, hotel: i64) -> None:
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].facilities, Reason.FACILITIES, hotel)
        self.build(hotel, 1)
        self.offer_facilities()

    # 6. The next turn

    def end_turn(self) -> None:
        again = self.rolled_six
        self.rolled_six = False
        self.just_built = NOBODY
        if self.seats - len(self.out) == 1 or self.turns >= self.board.max_turns:
            self.wait(OVER, self.mover)
            return
        if not again:
            self.mover = self.next_of(self.playing, self.mover)
        self.wait(MOVE, self.mover)

    def next_of(self, seats: i64, after: i64) -> i64:
        """The first of these seats round the table. There must be one."""
        while True:
            after = 0 if after + 1 == self.seats else after + 1
            if seats >> after & 1:
                return after

    # Debts

    def pay(self, payer: i64, payee: i64, amount: i64, reason: Reason, hotel: i64) -> None:
        """The only place where money moves."""
        if payer != NOBODY:
            self.cash[payer] -= amount
        if payee != NOBODY:
            self.cash[payee] += amount
        if self.journal is not None and amount:
            self.journal.append(
                events.Paid(
                    None if payer == NOBODY else payer,
                    None if payee == NOBODY else payee,
                    amount,
                    reason,
                    None if hotel == NOBODY else self.board.deeds[hotel].id,
                )
            )

    def raise_money(self) -> None:
        """The debtor picks a deed to auction, if it has more than one."""
        if self.owner.count(self.mover) == 1:
            self.open_auction(self.owner.index(self.mover))
        else:
            self.wait(SELL, self.mover)

    def open_auction(self, hotel: i64) -> None:
        self.lot = hotel
        self.bidders = self.playing & ~(1 << self.mover)
        if self.journal is not None:
            self.journal.append(events.AuctionOpened(self.mover, self.board.deeds[hotel].id))
        self.call_next_bidder(self.mover)

    def bid(self, amount: i64) -> None:
        self.leader = self.seat
        self.high_bid = amount
        self.call_next_bidder(self.seat)

    def call_next_bidder(self, after: i64) -> None:
        """One who cannot raise has passed. The auction ends when only the highest bidder is left."""
        while self.bidders:
            after = self.next_of(self.bidders, after)
            if after == self.leader:
                break
            if self.cash[after] >= self.least_bid():
                self.wait(BID, after)
                return
            self.bidders &= ~(1 << after)
        self.close_auction()

    def close_auction(self) -> None:
        if self.leader == NOBODY:
            self.knock_down(self.lot)
        else:
            self.pay(self.leader, self.mover, self.high_bid, Reason.AUCTION, self.lot)
        self.owner[self.lot] = self.leader
        self.lot = NOBODY
        self.leader = NOBODY
        self.bidders = 0
        self.high_bid = 0
        if self.host != NOBODY:
            self.pay_for_stay()
        else:
            self.pay_for_plan()

    def knock_down(self, hotel: i64) -> None:
        self.taken &= ~self.entrances[hotel]
        self.entrances[hotel] = 0
        self.built[hotel] = 0
        if self.journal is not None:
            self.journal.append(events.KnockedDown(self.board.deeds[hotel].id))

    def is_broke(self) -> bool:
        return self.cash[self.mover] == 0 and self.mover not in self.owner

    def go_bankrupt(self) -> None:
        self.out = (*self.out, self.mover)
        self.playing &= ~(1 << self.mover)
        self.position[self.mover] = 0
        self.rolled_six = False
        if self.journal is not None:
            self.journal.append(events.Bankrupt(self.mover))
        self.end_turn()
