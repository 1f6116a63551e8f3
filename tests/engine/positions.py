"""Positions for tests: set a table, play some steps, and read what is legal."""

import random

from hotel_engine import (
    Dice,
    Die,
    Replay,
    Snapshot,
    State,
    Step,
    load_ruleset,
    parse_step,
    ruleset_from_dict,
    ruleset_to_dict,
)

CLASSIC = load_ruleset("classic")
LE_GRAND = load_ruleset("le-grand")
EYES_OPEN = load_ruleset("eyes-open")
SEED = "0123456789abcdef0123456789abcdef"


def classic_with(**changes):
    return ruleset_from_dict(ruleset_to_dict(CLASSIC) | changes)


def make_state(*sites, at=0, cash=(12000, 12000, 12000), others=(), ruleset=CLASSIC, **more):
    """Seat 0 is on space `at` and about to move. The other cars are on `others`, or in the car park."""
    positions = (at, *others, 0, 0, 0)[: len(cash)]
    return State.restore(ruleset, Snapshot(cash, positions, sites, mover=0, seat=0, die=Die.MOVE, **more))


def play(state, *steps):
    """Apply steps in the notation, checking whose each is. Returns their events."""
    events = []
    for step in map(parse_step, steps):
        assert state.seat == step.seat, f"{step} in {state}"
        events += state.trace(step.what)
    return events


def list_legal(state):
    return [str(action) for action in state.legal_actions()]


def is_to_move(state, seat):
    return state.die is Die.MOVE and state.seat == seat


def random_step(state, rng):
    return rng.choice(state.faces() or state.legal_actions())


def iter_positions(ruleset, seats, seed):
    """Every position of a random game, the last included. The state is reused."""
    state, rng = State(ruleset, seats), random.Random(seed)
    yield state
    while not state.is_over:
        state.apply(random_step(state, rng))
        yield state


def record_game(decide, ruleset=CLASSIC, players=("Ada", "Bo", "Cy"), faults=()):
    state, dice, steps = State(ruleset, len(players)), Dice(SEED), []
    while not state.is_over:
        steps.append(Step(state.seat, dice.roll(state) if state.is_chance else decide(state)))
        state.apply(steps[-1].what)
    return Replay.of_steps(ruleset, SEED, players, steps, faults)
