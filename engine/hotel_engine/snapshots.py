"""Converts between a `Machine` and the records that `State` returns, including whole snapshots.

The functions import `records` when they first need it. Defining its dataclasses takes a quarter of the
engine's import time, and every bot start would pay for that. They avoid `from ... import`, which would
cost a microsecond or two on each call.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Final

from hotel_engine import codes
from hotel_engine.actions import Decision, Die
from hotel_engine.bitmasks import from_mask, to_mask
from hotel_engine.board import Board
from hotel_engine.codes import NOBODY
from hotel_engine.errors import SnapshotError
from hotel_engine.machine import Machine
from hotel_engine.native_types import i64
from hotel_engine.ruleset import MAX_SEATS, MAX_SPACES, MIN_SEATS

if TYPE_CHECKING:
    from hotel_engine.records import Auction, Project, Result, Site, Snapshot, Stay

# Four amounts of this size, plus the worth of all deeds, still fit in 64 bits.
_MONEY_LIMIT: Final = 1 << 60

DICE: Final = {codes.MOVE: Die.MOVE, codes.NIGHTS: Die.NIGHTS, codes.PERMIT: Die.PERMIT}
DECISIONS: Final = {
    codes.TOWN_HALL: Decision.TOWN_HALL,
    codes.BUY: Decision.BUY,
    codes.PLAN: Decision.PLAN,
    codes.FREE_ENTRANCE: Decision.FREE_ENTRANCE,
    codes.FREE_PHASE: Decision.FREE_PHASE,
    codes.FACILITIES: Decision.FACILITIES,
    codes.SELL: Decision.SELL,
    codes.BID: Decision.BID,
    codes.CLAIM: Decision.CLAIM,
}
_STAGES: Final[dict[Die | Decision | None, int]] = {
    None: codes.OVER,
    **{die: stage for stage, die in DICE.items()},
    **{decision: stage for stage, decision in DECISIONS.items()},
}


def get_site(game: Machine, hotel: i64) -> "Site":
    return _make_site(game.board.deeds[hotel].id, game.owner[hotel], game.built[hotel], game.entrances[hotel])


# Sites seldom change, and a cache hit is several times faster than constructing one.
@lru_cache(maxsize=2048)
def _make_site(hotel: str, owner: int, built: int, entrances: int) -> "Site":
    import hotel_engine.records as records

    return records.Site(hotel, None if owner == NOBODY else owner, built, from_mask(entrances))


def get_sites(game: Machine) -> "tuple[Site, ...]":
    return tuple([get_site(game, hotel) for hotel in range(len(game.owner))])


def get_stay(game: Machine) -> "Stay | None":
    if game.host == NOBODY:
        return None
    import hotel_engine.records as records

    return records.Stay(game.board.deeds[game.host].id, game.owed)


def get_project(game: Machine) -> "Project | None":
    if game.planned == NOBODY:
        return None
    import hotel_engine.records as records

    return records.Project(game.board.deeds[game.planned].id, game.planned_buildings, game.owed)


def get_auction(game: Machine) -> "Auction | None":
    if game.lot == NOBODY:
        return None
    import hotel_engine.records as records

    leader = None if game.leader == NOBODY else game.leader
    return records.Auction(game.board.deeds[game.lot].id, from_mask(game.bidders), leader, game.high_bid)


def get_result(game: Machine) -> "Result":
    import hotel_engine.records as records

    seats = range(game.seats)
    one_left = len(game.out) == game.seats - 1
    reason = records.EndReason.LAST_STANDING if one_left else records.EndReason.TURN_LIMIT
    places, worth = [game.place(seat) for seat in seats], [game.worth(seat) for seat in seats]
    return records.Result(reason, game.turns, tuple(places), tuple(game.cash), tuple(worth))


def save(game: Machine) -> "Snapshot":
    import hotel_engine.records as records

    deeds = game.board.deeds
    lines, queue = [], game.lines
    while queue:
        lines.append(records.Line.BANK if queue & 3 == codes.BANK_LINE else records.Line.TOWN_HALL)
        queue >>= 2
    return records.Snapshot(
        cash=tuple(game.cash),
        positions=tuple(game.cars),
        sites=get_sites(game),
        mover=game.mover,
        seat=game.seat,
        decision=DECISIONS.get(game.stage),
        die=DICE.get(game.stage),
        turns=game.turns,
        out=game.out,
        rolled_six=game.rolled_six,
        lines=tuple(lines),
        served=tuple([deeds[hotel].id for hotel in from_mask(game.served)]),
        just_built=None if game.just_built == NOBODY else deeds[game.just_built].id,
        stay=get_stay(game),
        project=get_project(game),
        auction=get_auction(game),
    )


def restore(board: Board, saved: "Snapshot") -> Machine:
    """Raises `SnapshotError` unless the game can continue from the snapshot."""
    _check_players(board, saved)
    game = Machine(board, len(saved.cash))
    for seat in range(game.seats):
        game.cash[seat] = saved.cash[seat]
        game.cars[seat] = saved.positions[seat]
    game.out = tuple(saved.out)
    game.playing &= ~to_mask(saved.out)
    game.turns = saved.turns
    game.mover = saved.mover
    game.wait(_STAGES[saved.decision or saved.die], saved.seat)
    game.rolled_six = saved.rolled_six
    for line in reversed(saved.lines):
        game.lines = game.lines << 2 | (codes.BANK_LINE if line == "bank" else codes.TOWN_HALL_LINE)
    game.served = to_mask([_get_hotel_index(board, hotel) for hotel in saved.served])
    if saved.just_built is not None:
        game.just_built = _get_hotel_index(board, saved.just_built)
    for site in saved.sites:
        _restore_site(game, site)
    _restore_stay_or_project(game, saved)
    _check_next_step(game)
    return game


def _require(condition: bool, message: str, hotel: str = "", space: int = 0) -> None:
    """The message is formatted only on failure, because a bot may restore a state at every decision."""
    if not condition:
        raise SnapshotError(f"Not a position of this ruleset: {message.format(hotel=hotel, space=space)}.")


def _get_hotel_index(board: Board, hotel: str) -> int:
    _require(hotel in board.index, "there is no hotel {hotel!r}", hotel)
    return board.index[hotel]


def _is_playing(game: Machine, seat: int) -> bool:
    return 0 <= seat < MAX_SEATS and game.playing >> seat & 1 == 1


def _check_players(board: Board, saved: "Snapshot") -> None:
    seats = len(saved.cash)
    length: int = board.length
    max_turns: int = board.max_turns
    _require(MIN_SEATS <= seats <= MAX_SEATS, "it has too few or too many seats")
    _require(len(saved.positions) == seats, "cash and positions differ in length")
    _require(all(0 <= cash < _MONEY_LIMIT for cash in saved.cash), "cash is negative or too large")
    _require(all(0 <= space <= length for space in saved.positions), "a car is off the board")
    on_track = [space for space in saved.positions if space]
    _require(len(set(on_track)) == len(on_track), "two cars share a space")
    _require(all(0 <= seat < seats for seat in (saved.mover, saved.seat, *saved.out)), "no such seat")
    _require(len(set(saved.out)) == len(saved.out) < seats, "a seat is out twice, or all are")
    _require(
        not any(saved.cash[n] or saved.positions[n] for n in saved.out), "a seat is out but has cash or a car"
    )
    _require(0 <= saved.turns <= max_turns, "the turn is past the limit")
    _require(saved.decision is None or saved.die is None, "both a decision and a roll come next")
    _require((saved.decision or saved.die) in _STAGES, "there is no such decision or die")
    _require(len(saved.lines) <= 6, "too many lines were crossed")
    _require(len({site.hotel for site in saved.sites}) == len(saved.sites), "a hotel is listed twice")


def _restore_site(game: Machine, site: "Site") -> None:
    name, owner, built = site.hotel, site.owner, site.built
    hotel = _get_hotel_index(game.board, name)
    deed = game.board.deeds[hotel]
    if owner is None:
        _require(built == 0, "{hotel} is built but has no owner", name)
    else:
        _require(_is_playing(game, owner), "the owner of {hotel} is not in the game", name)
        game.transfer_deed(hotel, owner)
    _require(0 <= built <= int(deed.buildings) + 1, "{hotel} does not have that many phases", name)
    game.built[hotel] = built
    for space in site.entrances:
        free = 0 < space <= MAX_SPACES and (deed.frontage & ~game.taken) >> space & 1 == 1
        _require(free and built > 0, "{hotel} cannot have an entrance on space {space}", name, space)
        game.add_entrance(hotel, space)


def _restore_stay_or_project(game: Machine, saved: "Snapshot") -> None:
    board = game.board
    _require(saved.stay is None or saved.project is None, "the mover is both staying and building")
    if stay := saved.stay:
        game.host, game.owed = _get_hotel_index(board, stay.hotel), _validate_debt(stay.owed)
        _require(game.owner[game.host] not in (NOBODY, game.mover), "the stay is not at an opponent's hotel")
    if project := saved.project:
        game.planned, game.owed = _get_hotel_index(board, project.hotel), _validate_debt(project.bill)
        room: int = board.deeds[game.planned].buildings - game.built[game.planned]
        _require(game.owner[game.planned] == game.mover, "the planned site is not the mover's")
        _require(1 <= project.buildings <= room, "the planned site has no room for the buildings")
        game.planned_buildings = project.buildings
    if auction := saved.auction:
        _restore_auction(game, auction)


def _validate_debt(amount: int) -> i64:
    _require(0 <= amount < _MONEY_LIMIT, "a debt is negative or too large")
    return amount


def _restore_auction(game: Machine, auction: "Auction") -> None:
    game.lot = _get_hotel_index(game.board, auction.hotel)
    _require(game.owner[game.lot] == game.mover, "the lot is not the mover's")
    rivals = all(_is_playing(game, seat) and seat != game.mover for seat in auction.bidders)
    _require(rivals and game.seat in auction.bidders, "the wrong seats are bidding")
    game.bidders = to_mask(auction.bidders)
    leader, high_bid = auction.leader, auction.high_bid
    if leader is None:
        _require(high_bid == 0, "nobody made the highest bid")
        return
    _require(leader in auction.bidders and leader != game.seat, "the wrong seat leads")
    covered = 0 < high_bid <= int(game.cash[leader])
    _require(covered and high_bid % game.board.bid_step == 0, "the highest bid is not a legal one")
    game.leader, game.high_bid = leader, high_bid


def _check_next_step(game: Machine) -> None:
    stage = game.stage
    ended = game.seats - len(game.out) == 1
    if stage == codes.OVER:
        _require(ended or game.turns == game.board.max_turns, "nothing comes next, but the game is not over")
        return
    _require(not ended and (stage != codes.MOVE or game.turns < game.board.max_turns), "the game is over")
    _require(_is_playing(game, game.mover), "the mover is out")
    at_a_line = stage == codes.TOWN_HALL or (stage == codes.CLAIM and game.host == NOBODY)
    _require(at_a_line or not game.lines, "lines are left to settle, but the turn is past them")
    _require((stage == codes.BID) == (game.lot != NOBODY), "bids and auctions go together")
    if stage in (codes.SELL, codes.BID):
        _require(game.owed > game.cash[game.mover] and game.mover in game.owner, "nothing forces the sale")
    elif stage == codes.CLAIM:
        _require(game.planned == NOBODY, "a claim comes before any plan")
    else:
        _require((stage == codes.NIGHTS) == (game.host != NOBODY), "nights and stays go together")
        _require((stage == codes.PERMIT) == (game.planned != NOBODY), "permits and plans go together")
    if stage != codes.BID:
        host_claims = stage == codes.CLAIM and game.host != NOBODY
        _require(
            game.seat == (game.owner[game.host] if host_claims else game.mover), "the wrong seat is next"
        )
