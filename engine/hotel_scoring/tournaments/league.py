"""League standings and cross-tables: round robins, groups and Swiss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from itertools import permutations
from math import lcm

from hotel_scoring.tournaments.history import TWELFTHS, History
from hotel_scoring.tournaments.outcomes import Outcome, get_outcome
from hotel_scoring.tournaments.plan import Format


class Criterion(StrEnum):
    """The criteria that order a league, by priority. Swiss uses `OPPONENTS` for `HEAD_TO_HEAD`."""

    AVERAGE = "average"
    HEAD_TO_HEAD = "head_to_head"
    OPPONENTS = "opponents"
    GAME_RATIO = "game_ratio"
    SEEDING = "seeding"


@dataclass(frozen=True)
class LeagueRow:
    entrant: int
    place: int | None
    """From 1 in its group, and never shared. None for an entrant who left: these come last."""
    played: int
    """Tables that count, and byes in Swiss."""
    byes: int
    points: float
    """A table gives the share of its opponents that finished below, with half for a draw: 0 to 1."""
    average: float
    """`points` divided by `played`."""
    tie_break: float
    """Swiss: the mean `average` of its opponents. Otherwise its score against those level on `average`."""
    game_ratio: float
    """Games won, divided by what an average entrant would win at the same tables."""
    ahead_by: Criterion | None
    """What puts it above the next row. None if no placed row follows."""


@dataclass(frozen=True)
class Meeting:
    """An entry of a cross-table: one table at which an entrant met an opponent."""

    round: int
    table: int
    points: float
    """Games that the entrant won there."""
    opponent_points: float
    score: float | None
    """1 if it finished above the opponent, 0.5 level and 0 below. None while the table is open."""


@dataclass
class _Tally:
    played: int = 0
    byes: int = 0
    twelfths: int = 0
    games_won: int = 0
    games_expected: int = 0
    duels: list[tuple[int, int]] = field(default_factory=list)
    """An opponent, and the halves of a point taken from it."""

    @property
    def average(self) -> Fraction:
        return Fraction(self.twelfths, TWELFTHS * self.played or 1)


def rank_league(history: History, groups: Sequence[Sequence[int]]) -> tuple[tuple[LeagueRow, ...], ...]:
    """Return each group's rows, best first. Leaving during a later knock-out does not change them."""
    gone = history.gone_before(len(history.league_rounds) + 1)
    swiss = history.plan.format is Format.SWISS
    tallies = _tally_league(history, excluded=set() if swiss else gone)
    averages = [tally.average for tally in tallies]
    # Whole numbers, since fractions are slow to add and compare.
    unit = lcm(*(average.denominator for average in averages))
    levels = [int(average * unit) for average in averages]

    def sort_keys(entrant: int) -> tuple[Fraction, Fraction, Fraction, int]:
        tally = tallies[entrant]
        if swiss:
            tie_break = Fraction(sum(levels[other] for other, _ in tally.duels), unit * len(tally.duels) or 1)
        else:
            level = [halves for other, halves in tally.duels if levels[other] == levels[entrant]]
            tie_break = Fraction(sum(level), 2 * len(level)) if level else Fraction(1, 2)
        return averages[entrant], tie_break, Fraction(tally.games_won, tally.games_expected or 1), -entrant

    second = Criterion.OPPONENTS if swiss else Criterion.HEAD_TO_HEAD
    criteria = (Criterion.AVERAGE, second, Criterion.GAME_RATIO, Criterion.SEEDING)

    def rows(group: Sequence[int]) -> Iterator[LeagueRow]:
        ranked = sorted(((e not in gone, sort_keys(e), e) for e in group), reverse=True)
        for place, (present, own, entrant) in enumerate(ranked, 1):
            ahead_by = None
            if place < len(ranked) and ranked[place][0]:
                ahead_by = next(c for c, a, b in zip(criteria, own, ranked[place][1], strict=True) if a != b)
            tally = tallies[entrant]
            yield LeagueRow(
                entrant=entrant,
                place=place if present else None,
                played=tally.played,
                byes=tally.byes,
                points=tally.twelfths / TWELFTHS,
                average=float(own[0]),
                tie_break=float(own[1]),
                game_ratio=float(own[2]),
                ahead_by=ahead_by,
            )

    return tuple(tuple(rows(group)) for group in groups)


def _tally_league(history: History, excluded: set[int]) -> list[_Tally]:
    tallies = [_Tally() for _ in history.entrants]
    for played in history.league_rounds:
        for entrant in played.byes:
            tallies[entrant].byes += 1
            if history.plan.format is Format.SWISS:
                tallies[entrant].played += 1
                tallies[entrant].twelfths += TWELFTHS
    for _, _, outcome in _league_outcomes(history):
        seats = zip(outcome.table.entrants, outcome.ranks, outcome.twelfths, strict=True)
        counted = [seat for seat in seats if seat[0] not in excluded]
        if outcome.decided_by is None or len(counted) < 2:
            continue
        expected = TWELFTHS * outcome.games // len(outcome.ranks)
        for entrant, rank, won in counted:
            duels = [(other, _half_points(rank, theirs)) for other, theirs, _ in counted if other != entrant]
            tally = tallies[entrant]
            tally.played += 1
            tally.twelfths += TWELFTHS * sum([halves for _, halves in duels]) // (2 * len(duels))
            tally.duels += duels
            if outcome.was_played:
                tally.games_won += won
                tally.games_expected += expected
    return tallies


def cross_table(history: History) -> dict[tuple[int, int], list[Meeting]]:
    cells: defaultdict[tuple[int, int], list[Meeting]] = defaultdict(list)
    for number, index, outcome in _league_outcomes(history):
        seats = zip(outcome.table.entrants, outcome.ranks, outcome.points, strict=True)
        for (entrant, rank, points), (other, their_rank, their_points) in permutations(seats, 2):
            score = _half_points(rank, their_rank) / 2 if outcome.decided_by else None
            cells[entrant, other].append(Meeting(number, index, points, their_points, score))
    return dict(cells)


def _league_outcomes(history: History) -> Iterator[tuple[int, int, Outcome]]:
    for number, played in enumerate(history.league_rounds, 1):
        for index, table in enumerate(played.tables):
            yield number, index, get_outcome(history, number, table)


def _half_points(rank: int, other: int) -> int:
    return (rank < other) + (rank <= other)
