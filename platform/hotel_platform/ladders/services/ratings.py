"""Fitting a season's ratings to its stored results."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Final

from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.ladders.selectors.results import Exclusions
from hotel_platform.ladders.services.standings import store_standings
from hotel_platform.ladders.tally import ContestTally
from hotel_platform.matches.models import Contest
from hotel_scoring.ratings import Ratings, fit_ratings, rank

REFERENCE_BOT: Final = "random"

Tallies = dict[int, ContestTally]
"""What one scheduler has read of each season's results, by the season's id."""


@dataclass(frozen=True)
class Fit:
    ratings: Ratings
    standings: list[Standing]


def refit_season(season: Season, tallies: Tallies | None = None) -> None:
    """Replace the season's standings, unless another scheduler has stored newer ones in the meantime.

    With `tallies` that are kept between calls, only the first call and one after a ruling read every result.
    """
    started, tallies = time.thread_time(), {} if tallies is None else tallies
    # Read the revision first, so that a result that arrives during the fit triggers another refit.
    contest, exclusions = Contest.objects.get(pk=season.contest_id), Exclusions(season)
    tally = tallies.pop(season.pk, None)
    if tally is None or not tally.is_valid_for(contest, exclusions):
        tally = ContestTally(contest.pk, exclusions)
    tally.catch_up(contest.revision)
    tallies[season.pk] = tally
    fit = _fit(season, tally, final=False)
    store_standings(
        season,
        contest.revision,
        fit.standings,
        tally.matches,
        fitted_at=timezone.now(),
        fit_seconds=time.thread_time() - started,
        scale_margin=fit.ratings.scale_margin,
    )


def fit_final(season: Season, contest: Contest) -> Fit:
    """Fit the matches of the final run and the podium run alone."""
    tally = ContestTally(contest.pk, Exclusions(season))
    tally.catch_up(contest.revision)
    return _fit(season, tally, final=True)


def _fit(season: Season, tally: ContestTally, *, final: bool) -> Fit:
    reference = Version.objects.get(current_of__house=REFERENCE_BOT).pk
    ratings, totals = fit_ratings(tally.results, reference, exact=final), tally.totals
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
    return Fit(ratings, list(standings.values()))


def _get_people(season: Season) -> dict[int, set[int]]:
    """Map each version to its people. A bot's creator counts even after leaving its team."""
    versions = Version.objects.filter(bot__places__ladder=season.ladder_id)
    people: dict[int, set[int]] = defaultdict(set)
    for version, *users in versions.values_list("pk", "bot__owner", "bot__team__memberships__user"):
        people[version].update(filter(None, users))
    return dict(people)
