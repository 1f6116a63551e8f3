"""Between typed actions and rolls, and the numbers that the machine takes."""

from typing import Any, Final

from hotel_engine import codes
from hotel_engine.actions import Action, Bid, Claim, Entrance, HotelAction, Pass, Plan, Roll
from hotel_engine.codes import ILLEGAL, PASS, choice, hotel_in, number_in
from hotel_engine.machine import Machine
from hotel_engine.masks import lowest
from hotel_engine.ruleset import Permit
from hotel_engine.words import i64

_PASS: Final = Pass()
_CLAIM: Final = Claim()


def legal_actions(game: Machine) -> list[Action]:
    waiting = game.waiting
    if waiting <= codes.PERMIT or waiting == codes.OVER:
        return []
    if waiting == codes.BID:
        return game.board.pass_or_bids(game.high_bid, game.cash[game.seat])
    if waiting == codes.CLAIM:
        return [_PASS, _CLAIM]
    actions: list[Action] = [] if waiting == codes.SELL else [_PASS]
    hotels = game.candidates(waiting)
    while hotels:
        hotel = lowest(hotels)
        hotels &= hotels - 1
        numbered = game.board.deeds[hotel].actions[waiting]
        options = game.options(waiting, hotel)
        while options:
            actions.append(numbered[lowest(options)])
            options &= options - 1
    return actions


def action_of(game: Machine, answer: i64) -> Action:
    """A legal answer to the current decision, as an action."""
    if answer == PASS:
        return _PASS
    if game.waiting == codes.BID:
        return Bid(answer)
    if game.waiting == codes.CLAIM:
        return _CLAIM
    return game.board.deeds[hotel_in(answer)].actions[game.waiting][number_in(answer)]


def answer_of(game: Machine, step: Any) -> i64:
    """The step as an answer, or `ILLEGAL`. Bots pass anything, so neither it nor its fields are trusted."""
    waiting, kind = game.waiting, type(step)
    if waiting <= codes.PERMIT:
        return _face_of(game, step.die, step.face) if kind is Roll else ILLEGAL
    if kind is Pass:
        return ILLEGAL if waiting == codes.SELL or waiting == codes.OVER else PASS
    if waiting == codes.BID:
        return _bid_of(game, step.amount) if kind is Bid else ILLEGAL
    if waiting == codes.CLAIM:
        return codes.CLAIMED if kind is Claim else ILLEGAL
    if waiting == codes.OVER or not isinstance(step, HotelAction):
        return ILLEGAL
    return _choice_of(game, step)


def _face_of(game: Machine, die: object, face: object) -> i64:
    faces = game.board.faces[game.waiting]
    if die != faces[0].die:
        return ILLEGAL
    if game.waiting != codes.PERMIT:
        return face if type(face) is int and 1 <= face <= 6 else ILLEGAL
    permits = game.board.ruleset.planning_die
    return permits.index(face) + 1 if isinstance(face, Permit) and face in permits else ILLEGAL


def _bid_of(game: Machine, amount: object) -> i64:
    if type(amount) is not int or not int(game.high_bid) < amount <= int(game.cash[game.seat]):
        return ILLEGAL
    return amount if amount % game.board.bid_step == 0 else ILLEGAL


def _choice_of(game: Machine, action: Any) -> i64:
    kind, name = type(action), action.hotel
    number: object = action.buildings if kind is Plan else action.space if kind is Entrance else 0
    if not isinstance(name, str) or name not in game.board.index or type(number) is not int:
        return ILLEGAL
    waiting = game.waiting
    hotel: i64 = game.board.index[name]
    if type(game.board.deeds[hotel].actions[waiting].get(number)) is not kind:
        return ILLEGAL
    if game.candidates(waiting) >> hotel & 1 and game.options(waiting, hotel) >> number & 1:
        return choice(hotel, number)
    return ILLEGAL


def price_of(game: Machine, answer: i64) -> i64:
    waiting = game.waiting
    if answer == PASS or waiting == codes.BID:
        return answer
    if waiting == codes.BUY:
        return game.land_price(hotel_in(answer))
    if waiting == codes.PLAN:
        return game.building_price(hotel_in(answer), number_in(answer))
    if waiting == codes.FACILITIES:
        return game.board.deeds[hotel_in(answer)].facilities
    return game.board.deeds[hotel_in(answer)].entrance if waiting == codes.TOWN_HALL else 0
