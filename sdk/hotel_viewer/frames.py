"""Converts positions to frames: plain data with everything computed, so that the page needs no rules.

A frame names hotels by their index in the table's `hotels`, and the bank by None. Its keys:

    turn, mover, cash, worth, positions, out     as `State` has them
    sites     for each hotel: owner, built, entrances, stars, night, worth
    stay      hotel and owed, while the mover is a guest
    project   hotel, buildings and bill, while a plan is pending
    auction   hotel, bidders, leader and high_bid, while a lot is for sale
    next      seat, prompt, and either die or decision; None at the end. A decision has `actions` (action,
              label, price, hotel, space), and in an auction also `bids` (least, most, step)
    last      the step that led here: seat, notation, payments, origin (where the mover stood), and for
              a roll its die and face, and the spaces of a `drive`. None if not known
    story     sentences about that step: a tone, and parts that are either text or a seat's number
"""

from collections.abc import Sequence
from typing import Any

from hotel_engine import (
    Action,
    Die,
    Entrance,
    HotelAction,
    Pass,
    Roll,
    Ruleset,
    Site,
    State,
    Step,
    ruleset_to_dict,
)
from hotel_engine.events import Event, Paid
from hotel_viewer import narration

Json = dict[str, Any]


def table_data(ruleset: Ruleset, players: Sequence[str]) -> Json:
    """Return what never changes in a game: the players, and the ruleset with hotel indexes on its spaces."""
    indexes: dict[str | None, int] = {hotel.id: index for index, hotel in enumerate(ruleset.hotels)}
    spaces = [
        {"kind": space.kind.value, "left": indexes.get(space.left), "right": indexes.get(space.right)}
        for space in ruleset.spaces
    ]
    names = [
        f"{name} (seat {seat})" if players.count(name) > 1 else name for seat, name in enumerate(players)
    ]
    return ruleset_to_dict(ruleset) | {"spaces": spaces, "players": names}


def build_frame(state: State) -> Json:
    """Return the frame for a position, including the next roll or the legal actions."""
    ruleset = state.ruleset
    frame: Json = {
        "turn": state.turns,
        "mover": state.mover,
        "cash": list(state.cash),
        "worth": [state.worth(seat) for seat in range(state.seats)],
        "positions": list(state.positions),
        "out": list(state.out),
        "sites": [_site_to_dict(state, site) for site in state.sites],
        "next": _describe_next(state),
        "last": None,
        "story": [],
    }
    if stay := state.stay:
        frame["stay"] = {"hotel": ruleset.index_of(stay.hotel), "owed": stay.owed}
    if project := state.project:
        hotel = ruleset.index_of(project.hotel)
        frame["project"] = {"hotel": hotel, "buildings": project.buildings, "bill": project.bill}
    if auction := state.auction:
        frame["auction"] = {
            "hotel": ruleset.index_of(auction.hotel),
            "bidders": list(auction.bidders),
            "leader": auction.leader,
            "high_bid": auction.high_bid,
        }
    return frame


def play_step(state: State, what: Action | Roll) -> Json:
    """Apply a step to `state`, and return the frame that follows. Raises `IllegalStepError`."""
    before = state.copy()
    events = state.trace(what)
    return build_step_frame(before, Step(before.seat, what), events, state)


def build_step_frame(before: State, step: Step, events: Sequence[Event], after: State) -> Json:
    """Return the frame for `after`, with the step that led to it."""
    what = step.what
    last: Json = {"seat": step.seat, "notation": str(what), "origin": before.positions[before.mover]}
    drive: list[int] = []
    if isinstance(what, Roll):
        last |= {"die": what.die.value, "face": what.face if isinstance(what.face, int) else what.face.value}
        if what.die is Die.MOVE and isinstance(what.face, int):
            last["drive"] = drive = _list_driven_spaces(before, what.face, after)
    last["payments"] = [
        {"payer": paid.payer, "payee": paid.payee, "amount": paid.amount, "reason": paid.reason.value}
        for paid in events
        if isinstance(paid, Paid)
    ]
    sentences = narration.describe_step(before, step, events, after, drive)
    return build_frame(after) | {"last": last, "story": [sentence.to_dict() for sentence in sentences]}


def _site_to_dict(state: State, site: Site) -> Json:
    phases = state.ruleset.hotel(site.hotel).phases
    return {
        "owner": site.owner,
        "built": site.built,
        "entrances": list(site.entrances),
        "stars": phases[site.built - 1].stars if site.built else 0,
        "night": state.night_price(site.hotel),
        "worth": state.site_worth(site.hotel),
    }


def _describe_next(state: State) -> Json | None:
    if state.is_over:
        return None
    upcoming: Json = {"seat": state.seat, "prompt": narration.get_prompt(state)}
    if state.die is not None:
        return upcoming | {"die": state.die.value}
    assert state.decision is not None
    upcoming["decision"] = state.decision.value
    if bids := state.bid_range():
        upcoming["bids"] = {"least": bids[0], "most": bids[-1], "step": bids.step}
    actions: list[Action] = [Pass()] if bids else state.legal_actions()
    return upcoming | {"actions": [_action_to_dict(state, action) for action in actions]}


def _action_to_dict(state: State, action: Action) -> Json:
    label = narration.get_label(state, action)
    option: Json = {"action": str(action), "label": label, "price": state.price(action)}
    if isinstance(action, HotelAction):
        option["hotel"] = state.ruleset.index_of(action.hotel)
    if isinstance(action, Entrance):
        option["space"] = action.space
    return option


def _list_driven_spaces(before: State, face: int, after: State) -> list[int]:
    """A car drives on past occupied spaces, so there may be more of them than the die shows."""
    length = len(before.ruleset.spaces)
    space, end = before.positions[before.mover], after.positions[before.mover]
    spaces: list[int] = []
    while len(spaces) < face or end not in (0, space):
        space = space % length + 1
        spaces.append(space)
    return spaces
