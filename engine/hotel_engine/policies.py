"""How the seats decide in a playout.

House bots and stored analyses depend on these answers, so they never change: a better policy gets a new name.
"""

from typing import Final

from hotel_engine import codes
from hotel_engine.codes import PASS, choice
from hotel_engine.luck import CHOICES, Luck
from hotel_engine.machine import Machine
from hotel_engine.masks import lowest, size_of
from hotel_engine.words import i64

# The longest stay: what a careful player keeps cash for.
_NIGHTS_KEPT: Final = 6

# Random


def random_answer(game: Machine, luck: Luck) -> i64:
    return nth_answer(game, luck.below(count_answers(game), CHOICES))


def count_answers(game: Machine) -> i64:
    """How many legal actions the decision has."""
    decision = game.waiting
    if decision == codes.BID:
        return 1 + max(0, game.cash[game.seat] - game.high_bid) // game.board.bid_step
    if decision == codes.CLAIM:
        return 2
    count: i64 = 0 if decision == codes.SELL else 1
    hotels = game.candidates(decision)
    while hotels:
        count += size_of(game.options(decision, lowest(hotels)))
        hotels &= hotels - 1
    return count


def nth_answer(game: Machine, index: i64) -> i64:
    """The legal action with this index, without the list."""
    decision = game.waiting
    if decision != codes.SELL:
        if index == 0:
            return PASS
        if decision == codes.BID:
            return game.high_bid + index * game.board.bid_step
        if decision == codes.CLAIM:
            return codes.CLAIMED
        index -= 1
    hotels = game.candidates(decision)
    while True:
        hotel = lowest(hotels)
        options = game.options(decision, hotel)
        while options:
            if index == 0:
                return choice(hotel, lowest(options))
            options &= options - 1
            index -= 1
        hotels &= hotels - 1


# Sensible


def sensible_answer(game: Machine) -> i64:
    """The most appealing hotel's action, the first of equals, or a pass if none appeals."""
    decision = game.waiting
    if decision == codes.CLAIM:
        return codes.CLAIMED
    if decision == codes.BID:
        return _bid(game)
    best: i64 = PASS
    best_appeal: i64 = 0
    hotels = game.candidates(decision)
    while hotels:
        hotel = lowest(hotels)
        hotels &= hotels - 1
        options = game.options(decision, hotel)
        if options:
            appeal = _appeal(game, hotel)
            if appeal > best_appeal or (decision == codes.SELL and best == PASS):
                best, best_appeal = choice(hotel, _number(game, hotel, options)), appeal
    return best


def _appeal(game: Machine, hotel: i64) -> i64:
    """Positive if the hotel's action is better than a pass."""
    decision, deed, built = game.waiting, game.board.deeds[hotel], game.built[hotel]
    if decision == codes.TOWN_HALL or decision == codes.FREE_ENTRANCE:
        return 1 + game.night_price(hotel)
    if decision == codes.FREE_PHASE:
        return 1 + game.building_price(hotel, 1)
    if decision == codes.SELL:
        return -game.night_price(hotel) * size_of(game.entrances[hotel])
    if decision == codes.BUY:
        # Bare land can be taken away, so buy only what can be built on soon.
        outlay = game.land_price(hotel) + deed.cost_of[1] + _to_open(game)
    else:
        outlay = game.building_price(hotel, 1)
    if outlay > _spare_cash(game):
        return 0
    return (
        deed.night[built + 1] - deed.night[built] if decision == codes.FACILITIES else _promise(game, hotel)
    )


def _number(game: Machine, hotel: i64, options: i64) -> i64:
    """As many buildings as spare cash covers; an entrance where a rival could put one; or the only number."""
    if game.waiting != codes.PLAN:
        return lowest(options & game.board.shared or options)
    spare = _spare_cash(game)
    count: i64 = 1
    while options >> (count + 1) & 1 and game.building_price(hotel, count + 1) <= spare:
        count += 1
    return count


def _promise(game: Machine, hotel: i64) -> i64:
    """The finished hotel's price for a night, times the entrances that it has or could have."""
    deed = game.board.deeds[hotel]
    return deed.night[deed.buildings + 1] * size_of(game.entrances[hotel] | deed.frontage & ~game.taken)


def _to_open(game: Machine) -> i64:
    """The cost of the main buildings on the mover's bare sites."""
    cost: i64 = 0
    hotels = game.holdings[game.mover]
    while hotels:
        hotel = lowest(hotels)
        hotels &= hotels - 1
        if game.built[hotel] == 0:
            cost += game.board.deeds[hotel].cost_of[1]
    return cost


def _spare_cash(game: Machine) -> i64:
    """The deciding seat's cash, less the longest stay at the dearest hotel where it could be made to stay."""
    dearest: i64 = 0
    for hotel in range(len(game.owner)):
        if game.entrances[hotel] and game.owner[hotel] != game.seat:
            dearest = max(dearest, game.night_price(hotel))
    return game.cash[game.seat] - _NIGHTS_KEPT * dearest


def _bid(game: Machine) -> i64:
    """Up to the printed worth. Against a rival it goes a quarter of the way there, to keep auctions short."""
    least, step = game.least_bid(), game.board.bid_step
    limit = min(game.site_worth(game.lot), game.cash[game.seat])
    if least > limit:
        return PASS
    return least if game.leader == codes.NOBODY else least + (limit - least) // (4 * step) * step
