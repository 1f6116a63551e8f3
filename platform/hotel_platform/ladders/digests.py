"""What ladders take from each match as its result is accepted."""

from collections.abc import Callable, Sequence
from dataclasses import astuple

from hotel_engine import Replay
from hotel_platform.ladders.benching import bench_faulty
from hotel_platform.ladders.models import MatchPayments
from hotel_platform.matches.models import Match
from hotel_scoring.collusion import summarise_payments


def digest_ladder_match(match: Match, games: Sequence[tuple[int, Replay]]) -> Callable[[], object]:
    if match.contest is None or match.contest.kind != "ladder":
        return lambda: None
    # Two seats have no third party to cheat.
    payments = [astuple(each) for each in summarise_payments(games)] if match.seats > 2 else []

    def store() -> None:
        if payments:
            MatchPayments.objects.create(match=match, rows=payments)
        bench_faulty(match)

    return store


DIGESTS = [digest_ladder_match]
