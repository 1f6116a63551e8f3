"""What follows a season's equal final run: the rounds of its podium run, and the close."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from hotel_platform.core import audit
from hotel_platform.jobs.models import JobState
from hotel_platform.ladders.models import PodiumTable, Season, SeasonPhase, Standing
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.selectors.podium import get_waiting_tables
from hotel_platform.ladders.selectors.record import get_final_delays
from hotel_platform.ladders.selectors.results import (
    get_final_progress,
    get_valid_final_matches,
    has_pending_results,
)
from hotel_platform.ladders.services.ratings import Fit, fit_final
from hotel_platform.ladders.services.revisions import store_first_revision
from hotel_platform.matches.models import Contest
from hotel_scoring.podium import Podium, choose_round, estimate_podium, get_budget


def advance_final(season: Season) -> None:
    """Once every match so far is scored, draw the podium run's next round, or else close the season."""
    contest = Contest.objects.get(final_of=season)
    if _is_waiting(season, contest):
        return
    played, total = get_final_progress(season)
    if played < total:
        return
    fit, game = fit_final(season, contest), season.game
    field = [row.version_id for row in fit.standings if row.rank]
    budget = season.podium_budget
    if budget is None:
        budget = get_budget(len(field), season.final_matches or 0, game.seats, season.podium_share)
    # A table that was dropped, or whose match was cancelled, abandoned or ruled out, gives its budget back.
    spent = season.podium_tables.filter(match__in=get_valid_final_matches(season, JobState.DONE))
    matches, number = spent.count(), season.podium_round + 1
    people = season.sealed_entries.on_time().people_by_version()
    tables = choose_round(
        fit.ratings, field, game.seats, budget, matches, f"{contest.pk}:{number}", people=people
    )
    podium = _to_json(estimate_podium(fit.ratings, field), matches)
    with transaction.atomic():
        current = lock_ladder(season.ladder_id)
        if current != season or current.is_closed or current.podium_round != season.podium_round:
            return
        is_stale = not Contest.objects.filter(pk=contest.pk, revision=contest.revision).exists()
        if is_stale or _is_waiting(current, contest):
            return
        season.podium_tables.exclude(pk__in=spent).delete()
        Season.objects.filter(pk=season.pk).update(podium=podium, podium_budget=budget)
        if tables:
            Season.objects.filter(pk=season.pk).update(podium_round=number)
            PodiumTable.objects.bulk_create(
                (PodiumTable(season=season, round=number, versions=table) for table in tables), batch_size=500
            )
        else:
            _close(season, fit)


def _is_waiting(season: Season, contest: Contest) -> bool:
    # Tables are read before matches, because another scheduler may be turning the one into the other.
    return bool(get_final_delays(season) or get_waiting_tables(season) or has_pending_results(contest))


def _to_json(podium: Podium, matches: int) -> dict[str, Any]:
    contenders = [{"version": version, "chances": chances} for version, chances in podium.chances.items()]
    return {
        "matches": matches,
        "versions": podium.players,
        "certainty": podium.certainty,
        "contenders": contenders,
    }


def _close(season: Season, fit: Fit) -> None:
    Season.objects.filter(pk=season.pk).update(
        phase=SeasonPhase.CLOSED,
        closed_at=timezone.now(),
        is_paused=False,
        scale_margin=fit.ratings.scale_margin,
    )
    # Versions that left before the final run keep their last figures, but lose their rank.
    season.standings.exclude(rank=None).update(rank=None, tied_with_next=False)
    season.standings.filter(version__in=[row.version_id for row in fit.standings]).delete()
    Standing.objects.bulk_create(fit.standings, batch_size=500)
    store_first_revision(season, fit.standings)
    summary = f"Season {season.number}: the final run finished, and the season closed."
    audit.record(None, "season.finish", summary, event=season.ladder)
