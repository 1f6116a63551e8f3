"""Refitting a season's ratings from its stored results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Final

from django.db import transaction
from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.matches.models import Contest, Entrant, Match
from hotel_scoring.ratings import MatchResult, Ratings, fit_ratings, rank

REFERENCE_BOT: Final = "random"

# Results are read in pieces: on SQLite, nobody can commit while a query runs.
_MATCHES_PER_QUERY: Final = 1000


@dataclass
class _Totals:
    games: int = 0
    points: float = 0.0
    places: float = 0.0
    faults: int = 0


def refit(season: Season) -> None:
    """Replace the season's standings, unless another scheduler has stored newer ones meanwhile."""
    # Read first: a result that arrives during the fit leaves the season stale, to be fitted again.
    revision = Contest.objects.get(pk=season.contest_id).revision
    reference = Version.objects.get(current_of__house=REFERENCE_BOT)
    totals: dict[int, _Totals] = defaultdict(_Totals)
    ratings = fit_ratings(_results(season, totals), reference=reference.pk)
    standings = _standings(season, ratings, totals)
    with transaction.atomic():
        older = Season.objects.filter(pk=season.pk, fitted_revision__lt=revision)
        if older.update(
            fitted_revision=revision, fitted_at=timezone.now(), scale_margin=ratings.scale_margin
        ):
            season.standings.all().delete()
            Standing.objects.bulk_create(standings, batch_size=500)


def _results(season: Season, totals: dict[int, _Totals]) -> Iterator[MatchResult]:
    """The season's results. Each is added to `totals` as it passes."""
    matches = Match.objects.filter(contest=season.contest_id).order_by("pk").values_list("pk", flat=True)
    after = 0
    while ids := list(matches.filter(pk__gt=after)[:_MATCHES_PER_QUERY]):
        after = ids[-1]
        rows = (
            Entrant.objects.filter(match__in=ids, rank__isnull=False)
            .order_by("match_id", "position")
            .values_list("match_id", "version_id", "deal_points", "games", "points", "mean_place", "faults")
        )
        for _, table in groupby(rows, lambda row: row[0]):
            versions, deals = [], []
            for _, version, deal_points, games, points, mean_place, faults in table:
                versions.append(version)
                deals.append(deal_points)
                total = totals[version]
                total.games += games
                total.points += points
                total.places += (mean_place or 0) * games
                total.faults += faults
            yield MatchResult(versions, list(zip(*deals, strict=True)))


def _standings(season: Season, ratings: Ratings, totals: dict[int, _Totals]) -> list[Standing]:
    active = [version for version in season.entries.values_list("version", flat=True) if version in totals]
    board = {row.player: row for row in rank(ratings, active)}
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
