"""Encodes the engine's states, legal actions and results as protocol messages."""

from functools import lru_cache
from typing import Final

from hotel_engine import (
    Decision,
    Line,
    Result,
    Ruleset,
    Site,
    State,
)
from hotel_proto.v1 import referee_pb2 as pb

_DECISION_KINDS: Final = {kind: getattr(pb, f"DECISION_KIND_{kind.name}") for kind in Decision}
_LINE_NUMBERS: Final = {Line.BANK: pb.LINE_BANK, Line.TOWN_HALL: pb.LINE_TOWN_HALL}


class StateWriter:
    """Encodes the positions of one ruleset. Sites seldom change, so it keeps their encoded form."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._sites: list[Site | None] = [None] * len(ruleset.hotels)
        self._encoded_sites = [b""] * len(ruleset.hotels)

    def write(self, state: State, message: pb.State) -> None:
        """Fill an empty message. The state must be at a decision or at the end, as bots see no others."""
        snapshot = state.save()
        for index, site in enumerate(snapshot.sites):
            # The engine reuses the object of an unchanged site, and `is` costs far less than `==`.
            if site is not self._sites[index]:
                self._sites[index] = site
                self._encoded_sites[index] = pb.State(sites=[_encode_site(state, site)]).SerializeToString()
        message.MergeFromString(b"".join(self._encoded_sites))
        message.cash.extend(snapshot.cash)
        message.positions.extend(snapshot.positions)
        message.mover, message.seat, message.turns = snapshot.mover, snapshot.seat, snapshot.turns
        message.rolled_six = snapshot.rolled_six
        if snapshot.decision is not None:
            message.decision = _DECISION_KINDS[snapshot.decision]
        if snapshot.out:
            message.out.extend(snapshot.out)
        if snapshot.lines:
            message.lines.extend([_LINE_NUMBERS[line] for line in snapshot.lines])
        if snapshot.served:
            message.served.extend(snapshot.served)
        if snapshot.just_built is not None:
            message.just_built = snapshot.just_built
        if stay := snapshot.stay:
            message.stay.hotel, message.stay.owed = stay.hotel, stay.owed
        if plan := snapshot.project:
            project = message.project
            project.hotel, project.buildings, project.bill = plan.hotel, plan.buildings, plan.bill
        if sale := snapshot.auction:
            auction = message.auction
            auction.hotel, auction.high_bid = sale.hotel, sale.high_bid
            auction.bidders.extend(sale.bidders)
            if sale.leader is not None:
                auction.leader = sale.leader


def _encode_site(state: State, site: Site) -> pb.Site:
    return pb.Site(
        hotel=site.hotel,
        owner=site.owner,
        built=site.built,
        entrances=site.entrances,
        night=state.night_price(site.hotel),
        worth=state.site_worth(site.hotel),
    )


def write_legal_actions(state: State, message: pb.Decision) -> None:
    """Add the legal actions, with bids as a range."""
    if bids := state.bid_range():
        message.actions.append(_encode_action("pass", 0))
        message.bids.least, message.bids.most, message.bids.step = bids[0], bids[-1], bids.step
    else:
        for action in state.legal_actions():
            message.actions.append(_encode_action(str(action), state.price(action)))


@lru_cache(maxsize=1024)
def _encode_action(text: str, price: int) -> pb.Action:
    verb, hotel, number = [*text.split(), "", ""][:3]
    return pb.Action(
        text=text, verb=f"VERB_{verb.upper()}", hotel=hotel, number=int(number or 0), price=price
    )


def encode_result(result: Result) -> pb.Result:
    return pb.Result(
        reason=result.reason.value,
        turns=result.turns,
        places=result.places,
        cash=result.cash,
        worth=result.worth,
    )
