"""Refitting a season's ratings from its stored results."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Final

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.ladders.history import add_snapshot, snapshot_ratings
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.ladders.results import Exclusions, as_result, matches_of, pieces
from hotel_platform.matches.models import Contest
from hotel_scoring.ratings import MatchResult, Ratings, fit_ratings, rank

REFERENCE_BOT: Final = "random"

_TRIFLING_SECONDS: Final = 0.5


@dataclass(frozen=True)
class Fit:
    standings: list[Standing]
    scale_margin: float
    matches: int
    """All that have a result, whether or not they count."""


@dataclass
class _Totals:
    games: int = 0
    points: float = 0.0
    places: float = 0.0
    faults: int = 0


def cooldown_elapsed(since: datetime | None, cost: float, times: float) -> bool:
    """Whether work that cost this many seconds has been left alone for `times` as long."""
    return (
        since is None or cost < _TRIFLING_SECONDS or (timezone.now() - since).total_seconds() >= times * cost
    )


def refit(season: Season) -> None:
    """Replace the season's standings, unless another scheduler has stored newer ones meanwhile."""
    started = time.thread_time()
    # Read first: a result that arrives during the fit leaves the season stale, to be fitted again.
    revision = Contest.objects.get(pk=season.contest_id).revision
    fit = fit_contest(season, season.contest_id)
    ratings = snapshot_ratings(season, fit.standings)
    with transaction.atomic():
        older = Season.objects.running().filter(pk=season.pk, fitted_revision__lt=revision)
        if older.update(
            fitted_revision=revision,
            fitted_at=timezone.now(),
            fit_seconds=time.thread_time() - started,
            scale_margin=fit.scale_margin,
        ):
            store_standings(season.standings.all(), fit)
            add_snapshot(season, fit.matches, ratings)


def store_standings(replaced: QuerySet[Standing], fit: Fit) -> None:
    replaced.delete()
    Standing.objects.bulk_create(fit.standings, batch_size=500)


def fit_contest(season: Season, contest_id: int) -> Fit:
    totals: dict[int, _Totals] = defaultdict(_Totals)
    out, played = Exclusions(season), 0

    def results() -> Iterator[MatchResult]:
        nonlocal played
        for table in chain.from_iterable(pieces(matches_of(contest_id))):
            played += 1
            if not out.spare(table):
                continue
            for score in table:
                total = totals[score.version_id]
                total.games += score.games
                total.points += score.points
                total.places += score.mean_place * score.games
                total.faults += score.faults
            yield as_result(table)

    ratings = fit_ratings(results(), reference=Version.objects.get(current_of__house=REFERENCE_BOT).pk)
    standings = _standings(season, ratings, totals, final=contest_id == season.final_contest_id)
    return Fit(standings, ratings.scale_margin, played)


def _standings(
    season: Season, ratings: Ratings, totals: dict[int, _Totals], *, final: bool
) -> list[Standing]:
    active = [version for version in season.entries.values_list("version", flat=True) if version in totals]
    board = {row.player: row for row in rank(ratings, active, final=final)}
    return [
        Standing(
            season=season,
            version_id=version,
            rank=board[version].rank if version in board else None,
            tied_with_next=version in board and board[version].tied_with_next,
            rating=ratings[version].rating,
            low=ratings[version].low,
            high=ratings[version].high,
            provisional=ratings[version].provisional,
            matches=ratings[version].matches,
            games=total.games,
            win_rate=total.points / total.games,
            mean_place=total.places / total.games,
            fault_rate=total.faults / total.games,
        )
        for version, total in totals.items()
    ]
