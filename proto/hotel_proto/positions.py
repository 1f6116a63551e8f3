"""States, legal actions and results as messages."""

from dataclasses import asdict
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

_DECISION_KINDS: Final = {kind: getattr(pb, f"DECISION_KIND_{kind.name}") for kind in Decision}
_DECISIONS: Final = {number: kind for kind, number in _DECISION_KINDS.items()}
_LINE_NUMBERS: Final = {Line.BANK: pb.LINE_BANK, Line.TOWN_HALL: pb.LINE_TOWN_HALL}
_LINES: Final = {number: line for line, number in _LINE_NUMBERS.items()}


def state_message(state: State) -> pb.State:
    """Of a state at a decision or at the end: bots never see one that waits for a die."""
    saved = state.save()
    return pb.State(
        cash=saved.cash,
        positions=saved.positions,
        sites=[_site_message(state, site) for site in saved.sites],
        mover=saved.mover,
        seat=saved.seat,
        decision=None if saved.decision is None else _DECISION_KINDS[saved.decision],
        turns=saved.turns,
        out=saved.out,
        rolled_six=saved.rolled_six,
        lines=[_LINE_NUMBERS[line] for line in saved.lines],
        served=saved.served,
        just_built=saved.just_built,
        stay=None if saved.stay is None else pb.Stay(**asdict(saved.stay)),
        project=None if saved.project is None else pb.Project(**asdict(saved.project)),
        auction=None if saved.auction is None else pb.Auction(**asdict(saved.auction)),
    )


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


def action_messages(state: State) -> list[pb.Action]:
    """The legal actions but for bids, which go as a `bids_message`."""
    actions: list[Action] = [Pass()] if state.decision is Decision.BID else state.legal_actions()
    return [_action_message(str(action), state.price(action)) for action in actions]


@lru_cache(maxsize=1024)
def _action_message(text: str, price: int) -> pb.Action:
    verb, hotel, number = [*text.split(), "", ""][:3]
    return pb.Action(
        text=text, verb=f"VERB_{verb.upper()}", hotel=hotel, number=int(number or 0), price=price
    )


def bids_message(state: State) -> pb.BidRange | None:
    bids = state.bid_range()
    return pb.BidRange(least=bids[0], most=bids[-1], step=bids.step) if bids else None


def result_message(result: Result) -> pb.Result:
    return pb.Result(
        reason=result.reason.value,
        turns=result.turns,
        places=result.places,
        cash=result.cash,
        worth=result.worth,
    )
