"""The rules of Hotel, as a state machine that runs from one decision or roll to the next.

The methods follow the order of a turn. Each stage either stops to wait, or calls the next.
"""

from typing import final

from hotel_engine import codes
from hotel_engine.bitmasks import count_bits, lowest_bit
from hotel_engine.board import REFUSED
from hotel_engine.codes import NOBODY, unpack_hotel, unpack_number
from hotel_engine.native_types import i64
from hotel_engine.position import Position


@final
class Machine(Position):
    def copy(self) -> "Machine":
        return Machine(self.board, self.seats, self)

    def ask(self, decision: i64) -> bool:
        """Ask the mover to decide. Return False instead if passing is its only option."""
        hotels = self.candidates(decision)
        while hotels:
            if self.options(decision, lowest_bit(hotels)):
                self.wait(decision, self.mover)
                return True
            hotels &= hotels - 1
        return False

    def wait(self, stage: i64, seat: i64) -> None:
        self.stage = stage
        self.seat = seat

    # Applying a step

    def apply_code(self, code: i64) -> None:
        """Apply the code of a legal step, and run until the next decision or roll."""
        stage = self.stage
        if stage == codes.MOVE:
            self.drive(code)
        elif stage == codes.NIGHTS:
            self.stay(code)
        elif stage == codes.PERMIT:
            self.apply_permit(self.board.permits[code - 1])
        elif code == codes.PASS:
            self.decline()
        elif stage == codes.BID:
            self.bid(code)
        elif stage == codes.CLAIM:
            self.claim()
        else:
            self.choose(unpack_hotel(code), unpack_number(code))

    def decline(self) -> None:
        """Handle a pass by the deciding seat."""
        if self.stage == codes.BID:
            self.bidders &= ~(1 << self.seat)
            self.call_next_bidder(self.seat)
        elif self.stage == codes.FACILITIES:
            self.end_turn()
        elif self.stage == codes.CLAIM and self.host != NOBODY:
            self.finish_stay()
        elif self.stage == codes.CLAIM or self.stage == codes.TOWN_HALL:
            self.settle_lines()
        else:
            self.finish_space()

    def claim(self) -> None:
        if self.host != NOBODY:
            self.wait(codes.NIGHTS, self.mover)
        else:
            self.pay_salary()
            self.settle_lines()

    def choose(self, hotel: i64, number: i64) -> None:
        """Apply the mover's choice of a hotel and one of its `options`."""
        decision = self.stage
        if decision == codes.TOWN_HALL:
            self.buy_entrance(hotel, number)
        elif decision == codes.PLAN:
            self.planned = hotel
            self.planned_buildings = number
            self.wait(codes.PERMIT, self.mover)
        elif decision == codes.FACILITIES:
            self.buy_facilities(hotel)
        elif decision == codes.SELL:
            self.open_auction(hotel)
        else:
            if decision == codes.BUY:
                self.pay(self.mover, self.owner[hotel], self.land_price(hotel), "land", hotel)
                self.transfer_deed(hotel, self.mover)
            elif decision == codes.FREE_ENTRANCE:
                self.add_entrance(hotel, number)
            else:
                self.build(hotel, 1)
            self.finish_space()

    # 1. Move

    def drive(self, pips: i64) -> None:
        board = self.board
        self.turns += 1
        self.rolled_six = pips == 6
        space, goal = self.cars[self.mover], self.destination(self.mover, pips)
        self.cars[self.mover] = goal
        queued: i64 = 0
        # On a very short track the car passes its goal before the pips are used up.
        while pips > 0 or space != goal:
            if space == board.bank_line_after:
                self.lines |= codes.BANK_LINE << queued
                queued += 2
            if space == board.town_hall_line_after:
                self.lines |= codes.TOWN_HALL_LINE << queued
                queued += 2
            if space == board.length:
                space = 0
            space += 1
            pips -= 1
        self.settle_lines()

    # 2. Lines

    def settle_lines(self) -> None:
        self.served = 0
        while self.lines:
            line = self.lines & 3
            self.lines >>= 2
            if line == codes.TOWN_HALL_LINE:
                if self.ask(codes.TOWN_HALL):
                    return
            elif self.salary_is_due():
                if self.board.explicit_claims:
                    self.wait(codes.CLAIM, self.mover)
                    return
                self.pay_salary()
        self.arrive()

    def salary_is_due(self) -> bool:
        """A game that began with three or four pays no salary once only two are left."""
        return self.board.salary > 0 and (self.seats == 2 or self.seats - len(self.out) > 2)

    def pay_salary(self) -> None:
        self.pay(NOBODY, self.mover, self.board.salary, "salary", NOBODY)

    def buy_entrance(self, hotel: i64, space: i64) -> None:
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].entrance, "entrance", hotel)
        self.add_entrance(hotel, space)
        self.served |= 1 << hotel
        if not self.ask(codes.TOWN_HALL):
            self.settle_lines()

    def add_entrance(self, hotel: i64, space: i64) -> None:
        self.entrances[hotel] |= 1 << space
        self.taken |= 1 << space

    # 3. Stay

    def arrive(self) -> None:
        hotel = self.host_at(self.cars[self.mover], self.mover)
        if hotel == NOBODY:
            self.offer_space()
            return
        self.host = hotel
        if self.board.explicit_claims:
            self.wait(codes.CLAIM, self.owner[hotel])
        else:
            self.wait(codes.NIGHTS, self.mover)

    def stay(self, nights: i64) -> None:
        self.owed = nights * self.night_price(self.host)
        if self.recorder is not None:
            self.recorder.stayed(self.mover, self.host, nights, self.owed)
        self.pay_for_stay()

    def pay_for_stay(self) -> None:
        """Pay all that cash allows, sell while something is owed, and write off the rest."""
        amount = min(self.owed, self.cash[self.mover])
        self.pay(self.mover, self.owner[self.host], amount, "rent", self.host)
        self.owed -= amount
        if self.owed and self.holdings[self.mover]:
            self.raise_money()
            return
        if self.owed and self.recorder is not None:
            self.recorder.written_off(self.mover, self.owed)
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
        decision = self.board.decisions[self.cars[self.mover]]
        if decision == NOBODY or not self.ask(decision):
            self.finish_space()

    def apply_permit(self, multiplier: i64) -> None:
        if multiplier == REFUSED:
            self.finish_space()
            return
        self.owed = multiplier * self.building_price(self.planned, self.planned_buildings)
        self.pay_for_plan()

    def pay_for_plan(self) -> None:
        """Sell until cash covers the whole bill. Selling the planned site cancels it."""
        if self.owner[self.planned] != self.mover:
            if self.recorder is not None:
                self.recorder.bill_cancelled(self.planned)
        elif self.cash[self.mover] < self.owed:
            self.raise_money()
            return
        else:
            self.pay(self.mover, NOBODY, self.owed, "building", self.planned)
            self.build(self.planned, self.planned_buildings)
        self.finish_space()

    def build(self, hotel: i64, phases: i64) -> None:
        self.built[hotel] += phases
        if self.built[hotel] <= self.board.deeds[hotel].buildings:
            self.just_built = hotel
        if self.recorder is not None:
            self.recorder.built(hotel, phases)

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
        if not self.ask(codes.FACILITIES):
            self.end_turn()

    def buy_facilities(self, hotel: i64) -> None:
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].facilities, "facilities", hotel)
        self.build(hotel, 1)
        self.offer_facilities()

    # 6. The next turn

    def end_turn(self) -> None:
        again = self.rolled_six
        self.rolled_six = False
        self.just_built = NOBODY
        if self.seats - len(self.out) == 1 or self.turns >= self.board.max_turns:
            self.wait(codes.OVER, self.mover)
            return
        if not again:
            self.mover = self.next_seat(self.playing, self.mover)
        self.wait(codes.MOVE, self.mover)

    def next_seat(self, seats: i64, after: i64) -> i64:
        """Return the next seat round the table that is in the mask `seats`, which must not be empty."""
        later = seats >> (after + 1) << (after + 1)
        return lowest_bit(later or seats)

    # Debts

    def pay(self, payer: i64, payee: i64, amount: i64, reason: str, hotel: i64) -> None:
        """The only place where money moves. `reason` is the value of an `events.Reason`."""
        if payer != NOBODY:
            self.cash[payer] -= amount
        if payee != NOBODY:
            self.cash[payee] += amount
        if self.recorder is not None and amount:
            self.recorder.paid(payer, payee, amount, reason, hotel)

    def transfer_deed(self, hotel: i64, owner: i64) -> None:
        """The only place where a deed moves."""
        if self.owner[hotel] != NOBODY:
            self.holdings[self.owner[hotel]] &= ~(1 << hotel)
        if owner != NOBODY:
            self.holdings[owner] |= 1 << hotel
        self.owner[hotel] = owner

    def raise_money(self) -> None:
        """The debtor picks a deed to auction, if it has more than one."""
        hotels = self.holdings[self.mover]
        if count_bits(hotels) == 1:
            self.open_auction(lowest_bit(hotels))
        else:
            self.wait(codes.SELL, self.mover)

    def open_auction(self, hotel: i64) -> None:
        self.lot = hotel
        self.bidders = self.playing & ~(1 << self.mover)
        if self.recorder is not None:
            self.recorder.auction_opened(self.mover, hotel)
        self.call_next_bidder(self.mover)

    def bid(self, amount: i64) -> None:
        self.leader = self.seat
        self.high_bid = amount
        self.call_next_bidder(self.seat)

    def call_next_bidder(self, after: i64) -> None:
        """A bidder who cannot afford to raise passes. The auction ends when only the leader is left."""
        while self.bidders:
            after = self.next_seat(self.bidders, after)
            if after == self.leader:
                break
            if self.cash[after] >= self.min_bid():
                self.wait(codes.BID, after)
                return
            self.bidders &= ~(1 << after)
        self.close_auction()

    def close_auction(self) -> None:
        if self.leader == NOBODY:
            self.knock_down(self.lot)
        else:
            self.pay(self.leader, self.mover, self.high_bid, "auction", self.lot)
        self.transfer_deed(self.lot, self.leader)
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
        if self.recorder is not None:
            self.recorder.knocked_down(hotel)

    def is_broke(self) -> bool:
        return self.cash[self.mover] == 0 and self.holdings[self.mover] == 0

    def go_bankrupt(self) -> None:
        self.out = (*self.out, self.mover)
        self.playing &= ~(1 << self.mover)
        self.cars[self.mover] = 0
        self.rolled_six = False
        if self.recorder is not None:
            self.recorder.bankrupt(self.mover)
        self.end_turn()
