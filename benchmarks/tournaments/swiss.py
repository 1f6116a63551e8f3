"""The CPU time to pair a Swiss round of 500 entrants, against one of 50.

    python -m benchmarks.tournaments.swiss

Results are random and each owner has three bots. The time is all of `due()`, standings included.
"""

import random
import time
from itertools import combinations

from hotel_scoring.tournaments import (
    Entrant,
    Format,
    MatchDue,
    MatchResult,
    PairRound,
    Plan,
    PlayMatches,
    Tournament,
)

ROUNDS = 9
REPEATS = 5


def random_result(match: MatchDue, rng: random.Random) -> MatchResult:
    size = len(match.entrants)
    twelfths = tuple((12 * size * (rank == 0),) for rank in range(size))
    places = tuple(size * (rank + 1) for rank in range(size))
    return MatchResult(tuple(rng.sample(match.entrants, size)), twelfths, places)


def pairing_seconds(tournament: Tournament) -> float:
    start = time.process_time()
    tournament.due()
    return time.process_time() - start


def measure(count: int, size: int) -> tuple[float, int, int]:
    """The slowest round's time, and the rematches and tables with a shared owner in all rounds."""
    entrants = tuple(Entrant(f"bot-{n}", f"owner-{n // 3}") for n in range(count))
    tournament = Tournament(
        Plan(format=Format.SWISS, table_size=size, rounds=ROUNDS, league_deals=1), entrants
    )
    rng, slowest = random.Random(count), 0.0
    while isinstance(due := tournament.due(), PairRound | PlayMatches):
        if isinstance(due, PairRound):
            slowest = max(slowest, min(pairing_seconds(tournament) for _ in range(REPEATS)))
            tournament = tournament.with_round(due)
        else:
            for match in due.matches:
                tournament = tournament.with_result(match, random_result(match, rng))
    tables = [table for played in tournament.rounds for table in played.tables]
    pairs = [pair for table in tables for pair in combinations(table.entrants, 2)]
    return slowest, len(pairs) - len(set(pairs)), sum(bool(tournament.shared_owners(t)) for t in tables)


def main() -> None:
    print(f"The slowest of {ROUNDS} rounds.\n")
    print("| Table | 50 entrants | 500 entrants | Ratio | Rematches (50, 500) | Shared owners (50, 500) |")
    print("|---|---|---|---|---|---|")
    for size in (2, 3, 4):
        small, large = measure(50, size), measure(500, size)
        print(
            f"| {size} | {small[0] * 1000:.1f} ms | {large[0] * 1000:.1f} ms | {large[0] / small[0]:.1f} "
            f"| {small[1]}, {large[1]} | {small[2]}, {large[2]} |"
        )


if __name__ == "__main__":
    main()
