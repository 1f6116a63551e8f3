"""A game in plain words, for someone who has never played it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Final

from hotel_engine import (
    Action,
    Bid,
    Build,
    Buy,
    Claim,
    Decision,
    Die,
    EndReason,
    Entrance,
    Facilities,
    Fault,
    FaultKind,
    Pass,
    Permit,
    Plan,
    Result,
    Roll,
    Sell,
    SpaceKind,
    State,
    Step,
)
from hotel_engine.events import (
    AuctionOpened,
    Bankrupt,
    BillCancelled,
    Built,
    Event,
    KnockedDown,
    Paid,
    Reason,
    Stayed,
    WrittenOff,
)


class Tone(StrEnum):
    """How loudly a sentence is shown."""

    QUIET = "quiet"
    PLAIN = "plain"
    LOUD = "loud"


class Sentence:
    """Text and seat numbers. Names are left to the page, which shows each with its seat's mark."""

    def __init__(self, *parts: str | int, tone: Tone = Tone.PLAIN) -> None:
        self.parts = parts
        self.tone = tone

    def as_json(self) -> dict[str, Any]:
        return {"tone": self.tone.value, "parts": list(self.parts)}


_SPACES: Final = {
    SpaceKind.PLAIN: "",
    SpaceKind.BUYING: ", where land is sold",
    SpaceKind.PLANNING: ", where one may ask to build",
    SpaceKind.FREE_ENTRANCE: ", which gives a free entrance",
    SpaceKind.FREE_PHASE: ", which gives a free building phase",
}
_PERMITS: Final = {
    Permit.RED: "red: permission refused",
    Permit.GREEN: "green: permission granted",
    Permit.FREE: "H: the building work is free",
    Permit.DOUBLE: "2: permission granted at twice the price",
}
_PASSES: Final = {
    Decision.TOWN_HALL: " leaves the town hall.",
    Decision.BUY: " buys no land.",
    Decision.PLAN: " does not ask to build.",
    Decision.FREE_ENTRANCE: " turns down the free entrance.",
    Decision.FREE_PHASE: " turns down the free phase.",
    Decision.FACILITIES: " leaves the facilities for later.",
    Decision.BID: " drops out of the auction.",
    Decision.CLAIM: " does not claim the money, and loses it.",
}
_PROMPTS: Final[dict[Decision | Die | None, str]] = {
    Die.MOVE: "rolls to drive",
    Die.NIGHTS: "rolls for the number of nights",
    Die.PERMIT: "rolls the planning die",
    Decision.TOWN_HALL: "may buy an entrance at the town hall",
    Decision.BUY: "may buy land",
    Decision.PLAN: "may ask permission to build",
    Decision.FREE_ENTRANCE: "may place a free entrance",
    Decision.FREE_PHASE: "may build one phase free",
    Decision.FACILITIES: "may add facilities",
    Decision.SELL: "must pick a deed to auction",
    Decision.BID: "may bid",
    Decision.CLAIM: "may claim the money that is due",
}
_FAULTS: Final = {
    FaultKind.CRASH: "crashes",
    FaultKind.TIMEOUT: "runs out of time",
    FaultKind.ILLEGAL: "gives an illegal answer",
    FaultKind.MEMORY: "runs out of memory",
    FaultKind.NO_START: "fails to start",
}


def prompt(state: State) -> str:
    """What the seat to act is about to do, to follow its name."""
    text = _PROMPTS[state.die or state.decision]
    if state.decision is not Decision.SELL:
        return text
    short = state.project.bill - state.cash[state.seat] if state.project else 0
    return f"is {state.stay.owed if state.stay else short:,} short and {text}"


def label(state: State, action: Action) -> str:
    """A legal action, as a button would name it."""
    match action:
        case Buy(hotel):
            return f"Buy the land of {_name(state, hotel)}"
        case Plan(hotel, buildings):
            return f"Plan {_count(buildings, 'building')} at {_name(state, hotel)}"
        case Entrance(hotel, space):
            return f"Entrance to {_name(state, hotel)} on space {space}"
        case Build(hotel):
            return f"Build the next phase of {_name(state, hotel)}"
        case Facilities(hotel):
            return f"Add the facilities of {_name(state, hotel)}"
        case Sell(hotel):
            return f"Auction {_name(state, hotel)}"
        case Bid(amount):
            return f"Bid {amount:,}"
    return str(action).capitalize()


def tell(
    before: State, step: Step, events: Sequence[Event], after: State, drive: Sequence[int]
) -> list[Sentence]:
    """A step and all that followed from it."""
    telling = _Telling(before, after, step.seat, drive)
    what = step.what
    sentences = list(telling.roll(what) if isinstance(what, Roll) else telling.action(what))
    for event in events:
        sentences += telling.event(event)
    if after.stay and not before.stay and (owner := after.site(after.stay.hotel).owner) is not None:
        hotel = _name(after, after.stay.hotel)
        space = after.positions[after.mover]
        sentences.append(Sentence(f"Space {space} is an entrance to ", owner, f"'s {hotel}."))
    return sentences


def tell_fault(fault: Fault) -> Sentence:
    what = f" {_FAULTS[fault.kind]}. A stand-in plays the seat from here, and it scores nothing."
    return Sentence(fault.seat, what, tone=Tone.LOUD)


def tell_end(result: Result, winners: Sequence[int], faulted: Sequence[int]) -> Sentence:
    if not winners:
        return Sentence("The game is over. Every bot failed, so nobody wins.", tone=Tone.LOUD)
    names = [part for seat in winners for part in (" and ", seat)][1:]
    if any(result.places[seat] == 1 for seat in faulted):
        why = "as the best placed of the bots that did not fail"
    elif result.reason is EndReason.LAST_STANDING:
        why = "as the last player left"
    else:
        why = f"with the highest worth at the limit of {_count(result.turns, 'turn')}"
    return Sentence(*names, f" {'wins' if len(winners) == 1 else 'share the win'}, {why}.", tone=Tone.LOUD)


@dataclass(frozen=True)
class _Telling:
    before: State
    after: State
    seat: int
    drive: Sequence[int]

    def roll(self, roll: Roll) -> Iterator[Sentence]:
        if not isinstance(roll.face, int):
            yield Sentence(f"The planning die shows {_PERMITS[roll.face]}.")
        elif roll.die is Die.MOVE:
            end = self.drive[-1]
            swerve = " on past a taken space" if len(self.drive) > roll.face else ""
            kind = _SPACES[self.before.ruleset.space(end).kind]
            text = f" rolls {roll.face} and drives{swerve} to space {end}{kind}."
            yield Sentence(self.seat, text, tone=Tone.QUIET)

    def action(self, action: Action) -> Iterator[Sentence]:
        before, seat = self.before, self.seat
        price = before.price(action)
        match action:
            case Pass() if before.decision is not None:
                yield Sentence(seat, _PASSES[before.decision], tone=Tone.QUIET)
            case Claim():
                yield Sentence(seat, " claims the money that is due.", tone=Tone.QUIET)
            case Bid(amount):
                yield Sentence(seat, f" bids {amount:,}.")
            case Buy(hotel) if (owner := before.site(hotel).owner) is not None:
                land = f" to sell the empty land of {_name(before, hotel)} for {price:,}."
                yield Sentence(seat, " forces ", owner, land)
            case Buy(hotel):
                yield Sentence(seat, f" buys the land of {_name(before, hotel)} for {price:,}.")
            case Plan(hotel, buildings):
                plan = f"{_count(buildings, 'building')} at {_name(before, hotel)}"
                yield Sentence(seat, f" asks to put up {plan}, priced at {price:,}.")
            case Entrance(hotel, space):
                cost = f" for {price:,}" if price else ", free"
                yield Sentence(seat, f" opens an entrance to {_name(before, hotel)} on space {space}{cost}.")
            case Build():
                yield Sentence(seat, " takes the free phase.")
            case Facilities(hotel):
                yield Sentence(seat, f" buys the facilities of {_name(before, hotel)} for {price:,}.")

    def event(self, event: Event) -> Iterator[Sentence]:
        before = self.before
        match event:
            case Paid():
                yield from self._payment(event)
            case Stayed(seat, hotel, nights, bill):
                stay = f"{_count(nights, 'night')} at {_name(before, hotel)}"
                yield Sentence(seat, f" stays {stay} and owes {bill:,}.")
            case Built(hotel, phases):
                yield self._built(hotel, phases)
            case AuctionOpened(seller, hotel) if before.decision is Decision.SELL:
                yield Sentence(seller, f" puts {_name(before, hotel)} up for auction.")
            case AuctionOpened(seller, hotel):
                yield Sentence(seller, f" is short of cash and must auction {_name(before, hotel)}.")
            case KnockedDown(hotel):
                yield Sentence(f"Nobody bids. {_name(before, hotel)} is cleared and goes back to the bank.")
            case BillCancelled(hotel):
                yield Sentence(f"With {_name(before, hotel)} gone, its building bill is cancelled.")
            case WrittenOff(seat, amount):
                yield Sentence(seat, f" has nothing left to sell, so {amount:,} is written off.")
            case Bankrupt(seat):
                yield Sentence(seat, " is bankrupt and leaves the game.", tone=Tone.LOUD)

    def _payment(self, paid: Paid) -> Iterator[Sentence]:
        """Land, entrances and facilities are told with the action that buys them."""
        amount = f"{paid.amount:,}"
        match paid:
            case Paid(None, int(payee), reason=Reason.SALARY):
                yield Sentence(payee, f" passes the bank and collects {amount}.")
            case Paid(_, int(payee), reason=Reason.RENT) if self.before.die is Die.NIGHTS:
                yield Sentence(payee, f" collects {amount}.")
            case Paid(int(payer), int(payee), reason=Reason.RENT):
                yield Sentence(payer, f" pays {amount} to ", payee, ".")
            case Paid(int(payer), reason=Reason.BUILDING):
                yield Sentence(payer, f" pays {amount} for the building work.")
            case Paid(int(payer), reason=Reason.AUCTION, hotel=str(hotel)):
                yield Sentence(f"Sold! {_name(self.before, hotel)} goes to ", payer, f" for {amount}.")

    def _built(self, hotel: str, phases: int) -> Sentence:
        deed, had = self.before.ruleset.hotel(hotel), self.before.site(hotel).built
        top = deed.phases[had + phases - 1]
        if had == len(deed.buildings):
            news = "opens its facilities"
        else:
            news = f"{'grows by' if had else 'opens with'} {_count(phases, 'building')}"
        return Sentence(f"{deed.name} {news}: {_count(top.stars, 'star')}, {top.night:,} a night.")


def _name(state: State, hotel: str) -> str:
    return state.ruleset.hotel(hotel).name


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
