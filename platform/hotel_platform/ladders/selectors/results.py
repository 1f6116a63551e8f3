"""Reading a season's match results, and the figures that come directly from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Final, NamedTuple

from django.db.models import Count, QuerySet

from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import JobState
from hotel_platform.ladders.models import Ruling, Season, Standing, Suspicion
from hotel_platform.matches.models import Contest, Entrant, Match, MatchQuerySet
from hotel_scoring.ratings import MatchResult

# Results are read in batches, because on SQLite nobody can commit while a query runs.
MATCHES_PER_QUERY: Final = 500


class Score(NamedTuple):
    """The result columns of an `Entrant`. A match's list of these is called a table."""

    match_id: int
    version_id: int
    rank: int
    deal_points: list[float]
    games: int
    points: float
    mean_place: float
    faults: int
    deal_luck: list[float]

    @property
    def luck(self) -> float | None:
        return sum(self.deal_luck) if self.deal_luck else None


@dataclass
class Exclusions:
    """The matches that rulings remove from a season: void ones, and all those of disqualified versions."""

    matches: set[int]
    versions: set[int]

    def __init__(self, season: Season) -> None:
        rulings = list(Ruling.objects.in_force(season).values_list("match", "version"))
        self.matches = {match for match, _ in rulings if match}
        self.versions = {version for _, version in rulings if version}

    def allow(self, table: list[Score]) -> bool:
        is_void = table[0].match_id in self.matches
        return not is_void and self.versions.isdisjoint(score.version_id for score in table)


def get_matches(*contest_ids: int) -> MatchQuerySet:
    return Match.objects.filter(contest__in=contest_ids, is_held=False)


def iter_batches(matches: MatchQuerySet, after: int = 0) -> Iterator[list[list[Score]]]:
    """Yield the finished matches' tables in batches, oldest first."""
    all_ids = matches.order_by("pk").values_list("pk", flat=True)
    while ids := list(all_ids.filter(pk__gt=after)[:MATCHES_PER_QUERY]):
        after = ids[-1]
        yield read_tables(ids)


def read_tables(match_ids: Sequence[int]) -> list[list[Score]]:
    """Return the tables of those matches that have finished."""
    played = Entrant.objects.filter(match__in=match_ids, rank__isnull=False).order_by("match_id", "position")
    scores = map(Score._make, played.values_list(*Score._fields))
    return [list(table) for _, table in groupby(scores, lambda score: score.match_id)]


def to_match_result(table: list[Score]) -> MatchResult:
    deals = zip(*(score.deal_points for score in table), strict=True)
    luck = zip(*(score.deal_luck for score in table), strict=True)
    return MatchResult([score.version_id for score in table], list(deals), list(luck))


def has_skill_scores(standings: Iterable[Standing]) -> bool:
    return any(standing.skill_score is not None for standing in standings)


@dataclass
class HeadToHeadRecord:
    """`won`, `drawn` and `lost` count matches in which a version won more, as many or fewer games."""

    won: int = 0
    drawn: int = 0
    lost: int = 0
    games: int = 0
    points: float = 0.0
    opponent_points: float = 0.0
    opponent: Version | None = None

    @property
    def matches(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def share(self) -> float | None:
        """The version's share of the games that either of the two won."""
        together = self.points + self.opponent_points
        return self.points / together if together else None


def get_head_to_head(season: Season, version_id: int) -> list[HeadToHeadRecord]:
    """Return a record for each opponent, the most frequent first. Excluded matches are left out."""
    records: dict[int, HeadToHeadRecord] = defaultdict(HeadToHeadRecord)
    tables = chain.from_iterable(iter_batches(get_matches(*season.contest_ids).of_version(version_id)))
    for table in filter(Exclusions(season).allow, tables):
        own = next(score for score in table if score.version_id == version_id)
        for other in (score for score in table if score.version_id != version_id):
            record, lead = records[other.version_id], round(own.points - other.points, 6)
            record.won += lead > 0
            record.drawn += lead == 0
            record.lost += lead < 0
            record.games += own.games
            record.points += own.points
            record.opponent_points += other.points
    opponents = Version.objects.for_display().in_bulk(records)
    for opponent_id, record in records.items():
        record.opponent = opponents[opponent_id]
    return [records[key] for key in sorted(records, key=lambda key: (-records[key].matches, key))]


def has_pending_results(contest: Contest) -> bool:
    """Return whether a match is still to be played, or to have its luck measured."""
    return contest.matches.unfinished().exists() or contest.matches.awaiting_luck().exists()


def get_final_progress(season: Season) -> tuple[int, int]:
    """Return how many seats of the final run have been played, and how many there are in total."""
    played, each = count_final_matches(season, JobState.DONE), season.final_matches or 0
    versions = list(season.entries.values_list("version", flat=True))
    return sum(min(played[version], each) for version in versions), each * len(versions)


def get_valid_final_matches(season: Season, *states: str) -> MatchQuerySet:
    """Return the final's matches whose job is in one of these states, and that no ruling excludes."""
    exclusions = Exclusions(season)
    disqualified = Entrant.objects.filter(version__in=exclusions.versions).values("match")
    matches = get_matches(season.playing_contest.pk).filter(job__state__in=states)
    return matches.exclude(pk__in=exclusions.matches).exclude(pk__in=disqualified)


def count_final_matches(season: Season, *states: str) -> Counter[int]:
    """Count each version's matches among `get_valid_final_matches`."""
    entrants = Entrant.objects.filter(match__in=get_valid_final_matches(season, *states))
    return Counter(dict(entrants.order_by().values_list("version").annotate(Count("pk"))))


def get_suspicions(season: Season) -> QuerySet[Suspicion]:
    """Return the feeder report's rows, the strongest evidence first."""
    authors = [f"{who}__bot__{author}" for who in ("feeder", "partner") for author in ("owner", "team")]
    return Suspicion.objects.filter(report=season.pk).select_related(*authors).order_by("pk")
