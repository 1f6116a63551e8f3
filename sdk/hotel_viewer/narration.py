"""Describes a game's steps in sentences, for someone who has never played it."""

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
    HotelAction,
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
    """How much emphasis a sentence gets."""

    QUIET = "quiet"
    PLAIN = "plain"
    LOUD = "loud"


class Sentence:
    """Text and seat numbers. The page replaces each number with the player's name and marker."""

    def __init__(self, *parts: str | int, tone: Tone = Tone.PLAIN) -> None:
        self.parts = parts
        self.tone = tone

    def to_dict(self) -> dict[str, Any]:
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
    FaultKind.CRASH: ("crashes", "crashed"),
    FaultKind.TIMEOUT: ("runs out of time", "ran out of time"),
    FaultKind.ILLEGAL: ("gives an illegal answer", "gave an illegal answer"),
    FaultKind.MEMORY: ("runs out of memory", "ran out of memory"),
}


def get_prompt(state: State) -> str:
    """Return what the seat to act is about to do, as text to follow its name."""
    text = _PROMPTS[state.die or state.decision]
    if state.decision is not Decision.SELL:
        return text
    short = state.project.bill - state.cash[state.seat] if state.project else 0
    return f"is {state.stay.owed if state.stay else short:,} short and {text}"


def get_label(state: State, action: Action) -> str:
    """Return the text of a button for a legal action."""
    name = state.ruleset.hotel(action.hotel).name if isinstance(action, HotelAction) else ""
    match action:
        case Buy():
            return f"Buy the land of {name}"
        case Plan(_, buildings):
            return f"Plan {_pluralise(buildings, 'building')} at {name}"
        case Entrance(_, space):
            return f"Entrance to {name} on space {space}"
        case Build():
            return f"Build the next phase of {name}"
        case Facilities():
            return f"Add the facilities of {name}"
        case Sell():
            return f"Auction {name}"
        case Bid(amount):
            return f"Bid {amount:,}"
    return str(action).capitalize()


def describe_step(
    before: State, step: Step, events: Sequence[Event], after: State, drive: Sequence[int]
) -> list[Sentence]:
    """Describe a step and the events that it caused."""
    narrator = _StepNarrator(before, after, step.seat, drive)
    what = step.what
    opening = narrator.describe_roll(what) if isinstance(what, Roll) else narrator.describe_action(what)
    sentences = list(opening)
    for event in events:
        sentences += narrator.describe_event(event)
    if after.stay and not before.stay and (owner := after.site(after.stay.hotel).owner) is not None:
        hotel = after.ruleset.hotel(after.stay.hotel).name
        space = after.positions[after.mover]
        sentences.append(Sentence(f"Space {space} is an entrance to ", owner, f"'s {hotel}."))
    return sentences


def _failed_before_game(fault: Fault) -> bool:
    """A bot that is no longer restarted has its last fault repeated at step 0 of each remaining game."""
    return fault.step == 0 and fault.kind is not FaultKind.NO_START


def get_fault_label(fault: Fault) -> str:
    return "not running" if _failed_before_game(fault) else fault.kind.replace("_", " ")


def describe_fault(fault: Fault) -> Sentence:
    if _failed_before_game(fault):
        what = f"is not running: it {_FAULTS[fault.kind][1]} before this game, and was not restarted"
    else:
        what = "fails to start" if fault.kind is FaultKind.NO_START else _FAULTS[fault.kind][0]
    text = f" {what}. A stand-in plays the seat from here, and it scores nothing."
    return Sentence(fault.seat, text, tone=Tone.LOUD)


def describe_result(result: Result, winners: Sequence[int], faulted: Sequence[int]) -> Sentence:
    if not winners:
        return Sentence("The game is over. Every bot failed, so nobody wins.", tone=Tone.LOUD)
    names = [part for seat in winners for part in (" and ", seat)][1:]
    if any(result.places[seat] == 1 for seat in faulted):
        reason = "as the best placed of the bots that did not fail"
    elif result.reason is EndReason.LAST_STANDING:
        reason = "as the last player left"
    else:
        reason = f"with the highest worth at the limit of {_pluralise(result.turns, 'turn')}"
    return Sentence(*names, f" {'wins' if len(winners) == 1 else 'share the win'}, {reason}.", tone=Tone.LOUD)


@dataclass(frozen=True)
class _StepNarrator:
    before: State
    after: State
    seat: int
    drive: Sequence[int]

    def describe_roll(self, roll: Roll) -> Iterator[Sentence]:
        if not isinstance(roll.face, int):
            yield Sentence(f"The planning die shows {_PERMITS[roll.face]}.")
        elif roll.die is Die.MOVE:
            end = self.drive[-1]
            skipped = " on past a taken space" if len(self.drive) > roll.face else ""
            kind = _SPACES[self.before.ruleset.space(end).kind]
            text = f" rolls {roll.face} and drives{skipped} to space {end}{kind}."
            yield Sentence(self.seat, text, tone=Tone.QUIET)

    def describe_action(self, action: Action) -> Iterator[Sentence]:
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
                land = f" to sell the empty land of {self._name(hotel)} for {price:,}."
                yield Sentence(seat, " forces ", owner, land)
            case Buy(hotel):
                yield Sentence(seat, f" buys the land of {self._name(hotel)} for {price:,}.")
            case Plan(hotel, buildings):
                plan = f"{_pluralise(buildings, 'building')} at {self._name(hotel)}"
                yield Sentence(seat, f" asks to put up {plan}, priced at {price:,}.")
            case Entrance(hotel, space):
                cost = f" for {price:,}" if price else ", free"
                yield Sentence(seat, f" opens an entrance to {self._name(hotel)} on space {space}{cost}.")
            case Build():
                yield Sentence(seat, " takes the free phase.")
            case Facilities(hotel):
                yield Sentence(seat, f" buys the facilities of {self._name(hotel)} for {price:,}.")

    def describe_event(self, event: Event) -> Iterator[Sentence]:
        match event:
            case Paid():
                yield from self._describe_payment(event)
            case Stayed(seat, hotel, nights, bill):
                stay = f"{_pluralise(nights, 'night')} at {self._name(hotel)}"
                yield Sentence(seat, f" stays {stay} and owes {bill:,}.")
            case Built(hotel, phases):
                yield self._describe_building(hotel, phases)
            case AuctionOpened(seller, hotel) if self.before.decision is Decision.SELL:
                yield Sentence(seller, f" puts {self._name(hotel)} up for auction.")
            case AuctionOpened(seller, hotel):
                yield Sentence(seller, f" is short of cash and must auction {self._name(hotel)}.")
            case KnockedDown(hotel):
                yield Sentence(f"Nobody bids. {self._name(hotel)} is cleared and goes back to the bank.")
            case BillCancelled(hotel):
                yield Sentence(f"With {self._name(hotel)} gone, its building bill is cancelled.")
            case WrittenOff(seat, amount):
                yield Sentence(seat, f" has nothing left to sell, so {amount:,} is written off.")
            case Bankrupt(seat):
                yield Sentence(seat, " is bankrupt and leaves the game.", tone=Tone.LOUD)

    def _describe_payment(self, paid: Paid) -> Iterator[Sentence]:
        """Land, entrances and facilities are described with the action that buys them."""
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
                yield Sentence(f"Sold! {self._name(hotel)} goes to ", payer, f" for {amount}.")

    def _describe_building(self, hotel: str, phases: int) -> Sentence:
        deed, built_before = self.before.ruleset.hotel(hotel), self.before.site(hotel).built
        top = deed.phases[built_before + phases - 1]
        if built_before == len(deed.buildings):
            change = "opens its facilities"
        else:
            change = f"{'grows by' if built_before else 'opens with'} {_pluralise(phases, 'building')}"
        return Sentence(f"{deed.name} {change}: {_pluralise(top.stars, 'star')}, {top.night:,} a night.")

    def _name(self, hotel: str) -> str:
        return self.before.ruleset.hotel(hotel).name


def _pluralise(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
