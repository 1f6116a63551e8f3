"""Turns results and faults into scores. Only wins count, because points for places would reward passivity."""

from collections.abc import Iterable
from dataclasses import dataclass

from hotel_engine import Fault, Result
from hotel_scoring.seatings import seating


@dataclass(frozen=True)
class GameScore:
    """One seat's outcome in one game."""

    place: int
    points: float
    faulted: bool


def score_game(result: Result, faults: Iterable[Fault] = ()) -> tuple[GameScore, ...]:
    """Return each seat's score. First place gets 1 point, split if shared.

    A seat that faulted gets 0, and is placed below all who did not, the earliest fault last.
    """
    fault_step = {fault.seat: fault.step for fault in faults}
    keys = [
        (1, -fault_step[seat]) if seat in fault_step else (0, place)
        for seat, place in enumerate(result.places)
    ]
    places = [1 + sum(other < key for other in keys) for key in keys]
    winners = [seat for seat, place in enumerate(places) if place == 1 and seat not in fault_step]
    return tuple(
        GameScore(place, 1 / len(winners) if seat in winners else 0.0, seat in fault_step)
        for seat, place in enumerate(places)
    )


@dataclass(frozen=True)
class MatchScore:
    """One entrant's totals in a match. `rank` goes by points, then mean place, and may be shared."""

    rank: int
    points: float
    games: int
    mean_place: float
    faults: int


def score_match(entrants: int, games: Iterable[tuple[int, tuple[GameScore, ...]]]) -> tuple[MatchScore, ...]:
    """Return each entrant's totals. Each game (at least one) is given as its sitting and its `score_game`."""
    played: list[list[GameScore]] = [[] for _ in range(entrants)]
    for sitting, scores in games:
        for entrant, score in zip(seating(entrants, sitting), scores, strict=True):
            played[entrant].append(score)
    # Counted in twelfths, which can represent any split among four, so that equal scores compare equal.
    keys = [(-sum(round(12 * s.points) for s in own), sum(s.place for s in own)) for own in played]
    return tuple(
        MatchScore(
            rank=1 + sum(other < key for other in keys),
            points=-key[0] / 12,
            games=len(own),
            mean_place=key[1] / len(own),
            faults=sum(score.faulted for score in own),
        )
        for own, key in zip(played, keys, strict=True)
    )
