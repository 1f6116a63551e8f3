"""A version's record against each opponent that it has met in a season."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.results import Exclusions, matches_of, pieces


@dataclass
class Record:
    """`won`, `drawn` and `lost` are matches in which it took more, as many or fewer games than the other."""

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
        """Its part of the games that either of the two won."""
        together = self.points + self.opponent_points
        return self.points / together if together else None


def records_of(season: Season, version_id: int) -> list[Record]:
    """The most frequent opponent first. Only matches that count are counted."""
    records: dict[int, Record] = defaultdict(Record)
    tables = chain.from_iterable(pieces(matches_of(*season.contest_ids).of_version(version_id)))
    for table in filter(Exclusions(season).spare, tables):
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
