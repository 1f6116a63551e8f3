"""What the network is told about a position: the same list of numbers for each seat.

Shipped models depend on every line here, so never change a feature. The batch is the last axis of every
array, because NumPy is quick only along a long axis.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from hotel_engine import Ruleset, State, codes
from hotel_engine.board import get_board
from hotel_engine.rows import GAME_COLUMNS, HOTEL_COLUMNS, SEAT_COLUMNS, to_rows

Floats = NDArray[np.floating[Any]]
Array = NDArray[Any]

_MOVES_AHEAD: Final = 7
_NIGHTS: Final = np.arange(1, 7, dtype=np.float32)
_STAGES: Final = np.arange(codes.BID + 1)[:, None]
_SPACE_KINDS: Final = (codes.BUY, codes.PLAN, codes.FREE_ENTRANCE, codes.FREE_PHASE)


class Positions:
    """A batch of positions of one game. Axes are hotels or faces, then seats, then the batch."""

    def __init__(self, rows: Array, ruleset: Ruleset, seats: int) -> None:
        self.ruleset, self.seats, self.size = ruleset, seats, len(rows)
        columns = np.ascontiguousarray(rows.T)
        first_seat, first_hotel = len(GAME_COLUMNS), len(GAME_COLUMNS) + seats * SEAT_COLUMNS
        self.game = dict(zip(GAME_COLUMNS, columns, strict=False))
        self.expert = columns[-1]
        by_seat = columns[first_seat:first_hotel].reshape(seats, SEAT_COLUMNS, -1).swapaxes(0, 1)
        self.cash, self.cars, self.places, self.destinations = *by_seat[:3], by_seat[3:]
        by_hotel = columns[first_hotel:-1].reshape(len(ruleset.hotels), HOTEL_COLUMNS, -1).swapaxes(0, 1)
        self.owner, self.built, self.entrances = by_hotel
        self.seat_numbers = np.arange(seats)[:, None]
        self.playing = (self.game["playing"] >> self.seat_numbers & 1).astype(np.float32)


def pack(states: Sequence[State], ruleset: Ruleset, seats: int, expert: int | Array = codes.NOBODY) -> Array:
    """Return a row of integers for each state. The last is the seat that is known to play by the model."""
    width = len(GAME_COLUMNS) + seats * SEAT_COLUMNS + len(ruleset.hotels) * HOTEL_COLUMNS
    rows = np.asarray(to_rows(states, ruleset, seats), dtype=np.int64).reshape(-1, width)
    return np.column_stack([rows, np.broadcast_to(expert, len(rows))])


class _Tables:
    """A ruleset's figures as arrays. Money is in thousands."""

    def __init__(self, ruleset: Ruleset) -> None:
        board = get_board(ruleset)
        deeds, length = list(board.deeds), board.length
        self.phases = max(len(deed.night) for deed in deeds)

        def by_phase(rows: list[list[int]]) -> Floats:
            return _thousands([row + row[-1:] * (self.phases - len(row)) for row in rows])

        self.night = by_phase([list(deed.night) for deed in deeds])
        self.cost = by_phase([list(deed.total_cost) for deed in deeds])
        self.land = _thousands([[deed.land] for deed in deeds])
        self.buildings = np.array([[deed.buildings] for deed in deeds])
        self.frontage = np.array([[deed.frontage] for deed in deeds])
        self.hotels = np.arange(len(deeds))[:, None]
        self.spaces = np.arange(length + 1)[:, None]
        # The hotels on each side of each space. An empty side names hotel 0, which has no entrance there.
        sides = [(None, None)] + [(space.left, space.right) for space in ruleset.spaces]
        self.sides = np.array([[board.index.get(side or "", 0) for side in pair] for pair in sides]).T
        distances = np.arange(1, length + 1)[:, None]
        self.ahead = (self.spaces.T + distances - 1) % length + 1
        self.past_bank = _is_past(self.ahead, ruleset.bank_line_after)
        self.landings = _get_landing_odds(length)
        kinds = np.array(list(board.decisions))[self.ahead]
        events = [kinds == kind for kind in _SPACE_KINDS]
        events += [self.past_bank, _is_past(self.ahead, ruleset.town_hall_line_after)]
        prospects = [self.landings[:3] @ event for event in events]
        self.by_space = np.concatenate([*prospects, np.eye(length + 1)], dtype=np.float32)
        self.compulsory = _thousands([[deed.compulsory] for deed in deeds])
        # By the car's space: the chance of each event on the next move, and whether the space offers it.
        self.next_events = np.array([each[0] for each in prospects], dtype=np.float32)
        self.offers = np.array([np.array(list(board.decisions)) == kind for kind in _SPACE_KINDS])
        self.sells = (np.array(list(board.beside)) >> self.hotels & 1).astype(np.float32) * self.offers[0]
        soon = self.landings[0] + self.landings[1] / 2
        self.sells_soon = np.einsum("d,hds->hs", soon, self.sells[:, self.ahead])


_get_tables = lru_cache(maxsize=8)(_Tables)


def _thousands(money: object) -> Floats:
    return np.asarray(money, dtype=np.float32) / np.float32(1000)


def _is_past(ahead: Array, line_after: int) -> Floats:
    return (np.cumsum(ahead == line_after + 1, axis=0) > 0).astype(np.float32)


def _get_landing_odds(length: int) -> Floats:
    """For each coming move, the chance of each distance within the lap. The last row is the mean."""
    odds, rows = np.ones(1), []
    for _ in range(_MOVES_AHEAD):
        odds = np.convolve(odds, [0] + [1 / 6] * 6)
        rows.append(np.pad(odds, (0, length))[1 : length + 1])
    return np.array([*rows, np.full(length, 2 / length)], dtype=np.float32)


def _pick(table: Array, rows: Array) -> Array:
    """Return `table[rows[..., n], n]` for each position n."""
    picked: Array = table.ravel().take(rows * table.shape[-1] + np.arange(table.shape[-1]))
    return picked


def _ruin(cash: Floats, night: Floats) -> Floats:
    """The chance that a stay at this price costs more than the cash."""
    nights = np.floor((cash + np.float32(0.001)) / (night + np.float32(1e-7)))
    ruin: Floats = 1 - np.minimum(nights, np.float32(6)) / 6
    return ruin


def _squash(money: Floats) -> Floats:
    """Small sums count in full, and large ones hardly differ."""
    squashed: Floats = money / (1 + np.abs(money) / 8) / 3
    return squashed


def encode(positions: Positions) -> Floats:
    """Return the features, with the axes feature, seat and position."""
    return _Encoder(positions).encode()


class _Encoder:
    def __init__(self, positions: Positions) -> None:
        self.p = p = positions
        self.tables = t = _get_tables(p.ruleset)
        self.stage = p.game["stage"]
        self.is_mover = self._is_seat(p.game["mover"])
        self.own = self._is_seat(p.owner)
        self.alive = p.playing.sum(axis=0)
        self.salary = _thousands(p.ruleset.salary) * ((self.alive > 2) | (p.seats == 2))
        self.phase = t.hotels * t.phases + p.built
        self.night, self.spent = t.night.take(self.phase), t.cost.take(self.phase)
        self.doors = np.bitwise_count(p.entrances).astype(np.float32)
        self.room = np.bitwise_count(t.frontage & ~np.bitwise_or.reduce(p.entrances)).astype(np.float32)
        self.income = self.night * self.doors
        self.is_bare = (p.built == 0).astype(np.float32)
        self.potential = t.night[:, -1:] * (self.doors + self.room) / 6
        # The night's price and its payee on each space.
        left, right = (p.entrances[side] >> t.spaces & 1 == 1 for side in t.sides)
        self.price_at = np.maximum(self.night[t.sides[0]] * left, self.night[t.sides[1]] * right)
        owner = p.owner.astype(np.int8)
        self.payee_at = np.where(left, owner[t.sides[0]], owner[t.sides[1]])
        self.cash = _thousands(p.cash)

    def encode(self) -> Floats:
        p = self.p
        # Debts come first, because the others need the cash that is left after them.
        blocks = [*self._settle_debts(), *self._seats(), *self._hotels(), *self._prospects()]
        blocks += [*self._road(), *self._auction()]
        blocks = [block if block.ndim == 3 else block[None] for block in blocks]
        features = np.empty((sum(map(len, blocks)), p.seats, p.size), dtype=np.float32)
        row = 0
        for block in blocks:
            features[row : row + len(block)] = block
            row += len(block)
        return features

    def _is_seat(self, seat: Array) -> Floats:
        is_seat: Floats = (seat[..., None, :] == self.p.seat_numbers).astype(np.float32)
        return is_seat

    def _sum_own(self, by_hotel: Floats) -> Floats:
        total: Floats = np.einsum("hsn,hn->sn", self.own, by_hotel)
        return total

    def _settle_debts(self) -> list[Array]:
        """Take the coming stay, bill or shortfall out of `cash`."""
        p, game = self.p, self.p.game
        space, cash = _pick(p.cars, game["mover"]), _pick(self.cash, game["mover"])
        payee = _pick(self.payee_at, space)
        is_due = ((self.stage == codes.NIGHTS) | (self.stage == codes.TOWN_HALL)) & (payee != game["mover"])
        night = _pick(self.price_at, space) * is_due
        rent = np.minimum(_NIGHTS[:, None] * night, cash).mean(axis=0)
        ruin = _ruin(cash, night)
        planned = np.maximum(game["planned"], 0)
        phase = _pick(self.phase, planned) + game["planned_buildings"]
        bill = (self.tables.cost.take(phase) - _pick(self.spent, planned)) * (self.stage == codes.PERMIT)
        rise = self.tables.night.take(phase) - _pick(self.night, planned)
        owed = _thousands(game["owed"])
        short = np.maximum(owed - cash, 0)
        is_payee = self._is_seat(payee) * ((night > 0) | (game["host"] >= 0))
        spent = rent + bill * np.float32(5 / 6) + owed
        before, self.cash = self.cash, np.maximum(self.cash - self.is_mover * spent + is_payee * rent, 0)
        debts = [night, ruin * 2, np.sqrt(ruin), _squash(rent), _squash(bill), bill > cash, 2 * bill > cash]
        debts += [
            rise * 2,
            rise * _pick(self.doors, planned),
            short > 0,
            np.sqrt(short),
            game["planned"] >= 0,
        ]
        credits = [ruin * 2, _squash(short)]
        return [
            np.array(debts, dtype=np.float32)[:, None] * self.is_mover,
            np.array(credits)[:, None] * is_payee,
            _squash(before),
        ]

    def _seats(self) -> list[Array]:
        p, t, game, cash = self.p, self.tables, self.p.game, self.cash
        # How many seats move before this one. A mover that has not rolled a six goes last.
        is_done = (self.stage != codes.MOVE) & (game["rolled_six"] == 0)
        behind = (p.seat_numbers - game["mover"] - is_done) % p.seats
        wait = ((behind[:, None] < behind) * p.playing[:, None]).sum(axis=0)
        income, worth = self._sum_own(self.income), self._sum_own(t.land + self.spent)
        late = np.maximum(game["turns"] / p.ruleset.max_turns - 0.5, 0) * 2
        table = [np.ones(p.size), self.alive == 2, self.alive == 3, self.salary > 0, late]
        table += [1 / (1 + game["turns"] / (5 * p.seats)), _squash(self.income.sum(axis=0))]
        return [
            np.array(table, dtype=np.float32)[:, None],
            (self.stage == _STAGES)[:, None] * self.is_mover,
            self._is_seat(p.expert),
            wait == np.arange(3)[:, None, None],
            np.minimum(cash, np.array([1, 3, 6], dtype=np.float32)[:, None, None]) / np.float32(3),
            _squash(cash),
            np.log1p(cash / 8),
            _squash(income),
            np.sqrt(income) / 2,
            income / (self.income.sum(axis=0) + np.float32(0.5)),
            _squash(worth / 3),
            (cash + worth) / ((cash + worth).sum(axis=0) + 1) * 2,
            self.own.sum(axis=0) / 3,
            np.take(t.by_space, p.cars, axis=1),
        ]

    def _hotels(self) -> list[Array]:
        p, t = self.p, self.tables
        each = np.array([self.is_bare, self.night * 2, self.doors / 3, self.income / 2], dtype=np.float32)
        sums = [self.night * self.room / 3, self.potential, self.potential * self.is_bare]
        sums += [(t.cost[:, -1:] - self.spent) / 10]
        offered = (p.game["offered"] >> t.hotels & 1).astype(np.float32)
        return [
            (each[:, :, None] * self.own).reshape(-1, p.seats, p.size),
            np.array([self._sum_own(each) for each in sums]),
            (p.owner == codes.NOBODY)[:, None],
            (self.room / 4)[:, None],
            offered[:, None] * self.is_mover,
            (self.night * offered).sum(axis=0) * (self.stage == codes.TOWN_HALL) * self.is_mover * 2,
        ]

    def _prospects(self) -> list[Array]:
        """What each kind of space is worth to a seat: at all, on its next move, and in this turn."""
        p, t = self.p, self.tables
        # The rise in a night's price if the owner put up all the buildings that its cash covers.
        budget = self.spent + _pick(self.cash, np.maximum(p.owner, 0))
        reach = np.minimum((t.cost.T[1:, :, None] <= budget).sum(axis=0), t.buildings)
        rise = np.maximum(t.night.take(t.hotels * t.phases + reach) - self.night, 0)
        next_phase = self.phase + (p.built <= t.buildings)
        next_rise = (t.night.take(next_phase) - self.night) * (self.doors + 1)
        next_cost = t.cost.take(next_phase) - self.spent
        can_open = self.night * (self.room > 0) * 2
        gains = [
            rise * (self.doors + 1),
            rise * (self.doors + self.room) / 2,
            can_open,
            next_cost / 3,
            next_rise,
        ]
        best = np.array([(gain[:, None] * self.own).max(axis=0) for gain in gains])
        kinds = [1, 1, 2, 3, 3]  # The index in _SPACE_KINDS of the space that gives each gain.
        next_events = np.take(t.next_events, p.cars, axis=1)
        is_before_space = (self.stage == codes.TOWN_HALL) | (p.game["host"] >= 0)
        is_before_space |= (self.stage >= codes.BUY) & (self.stage <= codes.FREE_PHASE)
        has_space = self.is_mover * is_before_space
        offers: Floats = t.offers.take(p.cars, axis=1) * has_space
        price = np.where(p.owner == codes.NOBODY, t.land, t.compulsory) + 1000 * (1 - self.is_bare)
        spare = self.cash - price[:, None]
        for_sale = (spare >= 0) * (1 - self.own) * p.playing
        # Land is worth more to one who can also pay for the main building.
        value = for_sale * self.potential[:, None] * (0.5 + np.minimum(spare / t.cost[:, 1, None, None], 1))
        now, soon = (
            value * t.sells.take(p.cars, axis=1) * has_space,
            value * t.sells_soon.take(p.cars, axis=1),
        )
        entrances = self._sum_own(can_open)
        is_finished = p.built == t.buildings
        return [
            best,
            best * next_events[kinds] * 3,
            best * offers[kinds],
            offers,
            np.array([entrances, entrances * next_events[-1]]),
            np.array(
                [self._sum_own(next_rise * is_finished * each) for each in (1, t.cost[:, -1:] <= budget)]
            ),
            np.array([now.max(axis=0), soon.sum(axis=0) * 2, value.max(axis=0)]),
            np.array([self._sum_own(now.sum(axis=1)), self._sum_own(soon.sum(axis=1)) * 2]),
        ]

    def _road(self) -> list[Array]:
        """The rent and the risk of ruin on the coming moves."""
        p, t = self.p, self.tables
        rent_at = self.price_at[:, None] * (self.payee_at[:, None] != p.seat_numbers.astype(np.int8))
        rent_at = rent_at.reshape(len(rent_at), -1)
        cars, shape = p.cars.ravel(), (-1, p.seats, p.size)
        rent = _pick(rent_at, t.ahead.take(cars, axis=1))
        salary = t.past_bank.take(cars, axis=1).reshape(shape) * self.salary
        cash = (self.cash + salary).reshape(len(rent), -1)
        # The next move is known exactly, with the cars that are in the way.
        stops = p.destinations.reshape(6, -1)
        next_rent = _pick(rent_at, stops)
        distances = stops - cars - 1 + len(rent) * (stops <= cars)
        next_ruin = _ruin(_pick(cash, distances), next_rent).reshape(shape) * p.playing
        next_rent = next_rent.reshape(shape) * p.playing
        payees = self._is_seat(_pick(self.payee_at, p.destinations))
        ruin: Floats = (t.landings @ _ruin(cash, rent)).reshape(shape)
        return [
            (t.landings @ rent).reshape(shape) * 3,
            ruin * 4,
            np.sqrt(ruin[[0, 1, 2, -1]]),
            (t.landings[[0, 1, 2, -1]] @ _ruin(cash / 2, rent)).reshape(shape) * 3,
            next_rent.mean(axis=0) * 3,
            next_ruin.mean(axis=0) * 4,
            next_rent.max(axis=0),
            rent_at.max(axis=0).reshape(shape),
            np.einsum("fgn,fgsn->sn", next_rent, payees) / 2,
            np.einsum("fgn,fgsn->sn", next_ruin, payees) / 2,
        ]

    def _auction(self) -> list[Array]:
        p, game = self.p, self.p.game
        lot, is_on = np.maximum(game["lot"], 0), game["lot"] >= 0
        value = np.array([_pick(self.income, lot) / 2, _squash(_pick(self.spent + self.tables.land, lot))])
        bid = _thousands(game["high_bid"])
        leads, bids = (
            self._is_seat(game["leader"]),
            (game["bidders"] >> p.seat_numbers & 1).astype(np.float32),
        )
        richest = (self.cash * p.playing * (1 - self.is_mover)).max(axis=0)
        sells = self.is_mover * ((self.stage == codes.SELL) | is_on)
        return [
            value[:, None] * (is_on * self.is_mover),
            value[:, None] * leads,
            value[:, None] * bids,
            _squash(bid) * leads,
            _squash(bid) * self.is_mover,
            _squash(self.cash - bid) * bids,
            _squash(richest) * sells,
            self._is_seat(game["seat"]) * is_on,
        ]
