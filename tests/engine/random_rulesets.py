"""Random rulesets from the corners of the format: tiny and full-size boards, free things, shared lines."""

from hotel_engine import Permit, SpaceKind, ruleset_from_dict
from hotel_engine.ruleset import MAX_BUILDINGS, MAX_HOTELS, MAX_MONEY, MAX_SPACES, MIN_SPACES


def random_ruleset(rng):
    length = rng.choice([MIN_SPACES, 5, 7, 12, MAX_SPACES])
    ids = [f"h{n}" for n in range(min(length, rng.choice([1, 2, 4, MAX_HOTELS])))]
    unit = rng.choice([1, 50, MAX_MONEY // 100])

    def money():
        return unit * rng.choice([0, 1, 2, 5, 20])

    def phase():
        return {"cost": money(), "stars": 1, "night": money()}

    spaces = [{"kind": rng.choice(list(SpaceKind)), "right": rng.choice([None, *ids])} for _ in range(length)]
    hotels = []
    for hotel, space in zip(ids, rng.sample(range(1, length + 1), len(ids)), strict=True):
        spaces[space - 1]["left"] = hotel
        prices = {key: money() for key in ("land", "compulsory", "entrance")}
        buildings = [phase() for _ in range(rng.choice([1, 2, MAX_BUILDINGS]))]
        phases = {"buildings": buildings, "facilities": phase()}
        hotels.append(
            {"id": hotel, "name": hotel, "first_entrance": rng.choice([None, space])} | prices | phases
        )
    return ruleset_from_dict(
        {
            "name": "odd",
            "starting_cash": unit * rng.choice([1, 10, 100]),
            "salary": money(),
            "bid_step": unit * rng.choice([1, 3]),
            "max_turns": rng.choice([1, 60, 120]),
            "claims": rng.choice(["automatic", "explicit"]),
            "planning_die": rng.choices(list(Permit), k=6),
            "bank_line_after": rng.choice([1, 2, length]),
            "town_hall_line_after": rng.choice([1, 3, length]),
            "spaces": spaces,
            "hotels": hotels,
        }
    )
