"""Reading the results that count."""

from collections.abc import Iterator
from itertools import groupby
from typing import Final, NamedTuple

from hotel_platform.ladders.models import Ruling, Season
from hotel_platform.matches.models import Entrant, Match, MatchQuerySet
from hotel_scoring.ratings import MatchResult

# Results are read in pieces: on SQLite, nobody can commit while a query runs.
MATCHES_PER_QUERY: Final = 500


class Score(NamedTuple):
    """The fields of an `Entrant` that has played."""

    match_id: int
    version_id: int
    rank: int
    deal_points: list[float]
    games: int
    points: float
    mean_place: float
    faults: int


class Exclusions:
    """What the rulings in force take out of a season: void matches, and all of a disqualified version's."""

    def __init__(self, season: Season) -> None:
        rulings = list(Ruling.objects.in_force(season).values_list("match", "version"))
        self.matches = {match for match, _ in rulings if match}
        self.versions = {version for _, version in rulings if version}

    def spare(self, table: list[Score]) -> bool:
        is_void = table[0].match_id in self.matches
        return not is_void and self.versions.isdisjoint(score.version_id for score in table)


def matches_of(*contest_ids: int) -> MatchQuerySet:
    return Match.objects.public().filter(contest__in=contest_ids)


def counted_matches(season: Season, *contest_ids: int) -> MatchQuerySet:
    out = Exclusions(season)
    tainted = Entrant.objects.filter(version__in=out.versions).values("match")
    return matches_of(*contest_ids).exclude(pk__in=out.matches).exclude(pk__in=tainted)


def pieces(matches: MatchQuerySet, after: int = 0) -> Iterator[list[list[Score]]]:
    """The tables of those that have a result, oldest first, a few hundred at a time."""
    all_ids = matches.order_by("pk").values_list("pk", flat=True)
    while ids := list(all_ids.filter(pk__gt=after)[:MATCHES_PER_QUERY]):
        after = ids[-1]
        played = Entrant.objects.filter(match__in=ids, rank__isnull=False).order_by("match_id", "position")
        scores = map(Score._make, played.values_list(*Score._fields))
        yield [list(table) for _, table in groupby(scores, lambda score: score.match_id)]


def as_result(table: list[Score]) -> MatchResult:
    deals = zip(*(score.deal_points for score in table), strict=True)
    return MatchResult([score.version_id for score in table], list(deals))
