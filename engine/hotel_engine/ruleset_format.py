"""A ruleset as plain data, with the keys of its TOML file."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from enum import StrEnum
from typing import Any

from hotel_engine.errors import RulesetError
from hotel_engine.fields import Field
from hotel_engine.ruleset import (
    MAX_BID_STEPS,
    MAX_BUILDINGS,
    MAX_HOTELS,
    MAX_MONEY,
    MAX_SPACES,
    MAX_TURNS,
    MIN_SPACES,
    Claims,
    Hotel,
    Permit,
    Phase,
    Ruleset,
    Space,
    SpaceKind,
)

# Bots read a ruleset as they start, so this module compiles no regex and does not import unicodedata.
_ID_CHARS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_-")


def ruleset_to_dict(ruleset: Ruleset) -> dict[str, Any]:
    """The whole ruleset, ready for JSON. Optional keys that are not set are left out."""
    return {key: to_json_value(value) for key, value in asdict(ruleset).items()}


def to_json_value(value: object) -> object:
    """Convert what `asdict` returns: tuples become lists, enums become strings, and None is left out."""
    if isinstance(value, dict):
        return {key: to_json_value(item) for key, item in value.items() if item is not None}
    if isinstance(value, tuple):
        return [to_json_value(item) for item in value]
    return value.value if isinstance(value, StrEnum) else value


def ruleset_from_dict(data: Mapping[str, object], *, ignore_unknown: bool = False) -> Ruleset:
    """Validate plain data and build a ruleset. Raises `RulesetError`, which names the invalid key."""
    return read_ruleset(Field(data, RulesetError), ignore_unknown=ignore_unknown)


def read_ruleset(root: Field, *, ignore_unknown: bool) -> Ruleset:
    """Like `ruleset_from_dict`, for a ruleset inside a larger document."""
    if not ignore_unknown:
        _reject_unknown_keys(root)
    space_fields = _read_spaces(root)
    hotel_fields = _read_hotels(root)
    last = len(space_fields)
    ruleset = Ruleset(
        name=_read_name(root["name"]),
        starting_cash=root["starting_cash"].integer(1, MAX_MONEY),
        salary=root["salary"].integer(0, MAX_MONEY),
        bid_step=root["bid_step"].integer(1, MAX_MONEY),
        max_turns=root["max_turns"].integer(1, MAX_TURNS),
        claims=root["claims"].choice(Claims),
        planning_die=tuple(face.choice(Permit) for face in root["planning_die"].items(6, 6, first=1)),
        bank_line_after=root["bank_line_after"].integer(1, last),
        town_hall_line_after=root["town_hall_line_after"].integer(1, last),
        spaces=tuple(_read_space(space) for space in space_fields),
        hotels=tuple(_read_hotel(hotel, last) for hotel in hotel_fields),
    )
    _check_board(ruleset, space_fields, hotel_fields)
    min_step = -(-max(ruleset.starting_cash, ruleset.salary) // MAX_BID_STEPS)
    if ruleset.bid_step < min_step:
        root["bid_step"].fail(
            f"must be at least {min_step}: starting_cash and salary may be {MAX_BID_STEPS:,} steps at most"
        )
    return ruleset


def _read_spaces(root: Field) -> list[Field]:
    return root["spaces"].items(MIN_SPACES, MAX_SPACES, first=1)


def _read_hotels(root: Field) -> list[Field]:
    return root["hotels"].items(1, MAX_HOTELS, first=1)


def _read_buildings(hotel: Field) -> list[Field]:
    return hotel["buildings"].items(1, MAX_BUILDINGS, first=1)


def _reject_unknown_keys(root: Field) -> None:
    root.allow_only(key.name for key in fields(Ruleset))
    for space in _read_spaces(root):
        space.allow_only(key.name for key in fields(Space))
    for hotel in _read_hotels(root):
        hotel.allow_only(key.name for key in fields(Hotel))
        for phase in [*_read_buildings(hotel), hotel["facilities"]]:
            phase.allow_only(key.name for key in fields(Phase))


def _read_name(field: Field) -> str:
    name = field.text(60)
    if any(char < " " or "\x7f" <= char <= "\x9f" or "\ud800" <= char <= "\udfff" for char in name):
        field.expected("text without control characters")
    return name


def _read_hotel_id(field: Field) -> str:
    hotel_id = field.text(40)
    if not (hotel_id[0].isalpha() and _ID_CHARS.issuperset(hotel_id)):
        field.expected("an id of lower-case letters, digits, _ and -, starting with a letter")
    return hotel_id


def _read_space(field: Field) -> Space:
    left, right = field.get("left"), field.get("right")
    return Space(
        kind=field["kind"].choice(SpaceKind),
        left=None if left is None else _read_hotel_id(left),
        right=None if right is None else _read_hotel_id(right),
    )


def _read_phase(field: Field) -> Phase:
    return Phase(
        cost=field["cost"].integer(0, MAX_MONEY),
        stars=field["stars"].integer(0, 10),
        night=field["night"].integer(0, MAX_MONEY),
    )


def _read_hotel(field: Field, last_space: int) -> Hotel:
    first_entrance = field.get("first_entrance")
    return Hotel(
        id=_read_hotel_id(field["id"]),
        name=_read_name(field["name"]),
        land=field["land"].integer(0, MAX_MONEY),
        compulsory=field["compulsory"].integer(0, MAX_MONEY),
        entrance=field["entrance"].integer(0, MAX_MONEY),
        buildings=tuple(_read_phase(building) for building in _read_buildings(field)),
        facilities=_read_phase(field["facilities"]),
        first_entrance=None if first_entrance is None else first_entrance.integer(1, last_space),
    )


def _check_board(ruleset: Ruleset, space_fields: list[Field], hotel_fields: list[Field]) -> None:
    ids = [hotel.id for hotel in ruleset.hotels]
    for index, field in enumerate(hotel_fields):
        if ids[index] in ids[:index]:
            field["id"].fail(f"repeats the id {ids[index]!r}")
    for field in space_fields:
        for side in (field.get("left"), field.get("right")):
            if side is not None and side.value not in ids:
                side.expected(f"the id of a hotel ({', '.join(ids)})")
    reserved: dict[int, str] = {}
    for hotel, field in zip(ruleset.hotels, hotel_fields, strict=True):
        beside = [n for n, space in enumerate(ruleset.spaces, 1) if hotel.id in (space.left, space.right)]
        if not beside:
            field.fail(f'is beside no space. Give a space left = "{hotel.id}" or right = "{hotel.id}"')
        if hotel.first_entrance is None:
            continue
        if hotel.first_entrance not in beside:
            field["first_entrance"].expected(f"a space beside {hotel.id} ({', '.join(map(str, beside))})")
        if (holder := reserved.setdefault(hotel.first_entrance, hotel.id)) != hotel.id:
            field["first_entrance"].fail(f"is already the first entrance of {holder}")
