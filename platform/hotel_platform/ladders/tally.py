"""The running totals of a contest's results, which a scheduler keeps so that a refit reads only new ones."""

from collections import defaultdict
from dataclasses import asdict, dataclass

from hotel_platform.jobs.models import JobState
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.ladders.selectors.results import (
    MATCHES_PER_QUERY,
    Exclusions,
    Score,
    get_matches,
    read_tables,
    to_match_result,
)
from hotel_platform.matches.models import Contest, MatchQuerySet
from hotel_scoring.ratings import Rating, Tally


@dataclass
class Totals:
    games: int = 0
    points: float = 0.0
    places: float = 0.0
    faults: int = 0
    luck: float | None = None

    def add(self, score: Score) -> None:
        self.games += score.games
        self.points += score.points
        self.places += score.mean_place * score.games
        self.faults += score.faults
        if (luck := score.luck) is not None:
            self.luck = (self.luck or 0.0) + luck

    def to_standing(self, season: Season, version_id: int, rating: Rating) -> Standing:
        """Return an unranked standing."""
        return Standing(
            season=season,
            version_id=version_id,
            tied_with_next=False,
            **asdict(rating),
            games=self.games,
            win_rate=self.points / self.games,
            skill_score=None if self.luck is None else (self.points - self.luck) / self.games,
            mean_place=self.places / self.games,
            fault_rate=self.faults / self.games,
        )


class ContestTally:
    """The matches of a contest that are scored and that no ruling excludes.

    Results arrive in any order, but a ladder makes its matches under its lock, so they appear in the order
    of their ids. It is therefore enough to remember the last id, and the earlier ones that had no result.
    """

    def __init__(self, contest_id: int, exclusions: Exclusions) -> None:
        self.results = Tally()
        self.totals: defaultdict[int, Totals] = defaultdict(Totals)
        self.matches = 0
        """The number of scored matches, including those that rulings exclude."""
        self._contest_id, self._exclusions = contest_id, exclusions
        self._revision = self._last_id = 0
        self._waiting: set[int] = set()

    def is_valid_for(self, contest: Contest, exclusions: Exclusions) -> bool:
        """A match cannot be taken out again. The revision falls only if the database has been restored."""
        return (contest.pk, exclusions) == (
            self._contest_id,
            self._exclusions,
        ) and contest.revision >= self._revision

    def catch_up(self, revision: int) -> None:
        """Add the new results. After an error the tally must not be used again."""
        self._revision, matches, waiting = revision, get_matches(self._contest_id), sorted(self._waiting)
        for start in range(0, len(waiting), MATCHES_PER_QUERY):
            self._read(matches.filter(pk__in=waiting[start : start + MATCHES_PER_QUERY]))
        while ids := self._read(matches.filter(pk__gt=self._last_id)):
            self._last_id = ids[-1]

    def _read(self, matches: MatchQuerySet) -> list[int]:
        rows = list(
            matches.order_by("pk").values_list("pk", "job__state", "is_awaiting_luck")[:MATCHES_PER_QUERY]
        )
        scored = [
            pk for pk, state, is_awaiting_luck in rows if state == JobState.DONE and not is_awaiting_luck
        ]
        # An abandoned match keeps waiting, because an operator may retry it.
        self._waiting.update(pk for pk, _, _ in rows)
        self._waiting.difference_update(scored, (pk for pk, state, _ in rows if state == JobState.CANCELLED))
        self.matches += len(scored)
        tables = list(filter(self._exclusions.allow, read_tables(scored)))
        self.results.add(map(to_match_result, tables))
        for table in tables:
            for score in table:
                self.totals[score.version_id].add(score)
        return [pk for pk, _, _ in rows]
