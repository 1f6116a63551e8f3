"""Positions as rows of integers, so that array code such as the evaluator can read many at once."""

from collections.abc import Iterable
from typing import Final

from hotel_engine import codes
from hotel_engine.bitmasks import lowest_bit
from hotel_engine.board import get_board
from hotel_engine.errors import HotelError
from hotel_engine.machine import Machine
from hotel_engine.native_types import append, i64, vec
from hotel_engine.ruleset import Ruleset
from hotel_engine.state import State

GAME_COLUMNS: Final = (
    *("playing", "turns", "stage", "mover", "seat", "rolled_six", "lines", "served", "just_built", "host"),
    *("planned", "planned_buildings", "owed", "lot", "bidders", "leader", "high_bid", "offered"),
)
"""These are attributes of `Position`, but for `offered`: the mask of the hotels that can be chosen now."""
SEAT_COLUMNS: Final = 9
"""A seat's cash, its car, its place once the game is over, and where each face of its next move takes it."""
HOTEL_COLUMNS: Final = 3
"""A hotel's owner, its phases built, and the mask of its entrances."""


def to_rows(states: Iterable[State], ruleset: Ruleset, seats: i64) -> vec[i64]:
    """Return one row after another. Each has the game's columns, then each seat's, then each hotel's."""
    board = get_board(ruleset)
    row = vec[i64]()
    for state in states:
        game = state._game
        if game.seats != seats or (game.board is not board and game.board.ruleset != ruleset):
            raise HotelError(f"{state!r} is not a position of {ruleset.name} with {seats} seats.")
        row = _append_game(row, game)
        for seat in range(seats):
            place: i64 = 0
            if game.stage == codes.OVER:
                place = game.place(seat)
            row = append(append(append(row, game.cash[seat]), game.cars[seat]), place)
            for pips in range(1, 7):
                row = append(row, game.destination(seat, pips))
        for hotel in range(len(game.owner)):
            row = append(append(append(row, game.owner[hotel]), game.built[hotel]), game.entrances[hotel])
    return row


def _append_game(row: vec[i64], game: Machine) -> vec[i64]:
    row = append(append(append(row, game.playing), game.turns), game.stage)
    row = append(append(append(row, game.mover), game.seat), game.rolled_six)
    row = append(append(append(row, game.lines), game.served), game.just_built)
    row = append(append(append(row, game.host), game.planned), game.planned_buildings)
    row = append(append(append(row, game.owed), game.lot), game.bidders)
    return append(append(append(row, game.leader), game.high_bid), _find_offered(game))


def _find_offered(game: Machine) -> i64:
    offered: i64 = 0
    if codes.TOWN_HALL <= game.stage <= codes.SELL:
        hotels = game.candidates(game.stage)
        while hotels:
            if game.options(game.stage, lowest_bit(hotels)):
                offered |= hotels & -hotels
            hotels &= hotels - 1
    return offered
