"""Fitting a season's ratings to its stored results, and storing the standings and their history."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import chain
from typing import Final

from django.db import transaction
from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.core import audit
from hotel_platform.ladders.models import Season, SeasonPhase, Snapshot, Standing
from hotel_platform.ladders.selectors.history import snapshot_key
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.selectors.record import get_final_delays
from hotel_platform.ladders.selectors.results import (
    Exclusions,
    Score,
    get_final_progress,
    get_matches,
    iter_batches,
    to_match_result,
)
from hotel_platform.ladders.services.revisions import store_first_revision
from hotel_platform.matches.models import Contest
from hotel_scoring.ratings import MatchResult, Rating, Ratings, fit_ratings, rank

REFERENCE_BOT: Final = "random"
_NO_COOLDOWN_BELOW_SECONDS: Final = 0.5
MAX_SNAPSHOTS: Final = 100


@dataclass(frozen=True)
class Fit:
    standings: list[Standing]
    scale_margin: float
    matches: int
    """The number of finished matches, including those that rulings exclude."""


@dataclass
class Totals:
    games: int = 0
    points: float = 0.0
    places: float = 0.0
    faults: int = 0

    def add(self, score: Score) -> None:
        self.games += score.games
        self.points += score.points
        self.places += score.mean_place * score.games
        self.faults += score.faults

    def to_standing(self, season: Season, version_id: int, rating: Rating) -> Standing:
        """Return an unranked standing."""
        return Standing(
            season=season,
            version_id=version_id,
            tied_with_next=False,
            **asdict(rating),
            games=self.games,
            win_rate=self.points / self.games,
            mean_place=self.places / self.games,
            fault_rate=self.faults / self.games,
        )


def cooldown_elapsed(last_run: datetime | None, seconds: float, factor: float) -> bool:
    """Return whether `factor` times the `seconds` that the last run took have passed since that run."""
    if last_run is None or seconds < _NO_COOLDOWN_BELOW_SECONDS:
        return True
    return (timezone.now() - last_run).total_seconds() >= factor * seconds


def refit_season(season: Season) -> None:
    """Replace the season's standings, unless another scheduler has stored newer ones in the meantime."""
    started = time.thread_time()
    # Read the revision first, so that a result that arrives during the fit triggers another refit.
    revision = Contest.objects.get(pk=season.contest_id).revision
    fit = fit_contest(season, season.contest_id)
    ratings = _build_snapshot(season, fit.standings)
    with transaction.atomic():
        older = Season.objects.running().filter(contest=season.contest_id, fitted_revision__lt=revision)
        if older.update(
            fitted_revision=revision,
            fitted_at=timezone.now(),
            fit_seconds=time.thread_time() - started,
            scale_margin=fit.scale_margin,
        ):
            season.standings.all().delete()
            Standing.objects.bulk_create(fit.standings, batch_size=500)
            add_snapshot(season, fit.matches, ratings)


def close_season_if_finished(season: Season) -> None:
    """Once the final run is complete, close the season with standings from the final run alone."""
    contest = Contest.objects.get(final_of=season)
    if contest.matches.unfinished().exists() or get_final_delays(season):
        return
    played, total = get_final_progress(season)
    if played < total:
        return
    fit = fit_contest(season, contest.pk)
    with transaction.atomic():
        current = lock_ladder(season.ladder_id)
        is_stale = not Contest.objects.filter(pk=contest.pk, revision=contest.revision).exists()
        is_waiting = contest.matches.unfinished().exists() or get_final_delays(season)
        if current != season or current.is_closed or is_stale or is_waiting:
            return
        Season.objects.filter(pk=season.pk).update(
            phase=SeasonPhase.CLOSED, closed_at=timezone.now(), is_paused=False, scale_margin=fit.scale_margin
        )
        # Versions that left before the final run keep their last figures, but lose their rank.
        season.standings.update(rank=None, tied_with_next=False)
        season.standings.filter(version__in=[row.version_id for row in fit.standings]).delete()
        Standing.objects.bulk_create(fit.standings, batch_size=500)
        store_first_revision(season, fit.standings)
        summary = f"Season {season.number}: the final run finished, and the season closed."
        audit.record(None, "season.finish", summary, event=season.ladder)


def fit_contest(season: Season, contest_id: int) -> Fit:
    totals: dict[int, Totals] = defaultdict(Totals)
    exclusions, played = Exclusions(season), 0

    def iter_results() -> Iterator[MatchResult]:
        nonlocal played
        for table in chain.from_iterable(iter_batches(get_matches(contest_id))):
            played += 1
            if not exclusions.allow(table):
                continue
            for score in table:
                totals[score.version_id].add(score)
            yield to_match_result(table)

    ratings = fit_ratings(iter_results(), reference=Version.objects.get(current_of__house=REFERENCE_BOT).pk)
    standings = _build_standings(season, ratings, totals, final=contest_id == season.final_contest_id)
    return Fit(standings, ratings.scale_margin, played)


def _build_standings(
    season: Season, ratings: Ratings, totals: dict[int, Totals], *, final: bool
) -> list[Standing]:
    active = [version for version in season.entries.values_list("version", flat=True) if version in totals]
    standings = {
        version: total.to_standing(season, version, ratings[version]) for version, total in totals.items()
    }
    for row in rank(ratings, active, final=final, people=None if final else _get_people(season)):
        standing = standings[row.player]
        standing.rank, standing.tied_with_next, standing.discounted = (
            row.rank,
            row.tied_with_next,
            row.discounted,
        )
    return list(standings.values())


def _get_people(season: Season) -> dict[int, set[int]]:
    """Map each version to its people. A bot's creator counts even after leaving its team."""
    versions = Version.objects.filter(bot__places__ladder=season.ladder_id)
    people: dict[int, set[int]] = defaultdict(set)
    for version, *users in versions.values_list("pk", "bot__owner", "bot__team__memberships__user"):
        people[version].update(filter(None, users))
    return dict(people)


def _build_snapshot(season: Season, standings: Iterable[Standing]) -> dict[str, list[float]]:
    bot_ids = dict(season.entries.values_list("version", "version__bot"))
    return {
        snapshot_key(bot_ids[row.version_id]): [row.version_id, round(row.rating, 1), round(row.margin, 1)]
        for row in standings
        if row.rank and row.version_id in bot_ids
    }


def add_snapshot(season: Season, matches: int, ratings: dict[str, list[float]]) -> None:
    if not ratings:
        return
    Snapshot.objects.update_or_create(season=season, matches=matches, defaults={"ratings": ratings})
    match_counts = list(season.snapshots.order_by("matches").values_list("matches", flat=True))
    if len(match_counts) > MAX_SNAPSHOTS:
        season.snapshots.filter(matches=_choose_snapshot_to_drop(match_counts)).delete()


def _choose_snapshot_to_drop(match_counts: Sequence[int]) -> int:
    """Choose the snapshot that leaves the smallest gap for its age, so recent history keeps more detail."""
    triples = zip(match_counts, match_counts[1:], match_counts[2:], strict=False)
    return min(triples, key=lambda near: (near[2] - near[0]) / math.sqrt(match_counts[-1] - near[1]))[1]
