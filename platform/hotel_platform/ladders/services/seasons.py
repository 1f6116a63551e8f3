"""A season goes from open to frozen to its final run to closed. It can be paused until it is closed."""

from typing import Final

from django.db import models, transaction

from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Ladder, Season, SeasonPhase
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_queued_jobs, lock_ladder
from hotel_platform.ladders.services.places import (
    cancel_queued_jobs,
    enforce_place_limit,
    place_new_bots,
    update_entries,
)
from hotel_platform.matches.models import Contest
from hotel_scoring.ratings import PLACEMENT_MATCHES

DEFAULT_FINAL_MATCHES: Final = 30
MAX_FINAL_MATCHES: Final = 1000


class SeasonStep(models.TextChoices):
    PAUSE = "pause", "Pause"
    RESUME = "resume", "Resume"
    FREEZE = "freeze", "Freeze submissions"
    UNFREEZE = "unfreeze", "Reopen submissions"
    CLOSE = "close", "Close with a final run"
    OPEN = "open", "Open the next season"


def start_season(ladder: Ladder, number: int, *, paused: bool = False) -> Season:
    contest = Contest.objects.create(kind="ladder", slug=ladder.slug, title=ladder.name)
    return Season.objects.create(ladder=ladder, number=number, contest=contest, is_paused=paused)


def get_possible_steps(season: Season) -> list[SeasonStep]:
    if season.is_closed:
        return [SeasonStep.OPEN]
    steps = [SeasonStep.RESUME if season.is_paused else SeasonStep.PAUSE]
    if season.phase != SeasonPhase.FINAL:
        is_open = season.phase == SeasonPhase.OPEN
        steps += [SeasonStep.FREEZE if is_open else SeasonStep.UNFREEZE, SeasonStep.CLOSE]
    return steps


@transaction.atomic
def apply_season_step(
    ladder: Ladder, step: str, final_matches: int = DEFAULT_FINAL_MATCHES, *, by: User
) -> Season:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    if step not in (possible := get_possible_steps(season)):
        raise ConflictError(f"Season {season.number} cannot do that now. It can: {', '.join(possible)}.")
    match step:
        case SeasonStep.OPEN:
            season = start_season(season.ladder, season.number + 1)
        case SeasonStep.PAUSE:
            season.is_paused = True
            cancel_queued_jobs(get_queued_jobs(season))
        case SeasonStep.RESUME:
            season.is_paused = False
        case SeasonStep.FREEZE:
            _freeze(season)
        case SeasonStep.UNFREEZE:
            season.phase = SeasonPhase.OPEN
        case SeasonStep.CLOSE:
            _start_final(season, final_matches)
    season.save(update_fields=["phase", "is_paused", "final_contest", "final_matches"])
    update_entries(season)
    return season


def _freeze(season: Season) -> None:
    """Freeze the active versions, including benched ones so that they can still be released."""
    place_new_bots(season.ladder)
    season.frozen_versions.set(
        filter(None, (holder.version_id for holder in enforce_place_limit(season.ladder)))
    )
    season.phase = SeasonPhase.FROZEN


def _start_final(season: Season, matches: int) -> None:
    if not PLACEMENT_MATCHES <= matches <= MAX_FINAL_MATCHES:
        raise RefusedError(f"final_matches must be from {PLACEMENT_MATCHES} to {MAX_FINAL_MATCHES}.")
    if season.phase == SeasonPhase.OPEN:
        _freeze(season)
    cancel_queued_jobs(get_queued_jobs(season))
    title = f"{season}: final run"
    season.final_contest = Contest.objects.create(kind="ladder", slug=season.ladder.slug, title=title)
    season.phase, season.final_matches, season.is_paused = SeasonPhase.FINAL, matches, False
