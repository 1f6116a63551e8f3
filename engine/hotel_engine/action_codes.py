"""Converts between `Action` and `Roll` objects and the integer codes that `Machine` works with."""

from typing import Any, Final

from hotel_engine import codes
from hotel_engine.actions import Action, Bid, Claim, Entrance, HotelAction, Pass, Plan, Roll
from hotel_engine.bitmasks import lowest_bit
from hotel_engine.codes import ILLEGAL, PASS, pack_choice, unpack_hotel, unpack_number
from hotel_engine.machine import Machine
from hotel_engine.native_types import i64
from hotel_engine.ruleset import Permit

_PASS: Final = Pass()
_CLAIM: Final = Claim()


def legal_actions(game: Machine) -> list[Action]:
    stage = game.stage
    if stage <= codes.PERMIT or stage == codes.OVER:
        return []
    if stage == codes.BID:
        return game.board.list_bid_actions(game.high_bid, game.cash[game.seat])
    if stage == codes.CLAIM:
        return [_PASS, _CLAIM]
    actions: list[Action] = [] if stage == codes.SELL else [_PASS]
    hotels = game.candidates(stage)
    while hotels:
        hotel = lowest_bit(hotels)
        hotels &= hotels - 1
        numbered = game.board.deeds[hotel].actions[stage]
        options = game.options(stage, hotel)
        while options:
            actions.append(numbered[lowest_bit(options)])
            options &= options - 1
    return actions


def decode_action(game: Machine, code: i64) -> Action:
    """Return the action for a code that is legal at the current decision."""
    if code == PASS:
        return _PASS
    if game.stage == codes.BID:
        return Bid(code)
    if game.stage == codes.CLAIM:
        return _CLAIM
    return game.board.deeds[unpack_hotel(code)].actions[game.stage][unpack_number(code)]


def encode_step(game: Machine, step: Any) -> i64:
    """Return the step's code, or `ILLEGAL`. A bot can pass any object, so every field's type is checked."""
    stage, kind = game.stage, type(step)
    if stage <= codes.PERMIT:
        return _encode_roll(game, step.die, step.face) if kind is Roll else ILLEGAL
    if kind is Pass:
        return ILLEGAL if stage == codes.SELL or stage == codes.OVER else PASS
    if stage == codes.BID:
        return _encode_bid(game, step.amount) if kind is Bid else ILLEGAL
    if stage == codes.CLAIM:
        return codes.CLAIMED if kind is Claim else ILLEGAL
    if stage == codes.OVER or not isinstance(step, HotelAction):
        return ILLEGAL
    return _encode_hotel_action(game, step)


def _encode_roll(game: Machine, die: object, face: object) -> i64:
    faces = game.board.faces[game.stage]
    if die != faces[0].die:
        return ILLEGAL
    if game.stage != codes.PERMIT:
        return face if type(face) is int and 1 <= face <= 6 else ILLEGAL
    permits = game.board.ruleset.planning_die
    return permits.index(face) + 1 if isinstance(face, Permit) and face in permits else ILLEGAL


def _encode_bid(game: Machine, amount: object) -> i64:
    if type(amount) is not int or not int(game.high_bid) < amount <= int(game.cash[game.seat]):
        return ILLEGAL
    return amount if amount % game.board.bid_step == 0 else ILLEGAL


def _encode_hotel_action(game: Machine, action: Any) -> i64:
    kind, name = type(action), action.hotel
    number: object = action.buildings if kind is Plan else action.space if kind is Entrance else 0
    if not isinstance(name, str) or name not in game.board.index or type(number) is not int:
        return ILLEGAL
    stage = game.stage
    hotel: i64 = game.board.index[name]
    if type(game.board.deeds[hotel].actions[stage].get(number)) is not kind:
        return ILLEGAL
    if game.candidates(stage) >> hotel & 1 and game.options(stage, hotel) >> number & 1:
        return pack_choice(hotel, number)
    return ILLEGAL


def get_price(game: Machine, code: i64) -> i64:
    stage = game.stage
    if code == PASS or stage == codes.BID:
        return code
    if stage == codes.BUY:
        return game.land_price(unpack_hotel(code))
    if stage == codes.PLAN:
        return game.building_price(unpack_hotel(code), unpack_number(code))
    if stage == codes.FACILITIES:
        return game.board.deeds[unpack_hotel(code)].facilities
    return game.board.deeds[unpack_hotel(code)].entrance if stage == codes.TOWN_HALL else 0
