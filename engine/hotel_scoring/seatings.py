"""The seating of each sitting, and the seeds of the deals. Every entrant gets every seat's luck once."""

import hashlib
from collections.abc import Iterable


def seating(entrants: int, sitting: int) -> tuple[int, ...]:
    """The entrant at each seat. A match has one sitting per entrant; the order round the table is kept."""
    return tuple((seat + sitting) % entrants for seat in range(entrants))


def deal_seeds(seed: str, deals: int) -> list[str]:
    """The seeds of the first deals of `hotel play --seed`."""
    return [hashlib.sha256(f"deal:{seed}:{deal}".encode()).hexdigest()[:32] for deal in range(deals)]


def seed_commitment(seeds: Iterable[str]) -> str:
    """What a match publishes before it is played: the SHA-256 of its seeds, joined by commas."""
    return hashlib.sha256(",".join(seeds).encode()).hexdigest()
