"""Between the machine's words and a snapshot's named values."""

from typing import Final

from hotel_engine import machine as stages
from hotel_engine.actions import Decision, Die
from hotel_engine.board import NOBODY, Board, mask_of, members_of
from hotel_engine.errors import SnapshotError
from hotel_engine.machine import Machine
from hotel_engine.records import Auction, Line, Project, Site, Snapshot, Stay
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS

DICE: Final = {stages.MOVE: Die.MOVE, stages.NIGHTS: Die.NIGHTS, stages.PERMIT: Die.PERMIT}
DECISIONS: Final = {
    stages.TOWN_HALL: Decision.TOWN_HALL,
    stages.BUY: Decision.BUY,
    stages.PLAN: Decision.PLAN,
    stages.FREE_ENTRANCE: Decision.FREE_ENTRANCE,
    stages.FREE_PHASE: Decision.FREE_PHASE,
    stages.FACILITIES: Decision.FACILITIES,
    stages.SELL: Decision.SELL,
    stages.BID: Decision.BID,
    stages.CLAIM: Decision.CLAIM,
}
_STAGES: Final[dict[Die | Decision | None, int]] = {
    None: stages.OVER,
    **{die: stage for stage, die in DICE.items()},
    **{decision: stage for stage, decision in DECISIONS.items()},
}


def site_of(game: Machine, hotel: int) -> Site:
    owner = game.owner[hotel]
    return Site(
        game.board.deeds[hotel].id,
        None if owner == NOBODY else owner,
        game.built[hotel],
        tuple(members_of(game.entrances[hotel])),
    )


def stay_of(game: Machine) -> Stay | None:
    return None if game.host == NOBODY else Stay(game.board.deeds[game.host].id, game.owed)


def project_of(game: Machine) -> Project | None:
    if game.planned == NOBODY:
        return None
    return Project(game.board.deeds[game.planned].id, game.planned_buildings, game.owed)


def auction_of(game: Machine) -> Auction | None:
    if game.lot == NOBODY:
        return None
    leader = None if game.leader == NOBODY else game.leader
    return Auction(game.board.deeds[game.lot].id, tuple(members_of(game.bidders)), leader, game.high_bid)


def save(game: Machine) -> Snapshot:
    deeds = game.board.deeds
    lines, queue = [], game.lines
    while queue:
        lines.append(Line.BANK if queue & 3 == stages.BANK_LINE else Line.TOWN_HALL)
        queue >>= 2
    return Snapshot(
        cash=tuple(game.cash),
        positions=tuple(game.position),
        sites=tuple([site_of(game, hotel) for hotel in range(len(deeds))]),
        mover=game.mover,
        seat=game.seat,
        decision=DECISIONS.get(game.waiting),
        die=DICE.get(game.waiting),
        turns=game.turns,
        out=game.out,
        rolled_six=game.rolled_six,
        lines=tuple(lines),
        served=tuple([deeds[hotel].id for hotel in members_of(game.served)]),
        just_built=None if game.just_built == NOBODY else deeds[game.just_built].id,
        stay=stay_of(game),
        project=project_of(game),
        auction=auction_of(game),
    )


def restore(board: Board, saved: Snapshot) -> Machine:
    """Raises `SnapshotError` unless the rules can go on from the snapshot."""
    _check_players(board, saved)
    game = Machine(board, len(saved.cash))
    game.cash = list(saved.cash)
    game.position = list(saved.positions)
    game.out = tuple(saved.out)
    game.playing &= ~mask_of(saved.out)
    game.turns = saved.turns
    game.mover = saved.mover
    game.wait(_STAGES[saved.decision or saved.die], saved.seat)
    game.rolled_six = saved.rolled_six
    for line in reversed(saved.lines):
        game.lines = game.lines << 2 | (stages.BANK_LINE if line == Line.BANK else stages.TOWN_HALL_LINE)
    game.served = mask_of(_index(board, hotel) for hotel in saved.served)
    if saved.just_built is not None:
        game.just_built = _index(board, saved.just_built)
    for site in saved.sites:
        _restore_site(game, site)
    _restore_business(game, saved)
    _check_next_step(game)
    return game


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise SnapshotError(f"Not a position of this ruleset: {complaint}.")


def _index(board: Board, hotel: str) -> int:
    _require(hotel in board.index, f"there is no hotel {hotel!r}")
    return board.index[hotel]


def _is_playing(game: Machine, seat: int) -> bool:
    return 0 <= seat < game.seats and seat not in game.out


def _check_players(board: Board, saved: Snapshot) -> None:
    seats = len(saved.cash)
    _require(MIN_SEATS <= seats <= MAX_SEATS, f"it has {seats} seats")
    _require(len(saved.positions) == seats, "cash and positions differ in length")
    _require(all(0 <= cash < 1 << 60 for cash in saved.cash), "cash is negative or too large")
    _require(all(0 <= space <= board.length for space in saved.positions), "a car is off the board")
    on_track = [space for space in saved.positions if space]
    _require(len(set(on_track)) == len(on_track), "two cars share a space")
    _require(all(0 <= seat < seats for seat in (saved.mover, saved.seat, *saved.out)), "no such seat")
    _require(len(set(saved.out)) == len(saved.out) < seats, "a seat is out twice, or all are")
    _require(
        not any(saved.cash[n] or saved.positions[n] for n in saved.out), "a seat is out but has cash or a car"
    )
    _require(0 <= saved.turns <= board.max_turns, "the turn is past the limit")
    _require(saved.decision is None or saved.die is None, "both a decision and a roll come next")
    _require((saved.decision or saved.die) in _STAGES, "there is no such decision or die")
    _require(len(saved.lines) <= 6, "too many lines were crossed")
    _require(len({site.hotel for site in saved.sites}) == len(saved.sites), "a hotel is listed twice")


def _restore_site(game: Machine, site: Site) -> None:
    hotel = _index(game.board, site.hotel)
    deed = game.board.deeds[hotel]
    if site.owner is None:
        _require(site.built == 0, f"{site.hotel} is built but has no owner")
    else:
        _require(_is_playing(game, site.owner), f"the owner of {site.hotel} is not in the game")
        game.owner[hotel] = site.owner
    _require(0 <= site.built <= deed.buildings + 1, f"{site.hotel} does not have that many phases")
    game.built[hotel] = site.built
    for space in site.entrances:
        free = 0 < space <= game.board.length and (deed.frontage & ~game.taken) >> space & 1 == 1
        _require(free and site.built > 0, f"{site.hotel} cannot have an entrance on space {space}")
        game.add_entrance(hotel, space)


def _restore_business(game: Machine, saved: Snapshot) -> None:
    board = game.board
    _require(saved.stay is None or saved.project is None, "the mover is both staying and building")
    if stay := saved.stay:
        game.host, game.owed = _index(board, stay.hotel), stay.owed
        _require(game.owner[game.host] not in (NOBODY, game.mover), "the stay is not at an opponent's hotel")
    if project := saved.project:
        game.planned, game.owed = _index(board, project.hotel), project.bill
        game.planned_buildings = project.buildings
        room = board.deeds[game.planned].buildings - game.built[game.planned]
        _require(game.owner[game.planned] == game.mover, "the planned site is not the mover's")
        _require(1 <= project.buildings <= room, "the planned site has no room for the buildings")
    _require(0 <= game.owed < 1 << 60, "a debt is negative or too large")
    if auction := saved.auction:
        game.lot, game.high_bid = _index(board, auction.hotel), auction.high_bid
        _require(game.owner[game.lot] == game.mover, "the lot is not the mover's")
        rivals = all(_is_playing(game, seat) and seat != game.mover for seat in auction.bidders)
        _require(rivals and game.seat in auction.bidders, "the wrong seats are bidding")
        game.bidders = mask_of(auction.bidders)
        if auction.leader is None:
            _require(auction.high_bid == 0, "nobody made the highest bid")
        else:
            _require(
                auction.leader in auction.bidders and auction.leader != game.seat, "the wrong seat leads"
            )
            covered = 0 < auction.high_bid <= game.cash[auction.leader]
            _require(covered and auction.high_bid % board.bid_step == 0, "the highest bid is not a legal one")
            game.leader = auction.leader


def _check_next_step(game: Machine) -> None:
    waiting = game.waiting
    ended = game.seats - len(game.out) == 1
    if waiting == stages.OVER:
        _require(ended or game.turns == game.board.max_turns, "nothing comes next, but the game is not over")
        return
    _require(not ended and (waiting != stages.MOVE or game.turns < game.board.max_turns), "the game is over")
    _require(_is_playing(game, game.mover), "the mover is out")
    at_a_line = waiting == stages.TOWN_HALL or (waiting == stages.CLAIM and game.host == NOBODY)
    _require(at_a_line or not game.lines, "lines are left to settle, but the turn is past them")
    _require((waiting == stages.BID) == (game.lot != NOBODY), "bids and auctions go together")
    if waiting in (stages.SELL, stages.BID):
        _require(game.owed > game.cash[game.mover] and game.mover in game.owner, "nothing forces the sale")
    elif waiting == stages.CLAIM:
        _require(game.planned == NOBODY, "a claim comes before any plan")
    else:
        _require((waiting == stages.NIGHTS) == (game.host != NOBODY), "nights and stays go together")
        _require((waiting == stages.PERMIT) == (game.planned != NOBODY), "permits and plans go together")
    if waiting != stages.BID:
        host_claims = waiting == stages.CLAIM and game.host != NOBODY
        _require(
            game.seat == (game.owner[game.host] if host_claims else game.mover), "the wrong seat is next"
        )
