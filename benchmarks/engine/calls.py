"""Times the engine calls that bots, the referee and the platform make most often, in microseconds."""

import json
import random
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path

from hotel_engine import Action, Dice, Replay, Roll, State, load_replay, load_ruleset, parse_step

CLASSIC = load_ruleset("classic")
EXAMPLE = Path(__file__).parents[2] / "tests/engine/data/example-replay.json"
_IMPORT = "import time; t = time.process_time(); import hotel_engine; print(time.process_time() - t)"


def make_chooser(seed: int) -> Callable[[Sequence[Action | Roll]], Action | Roll]:
    return random.Random(seed).choice


def mid_game(seed: int) -> State:
    """A four-seat game after 150 random steps."""
    state, choice = State(CLASSIC, 4), make_chooser(seed)
    for _ in range(150):
        if not state.is_over:
            state.apply(choice(state.legal_actions() or state.faces()))
    return state


def cpu_seconds(call: Callable[[], object], times: int = 1) -> float:
    """For all the calls together, with the garbage collector on, as it is in a bot."""
    return timeit.timeit(call, "import gc; gc.enable()", time.process_time, times)


def measure_calls() -> dict[str, float]:
    state, start, dice, game = mid_game(1), State(CLASSIC, 4), Dice("0" * 32), load_replay(EXAMPLE)
    snapshot = state.save()
    calls: dict[str, tuple[Callable[[], object], int]] = {
        "`state.copy()`": (state.copy, 10_000),
        "`state.save()`": (state.save, 2000),
        "`State.restore(...)`": (lambda: State.restore(CLASSIC, snapshot), 2000),
        "`dice.roll(state)`": (lambda: dice.roll(start), 5000),
        "`parse_step(text)`, seen before": (lambda: parse_step("0 plan royal 2"), 10_000),
        f"`Replay.of_steps(...)`, {len(game.steps)} steps": (
            lambda: Replay.of_steps(game.ruleset, game.seed, game.players, game.steps),
            20,
        ),
        "`win_shares(100, seed)`, four seats from the start": (lambda: start.win_shares(100, 1), 1),
    }
    seconds = {
        name: statistics.median(cpu_seconds(call, times) / times for _ in range(7))
        for name, (call, times) in calls.items()
    }
    imports = [float(subprocess.check_output([sys.executable, "-c", _IMPORT])) for _ in range(7)]
    seconds["`import hotel_engine`, in a new interpreter"] = statistics.median(imports)
    return {name: 1e6 * cost for name, cost in seconds.items()}


if __name__ == "__main__":
    print(json.dumps(measure_calls()))
