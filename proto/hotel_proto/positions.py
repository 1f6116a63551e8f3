"""States, legal actions and results as messages."""

from functools import lru_cache
from typing import Final

from hotel_engine import (
    Action,
    Auction,
    Decision,
    Line,
    Pass,
    Project,
    Result,
    Ruleset,
    Site,
    Snapshot,
    State,
    Stay,
)
from hotel_proto.v1 import referee_pb2 as pb

_PASS: Final = Pass()
_DECISION_KINDS: Final = {kind: getattr(pb, f"DECISION_KIND_{kind.name}") for kind in Decision}
_DECISIONS: Final = {number: kind for kind, number in _DECISION_KINDS.items()}
_LINE_NUMBERS: Final = {Line.BANK: pb.LINE_BANK, Line.TOWN_HALL: pb.LINE_TOWN_HALL}
_LINES: Final = {number: line for line, number in _LINE_NUMBERS.items()}


class StateWriter:
    """Writes the positions of one ruleset. Sites seldom change, so their part is kept from the last one."""

    def __init__(self) -> None:
        self._sites: tuple[Site, ...] = ()
        self._parts: dict[Site, bytes] = {}
        self._written = b""

    def write(self, state: State, message: pb.State) -> None:
        """Fill an empty message from a state at a decision or at the end: bots see no other."""
        saved = state.save()
        if saved.sites != self._sites:
            self._sites = saved.sites
            self._written = b"".join([self._part(state, site) for site in saved.sites])
        message.MergeFromString(self._written)
        message.cash.extend(saved.cash)
        message.positions.extend(saved.positions)
        message.mover, message.seat, message.turns = saved.mover, saved.seat, saved.turns
        message.rolled_six = saved.rolled_six
        if saved.decision is not None:
            message.decision = _DECISION_KINDS[saved.decision]
        if saved.out:
            message.out.extend(saved.out)
        if saved.lines:
            message.lines.extend([_LINE_NUMBERS[line] for line in saved.lines])
        if saved.served:
            message.served.extend(saved.served)
        if saved.just_built is not None:
            message.just_built = saved.just_built
        if stay := saved.stay:
            message.stay.hotel, message.stay.owed = stay.hotel, stay.owed
        if plan := saved.project:
            project = message.project
            project.hotel, project.buildings, project.bill = plan.hotel, plan.buildings, plan.bill
        if sale := saved.auction:
            auction = message.auction
            auction.hotel, auction.high_bid = sale.hotel, sale.high_bid
            auction.bidders.extend(sale.bidders)
            if sale.leader is not None:
                auction.leader = sale.leader

    def _part(self, state: State, site: Site) -> bytes:
        if (part := self._parts.get(site)) is None:
            part = self._parts[site] = pb.State(sites=[_site_message(state, site)]).SerializeToString()
        return part


def _site_message(state: State, site: Site) -> pb.Site:
    return pb.Site(
        hotel=site.hotel,
        owner=site.owner,
        built=site.built,
        entrances=site.entrances,
        night=state.night_price(site.hotel),
        worth=state.site_worth(site.hotel),
    )


def state_of(ruleset: Ruleset, message: pb.State) -> State:
    """The engine's state for a message. Raises `SnapshotError`."""
    stay, project, auction, has = message.stay, message.project, message.auction, message.HasField
    sites = [
        Site(site.hotel, site.owner if site.HasField("owner") else None, site.built, tuple(site.entrances))
        for site in message.sites
    ]
    leader = auction.leader if auction.HasField("leader") else None
    saved = Snapshot(
        cash=tuple(message.cash),
        positions=tuple(message.positions),
        sites=tuple(sites),
        mover=message.mover,
        seat=message.seat,
        decision=_DECISIONS.get(message.decision),
        turns=message.turns,
        out=tuple(message.out),
        rolled_six=message.rolled_six,
        lines=tuple(_LINES[line] for line in message.lines),
        served=tuple(message.served),
        just_built=message.just_built or None,
        stay=Stay(stay.hotel, stay.owed) if has("stay") else None,
        project=Project(project.hotel, project.buildings, project.bill) if has("project") else None,
        auction=Auction(auction.hotel, tuple(auction.bidders), leader, auction.high_bid)
        if has("auction")
        else None,
    )
    return State.restore(ruleset, saved)


def write_choices(state: State, message: pb.Decision) -> None:
    """Add the legal actions, with bids as a range."""
    if bids := state.bid_range():
        message.actions.append(_action_message(_PASS, 0))
        message.bids.least, message.bids.most, message.bids.step = bids[0], bids[-1], bids.step
    else:
        message.actions.extend([_action_message(each, state.price(each)) for each in state.legal_actions()])


@lru_cache(maxsize=1024)
def _action_message(action: Action, price: int) -> pb.Action:
    text = str(action)
    verb, hotel, number = [*text.split(), "", ""][:3]
    return pb.Action(
        text=text, verb=f"VERB_{verb.upper()}", hotel=hotel, number=int(number or 0), price=price
    )


def result_message(result: Result) -> pb.Result:
    return pb.Result(
        reason=result.reason.value,
        turns=result.turns,
        places=result.places,
        cash=result.cash,
        worth=result.worth,
    )
