"""What a kit must show, worked out from the engine, and the reading of what a probe printed."""

import json
import re
from dataclasses import asdict

import pytest

from hotel_engine import Bid, Claims, Line

_DEBUG_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|Some\(|\)|\w+ \{|, \}|\b[a-z_]+:|\b[A-Z][A-Za-z]+\b')
_LISTS = {"out", "served", "actions", "rolls"}


def read_printed(output):
    """Return each (tag, value) in a probe's log, in one spelling for all the languages."""
    lines = re.findall(r"^# (\w+) (.*)", output, re.MULTILINE)
    return [(tag, _respell(json.loads(_DEBUG_TOKEN.sub(_to_json, text)))) for tag, text in lines]


def _to_json(match):
    """Rust and C++ print `Stay { hotel: "royal" }` and `Some(TownHall)`. JSON is left as it is."""
    token = match[0]
    fixed = {"Some(": "", ")": "", "None": "null", ", }": "}"}
    if token.startswith('"') or token in fixed:
        return fixed.get(token, token)
    if token.endswith("{"):
        return "{"
    return f'"{token[:-1]}":' if token.endswith(":") else f'"{_to_snake_case(token)}"'


def _to_snake_case(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _respell(value, key=None):
    if isinstance(value, dict):
        return {(name := _to_snake_case(key)): _respell(item, name) for key, item in value.items()}
    if isinstance(value, list):
        return [_respell(item) for item in value]
    # Go has "" for no hotel, and nil for an empty list.
    return [] if value is None and key in _LISTS else None if value == "" else value


def approximate(value):
    """Return it as plain JSON values, whose fractions equal any that are close."""
    return json.loads(json.dumps(value), parse_float=lambda text: pytest.approx(float(text), abs=1e-5))


def view_ruleset(ruleset):
    figures = "starting_cash", "salary", "bid_step", "max_turns", "bank_line_after", "town_hall_line_after"
    return {name: getattr(ruleset, name) for name in figures} | {
        "explicit_claims": ruleset.claims is Claims.EXPLICIT,
        "permits": ruleset.planning_die,
        "spaces": [{"number": number} | asdict(space) for number, space in enumerate(ruleset.spaces, 1)],
        "deeds": [view_deed(hotel) for hotel in ruleset.hotels],
    }


def view_deed(hotel):
    figures = {name: getattr(hotel, name) for name in ("land", "compulsory", "entrance", "first_entrance")}
    return figures | {"hotel": hotel.id, "phases": [asdict(phase) for phase in hotel.phases]}


def view_action(action, price):
    fields = asdict(action)
    hotel = fields.pop("hotel", None)
    verb, number = type(action).__name__.lower(), sum(fields.values())
    return {"text": str(action), "verb": verb, "hotel": hotel, "number": number, "price": price}


def view_status(state):
    return {"seat": state.seat, "next": state.decision or state.die or "over"}


def view_legal(state):
    bids = state.bid_range()
    listed = [action for action in state.legal_actions() if not isinstance(action, Bid)]
    return view_status(state) | {
        "actions": [view_action(action, state.price(action)) for action in listed],
        "bids": {"low": bids[0], "high": bids[-1], "step": bids.step} if bids else None,
        "rolls": [{"probability": chance, "text": str(roll)} for roll, chance in state.chance_outcomes()],
    }


def view_site(state, hotel):
    return asdict(state.site(hotel)) | {"night": state.night_price(hotel), "worth": state.site_worth(hotel)}


def view_position(state):
    saved, result = state.save(), state.result
    same = "mover", "turns", "cash", "out", "rolled_six", "just_built", "served"
    return {
        **view_legal(state),
        **{name: getattr(saved, name) for name in same},
        **{name: (part := getattr(saved, name)) and asdict(part) for name in ("stay", "project", "auction")},
        "cars": saved.positions,
        "sites": [view_site(state, site.hotel) for site in saved.sites],
        "crossed_bank": Line.BANK in saved.lines,
        "crossed_town_hall": Line.TOWN_HALL in saved.lines,
        "result": result and {"reason": result.reason, "places": result.places},
    }
