"""Sample games: recorded ones, and ones played on unusual boards."""

import json
from pathlib import Path

from hotel_engine import (
    Decision,
    Dice,
    Replay,
    State,
    Step,
    load_replay,
    load_ruleset,
    parse_step,
    ruleset_from_dict,
    ruleset_to_dict,
    stand_in_action,
)

DATA = Path(__file__).parents[1] / "engine/data"
EXAMPLE_FILE = DATA / "example-replay.json"
EXAMPLE = load_replay(EXAMPLE_FILE)
RECORDS = [json.loads(line) for line in (DATA / "conformance.jsonl").read_text().splitlines()]
NAMES = ("ada", "bo", "cy", "di")
SEED = "0123456789abcdef0123456789abcdef"


def modify_ruleset(name, **changes):
    return ruleset_from_dict(ruleset_to_dict(load_ruleset(name)) | changes)


def load_record(record):
    ruleset = modify_ruleset(record["ruleset"], **record["changes"])
    return Replay.of_steps(
        ruleset, record["seed"], NAMES[: record["seats"]], map(parse_step, record["steps"])
    )


def list_states(replay):
    """Return the position after each number of steps."""
    return [State(replay.ruleset, len(replay.players))] + [state.copy() for _, _, state in replay.walk()]


def choose_eagerly(state):
    actions = state.legal_actions()
    return actions[0] if state.decision is Decision.BID and state.auction.leader is not None else actions[-1]


def play_game(ruleset, players=NAMES, faults=(), choose=choose_eagerly, seed=SEED):
    state, dice, steps = State(ruleset, len(players)), Dice(seed), []
    while not state.is_over:
        failed = any(fault.seat == state.seat and fault.step <= len(steps) for fault in faults)
        what = dice.roll(state) if state.is_chance else stand_in_action(state) if failed else choose(state)
        steps.append(Step(state.seat, what))
        state.apply(what)
    return Replay.of_steps(ruleset, seed, players, steps, faults)


def make_ruleset(spaces, sides, buildings=3, **changes):
    """`sides` gives the numbers of the hotels to the left and right of a space, counted from 0."""
    kinds = ["buying", "planning", "free_phase", "buying", "free_entrance"]
    track = [
        {"kind": kinds[n % 5]}
        | {
            side: f"h{hotel}"
            for side, hotel in zip(("left", "right"), sides(n), strict=True)
            if hotel is not None
        }
        for n in range(spaces)
    ]
    ids = sorted({space[side] for space in track for side in ("left", "right") if side in space})
    phases = [{"cost": 100, "stars": min(10, 1 + n), "night": 20 + 10 * n} for n in range(buildings + 1)]
    prices = {
        "land": 200,
        "compulsory": 100,
        "entrance": 50,
        "buildings": phases[:-1],
        "facilities": phases[-1],
    }
    hotels = [{"id": hotel, "name": f"Hotel {hotel}"} | prices for hotel in ids]
    lines = {"bank_line_after": 2, "town_hall_line_after": spaces}
    return modify_ruleset(
        "classic", **{"spaces": track, "hotels": hotels, "max_turns": 120} | lines | changes
    )


ODD_RULESETS = {
    "smallest": make_ruleset(4, lambda n: (n, 4 + n), town_hall_line_after=2, max_turns=40),
    "largest": make_ruleset(62, lambda n: (n * 18 // 62, 18 + n * 12 // 62)),
    "one-hotel": make_ruleset(12, lambda n: (0, 0), buildings=14, max_turns=40),
    "crowded": make_ruleset(15, lambda n: (n, 15 + n), max_turns=60),
    "slivers": make_ruleset(62, lambda n: (n % 30, None), max_turns=60),
}
