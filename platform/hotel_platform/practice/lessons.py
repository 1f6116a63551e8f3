"""The explanations that the visitor sees before each of their rolls and decisions."""

from typing import Final

from hotel_engine import Action, Build, Buy, Decision, Die, Facilities, Plan, Sell, State
from hotel_viewer.frames import Json
from hotel_viewer.narration import get_label

_ENTRANCES: Final = "A rival who stops at your entrance pays for a stay, and a space holds only one."
_LESSONS: Final[dict[Decision | Die | None, tuple[str, str]]] = {
    Die.MOVE: (
        "Your turn",
        "Roll, and drive that many spaces. A 6 gives you another turn. "
        "Buy land, build on it and open entrances, so that your rivals pay to stay.",
    ),
    Die.NIGHTS: (
        "You are a guest",
        "You have stopped at the entrance of a rival's hotel. The die says how many nights you pay for.",
    ),
    Die.PERMIT: (
        "The planning die",
        "Green grants your plan and red refuses it. H makes the work free, and 2 doubles the bill. "
        "A granted plan must be paid for.",
    ),
    Decision.BUY: (
        "Buy land?",
        "You may buy one plot beside this space, and build on it in a later turn. "
        "Until you do, a rival can take it from you cheaply.",
    ),
    Decision.PLAN: (
        "Ask to build?",
        "Choose how much to build at one hotel, then roll the planning die. It can double the price, "
        "and if your cash falls short you must auction a deed.",
    ),
    Decision.TOWN_HALL: (
        "Buy an entrance?",
        f"You have passed the town hall, and may buy one entrance for each of your hotels. {_ENTRANCES}",
    ),
    Decision.FREE_ENTRANCE: ("A free entrance", f"Place it beside one of your hotels. {_ENTRANCES}"),
    Decision.FREE_PHASE: (
        "A free building phase",
        "The next phase of one of your hotels goes up at no cost, and needs no permission.",
    ),
    Decision.FACILITIES: (
        "Add facilities?",
        "They complete a hotel whose buildings all stand, and need no permission. "
        "If you pass, you can buy them in a later turn.",
    ),
    Decision.SELL: (
        "You must sell",
        "Your cash does not cover what you owe. The deed that you pick is auctioned with all that stands on "
        "it, for whatever it fetches. With no cash and no deed you are out.",
    ),
    Decision.BID: (
        "An auction",
        "The highest bidder takes the land with its buildings and entrances. If you pass, you are out of "
        "this auction. Keep enough cash for your own stays.",
    ),
    Decision.CLAIM: (
        "Claim your money",
        "Under these rules, rent and salary are paid only to those who ask. If you pass, the money is lost.",
    ),
}


def build_lesson(state: State) -> Json:
    """Return a title and a text. A decision also gets a hint, and a note on each action's effect."""
    title, text = _LESSONS[state.die or state.decision]
    if state.is_chance:
        return {"title": title, "text": text}
    hint = state.sensible_action()
    actions = [] if state.bid_range() else state.legal_actions()
    return {
        "title": title,
        "text": text,
        "hint": {"action": str(hint), "label": get_label(state, hint)},
        "notes": {str(action): note for action in actions if (note := _describe_effect(state, action))},
    }


def _describe_effect(state: State, action: Action) -> str:
    match action:
        case Buy(hotel):
            phases = state.ruleset.hotel(hotel).phases
            nights = f"{phases[0].night:,} to {phases[-1].night:,} a night"
            return f"Build from {phases[0].cost:,}, to charge {nights}"
        case Plan(hotel, buildings):
            return _describe_night_price(state, hotel, buildings)
        case Build(hotel) | Facilities(hotel):
            return _describe_night_price(state, hotel, 1)
        case Sell(hotel):
            return f"Its printed worth is {state.site_worth(hotel):,}"
    return ""


def _describe_night_price(state: State, hotel: str, new_phases: int) -> str:
    phase = state.ruleset.hotel(hotel).phases[state.site(hotel).built + new_phases - 1]
    return f"A night then costs {phase.night:,}"
