"""The clock on an overloaded machine: python -m benchmarks.referee.clock [GAMES]

Four busy processes run for each core. A bot that uses half its allowance must never time out, and one
that uses double always must. Each burns its share of the game's time at its first decision, and of a
decision's time at every one. As many tables as busy processes play at once, on top of those, which
takes about ten minutes on two cores.
"""

import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

from benchmarks.referee.sittings import play_sitting, sandboxed_bot
from hotel_contracts.limits import Limits
from hotel_workers.referee import PlayedGame
from hotel_workers.referee.entrants import house_entrant
from hotel_workers.referee.remote import MAX_FAULTS

_BURNER = """\
import time
from hotel_bot import Bot, run

class Burner(Bot):
    def start_game(self, state):
        self.until = time.process_time() + {game}

    def decide(self, state):
        self.until += {decision}
        while time.process_time() < self.until:
            pass
        return state.sensible_action()

run(Burner)
"""


def _count_outcomes(share: float, first: int, deals: int) -> Counter[str]:
    limits, counts = Limits(), Counter[str]()

    def count(game: PlayedGame) -> None:
        counts[str(game.faults[0].kind) if game.faults else "no fault"] += 1

    source = _BURNER.format(game=share * limits.game_seconds, decision=share * limits.decision_seconds)
    with sandboxed_bot(source) as bot:
        play_sitting([bot, house_entrant("builder")], deals, count, seed=f"{first:x}")
    return counts


def play_games(share: float, games: int, tables: int) -> Counter[str]:
    # A bot that keeps faulting is not started again in its sitting, and those games would prove nothing.
    deals = MAX_FAULTS if share > 1 else 8
    with ProcessPoolExecutor(tables, get_context("spawn")) as pool:
        sittings = [
            pool.submit(_count_outcomes, share, n, min(deals, games - n)) for n in range(0, games, deals)
        ]
        return sum((sitting.result() for sitting in sittings), Counter[str]())


def main(games: int) -> int:
    busy = 4 * len(os.sched_getaffinity(0))
    with ExitStack() as stack:
        for _ in range(busy):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        half = play_games(0.5, games, busy)
        print(f"With {busy} busy processes, half the allowance: {dict(half)}", flush=True)
        double = play_games(2, games, busy)
        print(f"With {busy} busy processes, double the allowance: {dict(double)}")
    return 0 if half["no fault"] == double["timeout"] == games else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
