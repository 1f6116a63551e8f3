"""A ruleset as plain data, with the keys of its TOML file."""

import re
import unicodedata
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

_HOTEL_ID = re.compile(r"[a-z][a-z0-9_-]*")


def ruleset_to_dict(ruleset: Ruleset) -> dict[str, Any]:
    """The whole ruleset, ready for JSON. Optional keys that are not set are left out."""
    return {key: _plain(value) for key, value in asdict(ruleset).items()}


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, StrEnum) else value


def ruleset_from_dict(data: Mapping[str, object], *, ignore_unknown: bool = False) -> Ruleset:
    """Check plain data and make a ruleset of it. Raises `RulesetError` that names the key at fault."""
    return read_ruleset(Field(data, RulesetError), ignore_unknown=ignore_unknown)


def read_ruleset(root: Field, *, ignore_unknown: bool) -> Ruleset:
    """As `ruleset_from_dict`, for a ruleset inside a larger document."""
    if not ignore_unknown:
        _refuse_unknown_keys(root)
    space_fields = _spaces(root)
    hotel_fields = _hotels(root)
    last = len(space_fields)
    ruleset = Ruleset(
        name=_name(root["name"]),
        starting_cash=root["starting_cash"].integer(1, MAX_MONEY),
        salary=root["salary"].integer(0, MAX_MONEY),
        bid_step=root["bid_step"].integer(1, MAX_MONEY),
        max_turns=root["max_turns"].integer(1, MAX_TURNS),
        claims=root["claims"].choice(Claims),
        planning_die=tuple(face.choice(Permit) for face in root["planning_die"].items(6, 6, first=1)),
        bank_line_after=root["bank_line_after"].integer(1, last),
        town_hall_line_after=root["town_hall_line_after"].integer(1, last),
        spaces=tuple(_space(space) for space in space_fields),
        hotels=tuple(_hotel(hotel, last) for hotel in hotel_fields),
    )
    _check_board(ruleset, space_fields, hotel_fields)
    least_step = -(-max(ruleset.starting_cash, ruleset.salary) // MAX_BID_STEPS)
    if ruleset.bid_step < least_step:
        root["bid_step"].fail(
            f"must be at least {least_step}: starting_cash and salary may be {MAX_BID_STEPS:,} steps at most"
        )
    return ruleset


def _spaces(root: Field) -> list[Field]:
    return root["spaces"].items(MIN_SPACES, MAX_SPACES, first=1)


def _hotels(root: Field) -> list[Field]:
    return root["hotels"].items(1, MAX_HOTELS, first=1)


def _buildings(hotel: Field) -> list[Field]:
    return hotel["buildings"].items(1, MAX_BUILDINGS, first=1)


def _refuse_unknown_keys(root: Field) -> None:
    root.allow_only(key.name for key in fields(Ruleset))
    for space in _spaces(root):
        space.allow_only(key.name for key in fields(Space))
    for hotel in _hotels(root):
        hotel.allow_only(key.name for key in fields(Hotel))
        for phase in [*_buildings(hotel), hotel["facilities"]]:
            phase.allow_only(key.name for key in fields(Phase))


def _name(field: Field) -> str:
    name = field.text(60)
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        field.expected("text without control characters")
    return name


def _hotel_id(field: Field) -> str:
    if not _HOTEL_ID.fullmatch(hotel_id := field.text(40)):
        field.expected("an id of lower-case letters, digits, _ and -, starting with a letter")
    return hotel_id


def _space(field: Field) -> Space:
    left, right = field.get("left"), field.get("right")
    return Space(
        kind=field["kind"].choice(SpaceKind),
        left=None if left is None else _hotel_id(left),
        right=None if right is None else _hotel_id(right),
    )


def _phase(field: Field) -> Phase:
    return Phase(
        cost=field["cost"].integer(0, MAX_MONEY),
        stars=field["stars"].integer(0, 10),
        night=field["night"].integer(0, MAX_MONEY),
    )


def _hotel(field: Field, last_space: int) -> Hotel:
    first_entrance = field.get("first_entrance")
    return Hotel(
        id=_hotel_id(field["id"]),
        name=_name(field["name"]),
        land=field["land"].integer(0, MAX_MONEY),
        compulsory=field["compulsory"].integer(0, MAX_MONEY),
        entrance=field["entrance"].integer(0, MAX_MONEY),
        buildings=tuple(_phase(building) for building in _buildings(field)),
        facilities=_phase(field["facilities"]),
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
