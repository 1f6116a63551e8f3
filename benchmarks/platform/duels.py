"""What a duel with each default boss costs, and how likely an author is to win it.

    python -m benchmarks.platform.duels

It plays a few deals against each boss to time a game, and counts the deals that the test takes on simulated
results. The times leave out the author's own bot, its sandbox, and measuring luck.
"""

import time
from random import Random
from statistics import median

from hotel_bot.tuning import win_rates
from hotel_scoring.sequential import SequentialTest, Verdict

MARGIN, MAX_DEALS = 0.1, 400
TIMED_DEALS = {"random": 50, "builder": 50, "search": 5, "master": 20}
RUNS = 200


def run_test(share: float, rng: Random) -> tuple[int, bool]:
    """Plain points from independent games, which is noisier than skill scores are."""
    test, deals = SequentialTest(margin=MARGIN, max_deals=MAX_DEALS), 1
    while not test.add(sum(rng.random() < share for _ in range(2)) - 1):
        deals += 1
    return deals, test.verdict is Verdict.STRONGER


def main() -> None:
    for boss, deals in TIMED_DEALS.items():
        start = time.process_time()
        win_rates(["house:builder", f"house:{boss}"], deals=deals)
        seconds = (time.process_time() - start) / deals
        print(f"house:{boss}: {seconds:.3f} s a deal, and {seconds * MAX_DEALS:.0f} s at the cap")
    rng = Random(0)
    for share in (0.1, 0.4, 0.5, 0.55, 0.6, 0.7, 0.9):
        lengths, beaten = zip(*(run_test(share, rng) for _ in range(RUNS)), strict=True)
        print(
            f"Winning {share:.0%}: a median of {median(lengths):.0f} deals, {sum(beaten) / RUNS:.0%} beat it"
        )


if __name__ == "__main__":
    main()
