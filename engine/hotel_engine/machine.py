"""The rules of Hotel, as a machine that runs from one decision or roll to the next.

The methods follow the order of a turn. Each stage either stops to wait, or calls the next.
"""

from typing import Final, final

from hotel_engine.board import REFUSED
from hotel_engine.codes import (
    BANK_LINE,
    BID,
    BUY,
    CLAIM,
    FACILITIES,
    FREE_ENTRANCE,
    MOVE,
    NIGHTS,
    NOBODY,
    OVER,
    PASS,
    PERMIT,
    PLAN,
    SELL,
    TOWN_HALL,
    TOWN_HALL_LINE,
    hotel_in,
    number_in,
)
from hotel_engine.masks import lowest, size_of
from hotel_engine.position import Position
from hotel_engine.records import Reason
from hotel_engine.words import i64

# Looking up an enum's member takes longer than making the payment.
_FOR_SALARY: Final = Reason.SALARY
_FOR_RENT: Final = Reason.RENT
_FOR_LAND: Final = Reason.LAND
_FOR_BUILDING: Final = Reason.BUILDING
_FOR_ENTRANCE: Final = Reason.ENTRANCE
_FOR_FACILITIES: Final = Reason.FACILITIES
_FOR_AUCTION: Final = Reason.AUCTION


@final
class Machine(Position):
    def copy(self) -> "Machine":
        return Machine(self.board, self.seats, self)

    def ask(self, decision: i64) -> bool:
        """Wait for the mover, unless passing is all that it could do."""
        hotels = self.candidates(decision)
        while hotels:
            if self.options(decision, lowest(hotels)):
                self.wait(decision, self.mover)
                return True
            hotels &= hotels - 1
        return False

    def wait(self, waiting: i64, seat: i64) -> None:
        self.waiting = waiting
        self.seat = seat

    # Answers

    def take(self, answer: i64) -> None:
        """Run from a legal answer to the next decision or roll."""
        waiting = self.waiting
        if waiting == MOVE:
            self.drive(answer)
        elif waiting == NIGHTS:
            self.stay(answer)
        elif waiting == PERMIT:
            self.rule_on_plan(self.board.permits[answer - 1])
        elif answer == PASS:
            self.decline()
        elif waiting == BID:
            self.bid(answer)
        elif waiting == CLAIM:
            self.claim()
        else:
            self.choose(hotel_in(answer), number_in(answer))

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
                self.pay(self.mover, self.owner[hotel], self.land_price(hotel), _FOR_LAND, hotel)
                self.hand_over(hotel, self.mover)
            elif decision == FREE_ENTRANCE:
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
                self.lines |= BANK_LINE << queued
                queued += 2
            if space == board.town_hall_line_after:
                self.lines |= TOWN_HALL_LINE << queued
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
        self.pay(NOBODY, self.mover, self.board.salary, _FOR_SALARY, NOBODY)

    def buy_entrance(self, hotel: i64, space: i64) -> None:
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].entrance, _FOR_ENTRANCE, hotel)
        self.add_entrance(hotel, space)
        self.served |= 1 << hotel
        if not self.ask(TOWN_HALL):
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
            self.wait(CLAIM, self.owner[hotel])
        else:
            self.wait(NIGHTS, self.mover)

    def stay(self, nights: i64) -> None:
        self.owed = nights * self.night_price(self.host)
        if self.journal is not None:
            self.journal.stayed(self.mover, self.host, nights, self.owed)
        self.pay_for_stay()

    def pay_for_stay(self) -> None:
        """Pay all that cash allows, sell while something is owed, and write off the rest."""
        amount = min(self.owed, self.cash[self.mover])
        self.pay(self.mover, self.owner[self.host], amount, _FOR_RENT, self.host)
        self.owed -= amount
        if self.owed and self.holdings[self.mover]:
            self.raise_money()
            return
        if self.owed and self.journal is not None:
            self.journal.written_off(self.mover, self.owed)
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

    def rule_on_plan(self, times: i64) -> None:
        if times == REFUSED:
            self.finish_space()
            return
        self.owed = times * self.building_price(self.planned, self.planned_buildings)
        self.pay_for_plan()

    def pay_for_plan(self) -> None:
        """Sell until cash covers the whole bill. Selling the planned site cancels it."""
        if self.owner[self.planned] != self.mover:
            if self.journal is not None:
                self.journal.bill_cancelled(self.planned)
        elif self.cash[self.mover] < self.owed:
            self.raise_money()
            return
        else:
            self.pay(self.mover, NOBODY, self.owed, _FOR_BUILDING, self.planned)
            self.build(self.planned, self.planned_buildings)
        self.finish_space()

    def build(self, hotel: i64, phases: i64) -> None:
        self.built[hotel] += phases
        if self.built[hotel] <= self.board.deeds[hotel].buildings:
            self.just_built = hotel
        if self.journal is not None:
            self.journal.built(hotel, phases)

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
        self.pay(self.mover, NOBODY, self.board.deeds[hotel].facilities, _FOR_FACILITIES, hotel)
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
        later = seats >> (after + 1) << (after + 1)
        return lowest(later or seats)

    # Debts

    def pay(self, payer: i64, payee: i64, amount: i64, reason: Reason, hotel: i64) -> None:
        """The only place where money moves."""
        if payer != NOBODY:
            self.cash[payer] -= amount
        if payee != NOBODY:
            self.cash[payee] += amount
        if self.journal is not None and amount:
            self.journal.paid(payer, payee, amount, reason, hotel)

    def hand_over(self, hotel: i64, owner: i64) -> None:
        """The only place where a deed moves."""
        if self.owner[hotel] != NOBODY:
            self.holdings[self.owner[hotel]] &= ~(1 << hotel)
        if owner != NOBODY:
            self.holdings[owner] |= 1 << hotel
        self.owner[hotel] = owner

    def raise_money(self) -> None:
        """The debtor picks a deed to auction, if it has more than one."""
        hotels = self.holdings[self.mover]
        if size_of(hotels) == 1:
            self.open_auction(lowest(hotels))
        else:
            self.wait(SELL, self.mover)

    def open_auction(self, hotel: i64) -> None:
        self.lot = hotel
        self.bidders = self.playing & ~(1 << self.mover)
        if self.journal is not None:
            self.journal.auction_opened(self.mover, hotel)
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
            self.pay(self.leader, self.mover, self.high_bid, _FOR_AUCTION, self.lot)
        self.hand_over(self.lot, self.leader)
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
            self.journal.knocked_down(hotel)

    def is_broke(self) -> bool:
        return self.cash[self.mover] == 0 and self.holdings[self.mover] == 0

    def go_bankrupt(self) -> None:
        self.out = (*self.out, self.mover)
        self.playing &= ~(1 << self.mover)
        self.cars[self.mover] = 0
        self.rolled_six = False
        if self.journal is not None:
            self.journal.bankrupt(self.mover)
        self.end_turn()
