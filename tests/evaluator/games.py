from random import Random

from hotel_engine import Dice, Fault, FaultKind, Replay, State, Step, load_ruleset, stand_in_action


def play(seed, seats=2, ruleset="classic", faults=None):
    """A game by rule of thumb. `faults` maps a seat to the step from which the stand-in plays it."""
    rules = load_ruleset(ruleset) if isinstance(ruleset, str) else ruleset
    faults, seed = faults or {}, f"{seed:032x}"
    state, dice, steps = State(rules, seats), Dice(seed), []
    while not state.is_over:
        if state.is_chance:
            what = dice.roll(state)
        else:
            has_faulted = len(steps) >= faults.get(state.seat, float("inf"))
            what = stand_in_action(state) if has_faulted else state.sensible_action()
        steps.append(Step(state.seat, what))
        state.apply(what)
    recorded = [Fault(seat, step, FaultKind.CRASH) for seat, step in faults.items()]
    return Replay.of_steps(rules, seed, "abcd"[:seats], steps, recorded)


def positions(replay):
    return [State(replay.ruleset, len(replay.players)), *(state.copy() for _, _, state in replay.walk())]


def random_positions(ruleset, seats, seed):
    state, rng = State(load_ruleset(ruleset), seats), Random(seed)
    states = [state.copy()]
    while not state.is_over:
        state.apply(state.random_roll(rng) if state.is_chance else rng.choice(state.legal_actions()))
        states.append(state.copy())
    return states
