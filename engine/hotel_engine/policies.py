"""How the seats decide in a playout.

House bots and stored analyses depend on these choices, so never change them. Add a new policy instead.
"""

from typing import Final

from hotel_engine import codes
from hotel_engine.bitmasks import count_bits, lowest_bit
from hotel_engine.codes import PASS, pack_choice
from hotel_engine.machine import Machine
from hotel_engine.native_types import i64
from hotel_engine.rng import DECISION_STREAM, PlayoutRng

# The sensible policy keeps enough cash for the longest possible stay.
_RESERVE_NIGHTS: Final = 6

# Random


def choose_random(game: Machine, rng: PlayoutRng) -> i64:
    return get_legal_code(game, rng.randrange(count_legal_codes(game), DECISION_STREAM))


def count_legal_codes(game: Machine) -> i64:
    """Count the legal actions of the current decision."""
    decision = game.stage
    if decision == codes.BID:
        return 1 + max(0, game.cash[game.seat] - game.high_bid) // game.board.bid_step
    if decision == codes.CLAIM:
        return 2
    count: i64 = 0 if decision == codes.SELL else 1
    hotels = game.candidates(decision)
    while hotels:
        count += count_bits(game.options(decision, lowest_bit(hotels)))
        hotels &= hotels - 1
    return count


def get_legal_code(game: Machine, index: i64) -> i64:
    """Return the code of `legal_actions()[index]` without building the list."""
    decision = game.stage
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
        hotel = lowest_bit(hotels)
        options = game.options(decision, hotel)
        while options:
            if index == 0:
                return pack_choice(hotel, lowest_bit(options))
            options &= options - 1
            index -= 1
        hotels &= hotels - 1


# Sensible


def choose_sensible(game: Machine) -> i64:
    """Choose the first hotel with the highest priority, or pass if no priority is positive."""
    decision = game.stage
    if decision == codes.CLAIM:
        return codes.CLAIMED
    if decision == codes.BID:
        return _choose_bid(game)
    best: i64 = PASS
    best_priority: i64 = 0
    hotels = game.candidates(decision)
    while hotels:
        hotel = lowest_bit(hotels)
        hotels &= hotels - 1
        options = game.options(decision, hotel)
        if options:
            priority = _priority(game, hotel)
            if priority > best_priority or (decision == codes.SELL and best == PASS):
                best, best_priority = pack_choice(hotel, _choose_number(game, hotel, options)), priority
    return best


def _priority(game: Machine, hotel: i64) -> i64:
    """Positive if the hotel's action is better than a pass."""
    decision, deed, built = game.stage, game.board.deeds[hotel], game.built[hotel]
    if decision == codes.TOWN_HALL or decision == codes.FREE_ENTRANCE:
        return 1 + game.night_price(hotel)
    if decision == codes.FREE_PHASE:
        return 1 + game.building_price(hotel, 1)
    if decision == codes.SELL:
        return -game.night_price(hotel) * count_bits(game.entrances[hotel])
    if decision == codes.BUY:
        # Bare land can be taken away, so buy only what can be built on soon.
        outlay = game.land_price(hotel) + deed.total_cost[1] + _cost_to_open_sites(game)
    else:
        outlay = game.building_price(hotel, 1)
    if outlay > _spare_cash(game):
        return 0
    return (
        deed.night[built + 1] - deed.night[built] if decision == codes.FACILITIES else _potential(game, hotel)
    )


def _choose_number(game: Machine, hotel: i64, options: i64) -> i64:
    """For a plan, choose as many buildings as spare cash covers. For an entrance, prefer a shared space."""
    if game.stage != codes.PLAN:
        return lowest_bit(options & game.board.shared or options)
    spare = _spare_cash(game)
    count: i64 = 1
    while options >> (count + 1) & 1 and game.building_price(hotel, count + 1) <= spare:
        count += 1
    return count


def _potential(game: Machine, hotel: i64) -> i64:
    """The finished hotel's price for a night, times the entrances that it has or could have."""
    deed = game.board.deeds[hotel]
    return deed.night[deed.buildings + 1] * count_bits(game.entrances[hotel] | deed.frontage & ~game.taken)


def _cost_to_open_sites(game: Machine) -> i64:
    """The cost of the main buildings on the mover's bare sites."""
    cost: i64 = 0
    hotels = game.holdings[game.mover]
    while hotels:
        hotel = lowest_bit(hotels)
        hotels &= hotels - 1
        if game.built[hotel] == 0:
            cost += game.board.deeds[hotel].total_cost[1]
    return cost


def _spare_cash(game: Machine) -> i64:
    """The deciding seat's cash, minus the longest stay at the most expensive rival hotel with an entrance."""
    highest_price: i64 = 0
    for hotel in range(len(game.owner)):
        if game.entrances[hotel] and game.owner[hotel] != game.seat:
            highest_price = max(highest_price, game.night_price(hotel))
    return game.cash[game.seat] - _RESERVE_NIGHTS * highest_price


def _choose_bid(game: Machine) -> i64:
    """Bid up to the printed worth. Each raise goes a quarter of the way there, to keep auctions short."""
    minimum, step = game.min_bid(), game.board.bid_step
    limit = min(game.site_worth(game.lot), game.cash[game.seat])
    if minimum > limit:
        return PASS
    return minimum if game.leader == codes.NOBODY else minimum + (limit - minimum) // (4 * step) * step
