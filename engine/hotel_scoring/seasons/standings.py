"""Recomputes a season's ratings from its verified matches, and checks each revision of its standings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise, zip_longest
from typing import Final

from hotel_scoring.podium import estimate_podium
from hotel_scoring.ratings import MatchResult, Rating, fit_ratings, get_sort_key, rate_against_field
from hotel_scoring.scores import MatchScore
from hotel_scoring.seasons.archive import Entry, Revision, Row, Season

TOLERANCE: Final = 1e-4
"""How far a stated figure may be from the recomputed one. The last digits of a fit depend on the machine."""
CERTAINTY_TOLERANCE: Final = 0.03
"""The podium's certainty is sampled, and another release of NumPy may draw other samples."""

_Score = tuple[MatchScore, float | None]
"""A version's score in a match, and its luck if that was measured."""


@dataclass(frozen=True)
class PlayedMatch:
    """What a match's replays give."""

    result: MatchResult
    scores: tuple[MatchScore, ...]


class StandingsChecker:
    """`played` has every match that the season lists, by id. Call `check` for each revision in order."""

    def __init__(self, season: Season, played: Mapping[int, PlayedMatch]) -> None:
        self._season, self._played = season, played
        counted = [
            played[match]
            for match in season.final_run
            if season.counts_in_final(match, played[match].result.entrants)
        ]
        self._ratings = fit_ratings((match.result for match in counted), season.reference, exact=True)
        self._scores = _group_scores(counted)
        absent = {*season.benched, *season.disqualified_at_close}
        self._field = {*season.sealed, *self._scores} - absent
        self._figures: dict[int, dict[str, float | None]] = {}
        self._first_ties: dict[tuple[int, int], bool] = {}
        self._time = season.closed_at

    def check(self, number: int, revision: Revision) -> Iterator[str]:
        season = self._season
        if number == 1:
            for version in sorted(self._field):
                yield from self._add(version, self._ratings.get(version), self._scores[version])
            yield from self._check_certainty()
        for entry in season.entries:
            if 1 < entry.first_revision == number and entry.version not in self._figures:
                yield from self._add_late(entry)
        if revision.created_at < self._time:
            yield "it is dated before the close, or before the previous revision."
        self._time = revision.created_at

        rows = {row.version: row for row in revision.rows}
        if len(rows) < len(revision.rows):
            yield "a version has two rows."
        for version in sorted(self._figures.keys() - rows.keys()):
            yield f"{season.quote(version)} has no row."
        for row in rows.values():
            yield from self._check_figures(row)
        if wrong_ranks := list(self._check_ranks(number, revision, rows.values())):
            yield from wrong_ranks
        elif rows.keys() == self._figures.keys():
            yield from self._check_ties(number, revision.leaderboard)
        if number == season.revisions:
            yield from self._check_is_latest(revision)

    def _check_certainty(self) -> Iterator[str]:
        if run := self._season.podium_run:
            found = estimate_podium(self._ratings, self._field & self._ratings.keys()).certainty
            if abs(run.certainty - found) > CERTAINTY_TOLERANCE:
                yield f"the podium's certainty is given as {run.certainty:g}, but the games give {found:g}."

    def _add(self, version: int, rating: Rating | None, played: Sequence[_Score]) -> Iterator[str]:
        scores, luck = [score for score, _ in played], [own for _, own in played if own is not None]
        if len(scores) < (needed := self._season.matches_per_version):
            yield f"{self._season.quote(version)} has {len(scores)} matches that count, and needs {needed}."
        if rating and scores:
            games, points = sum(score.games for score in scores), sum(score.points for score in scores)
            self._figures[version] = asdict(rating) | {
                "games": games,
                "win_rate": points / games,
                "skill_score": (points - sum(luck)) / games if luck else None,
                "mean_place": sum(score.mean_place * score.games for score in scores) / games,
                "fault_rate": sum(score.faults for score in scores) / games,
            }

    def _add_late(self, entry: Entry) -> Iterator[str]:
        matches = [self._played[match] for match in entry.matches]
        scores = _group_scores(matches)
        field = {version: self._ratings[version] for version in self._field if version in self._ratings}
        if outsiders := scores.keys() - field.keys() - {entry.version}:
            name, outsider = self._season.quote(entry.version), self._season.quote(min(outsiders))
            yield f"{name} played {outsider}, which the final run did not rank."
            return
        results = (match.result for match in matches)
        rating = rate_against_field(results, entry.version, field) if matches else None
        yield from self._add(entry.version, rating, scores[entry.version])

    def _check_figures(self, row: Row) -> Iterator[str]:
        name = self._season.quote(row.version)
        if row.version not in self._figures:
            yield f"{name} has a row, but is not among the versions that were rated."
            return
        wrong = [
            f"{column} {_format(stated)}, but the games give {_format(found)}"
            for column, found in self._figures[row.version].items()
            if _differ(stated := getattr(row, column), found)
        ]
        if wrong:
            yield f"{name} has {'; '.join(wrong)}."

    def _check_ranks(self, number: int, revision: Revision, rows: Iterable[Row]) -> Iterator[str]:
        season = self._season
        counting = {entry.version for entry in season.entries if entry.counts_in(number)}
        unranked = {entry.version: "does not count in this revision" for entry in season.entries}
        unranked = {version: why for version, why in unranked.items() if version not in counting}
        for ruling in season.rulings if number > 1 else ():
            if (
                ruling.version
                and ruling.made_at > season.closed_at
                and ruling.is_in_force(revision.created_at)
            ):
                unranked[ruling.version] = "is disqualified"
        rank = 0
        for row in sorted(rows, key=_order):
            name = season.quote(row.version)
            if row.version in unranked:
                if row.rank:
                    yield f"{name} has rank {row.rank}, but {unranked[row.version]}."
            elif row.rank != (rank := rank + 1):
                stated = f"rank {row.rank}" if row.rank else "no rank"
                yield f"{name} has {stated}, but must have rank {rank}."

    def _check_ties(self, number: int, leaderboard: Sequence[Row]) -> Iterator[str]:
        if number == 1:
            self._first_ties = {(a.version, b.version): a.tied_with_next for a, b in pairwise(leaderboard)}
        for above, below in zip_longest(leaderboard, leaderboard[1:]):
            if above.tied_with_next != (below is not None and self._is_tied(number, above, below)):
                stated = "tied with" if above.tied_with_next else "clear of"
                yield f"{self._season.quote(above.version)} is wrongly marked as {stated} the next row."

    def _is_tied(self, number: int, above: Row, below: Row) -> bool:
        if number == 1:
            return not self._ratings.difference(above.version, below.version).is_clear
        # The intervals of rows that became neighbours after the close are taken to be independent.
        margin = math.hypot(above.high - above.low, below.high - below.low) / 2
        return self._first_ties.get((above.version, below.version), above.rating - below.rating <= margin)

    def _check_is_latest(self, revision: Revision) -> Iterator[str]:
        season = self._season
        for ruling in season.rulings:
            if ruling.made_at <= season.closed_at:
                continue
            if ruling.version is None:
                yield f"match {ruling.match} is voided after the close, when ratings can no longer change."
            elif max(ruling.made_at, ruling.lifted_at or ruling.made_at) > revision.created_at:
                yield f"it is the last revision, but a later ruling concerns {season.quote(ruling.version)}."


def _differ(stated: float | None, found: float | None) -> bool:
    return stated != found if stated is None or found is None else abs(stated - found) > TOLERANCE


def _format(figure: float | None) -> str:
    return "none" if figure is None else str(round(figure, 4))


def _order(row: Row) -> tuple[bool, bool, float, int]:
    """The stated figures decide the order, so that rounding on this machine cannot swap two equal ratings."""
    return get_sort_key(row.version, row.rating, row.matches)


def _group_scores(matches: Iterable[PlayedMatch]) -> defaultdict[int, list[_Score]]:
    scores = defaultdict(list)
    for match in matches:
        luck = match.result.luck
        for position, (version, score) in enumerate(zip(match.result.entrants, match.scores, strict=True)):
            scores[version].append((score, sum(deal[position] for deal in luck) if luck else None))
    return scores
