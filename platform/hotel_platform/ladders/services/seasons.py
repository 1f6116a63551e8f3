"""A season goes from open to frozen to its final run to closed. It can be paused until it is closed."""

from datetime import datetime, timedelta
from typing import Final, TypedDict

from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Extension, Ladder, SealedEntry, Season, SeasonPhase
from hotel_platform.ladders.permissions import require_not_archived, require_organiser
from hotel_platform.ladders.selectors.ladders import get_queued_jobs, lock_ladder
from hotel_platform.ladders.selectors.record import get_outdated_entries
from hotel_platform.ladders.services.places import (
    cancel_queued_jobs,
    update_entries,
)
from hotel_platform.ladders.services.sealing import (
    await_uploads,
    end_extension,
    reopen_season,
    seal_season,
    settle_entry,
    stop_awaiting_uploads,
)
from hotel_scoring.ratings import PLACEMENT_MATCHES

DEFAULT_FINAL_MATCHES: Final = 30
MAX_FINAL_MATCHES: Final = 1000
MAX_PODIUM_SHARE: Final = 5
_SCHEDULE_FIELDS: Final = ("deadline", "final_starts_at", "final_matches", "podium_share")
_LOCK_AHEAD: Final = timedelta(seconds=5)


class SeasonStep(models.TextChoices):
    PAUSE = "pause", "Pause"
    RESUME = "resume", "Resume"
    FREEZE = "freeze", "Freeze submissions"
    UNFREEZE = "unfreeze", "Reopen submissions"
    CLOSE = "close", "Close with a final run"
    OPEN = "open", "Open the next season"


def start_season(ladder: Ladder, number: int, *, paused: bool = False) -> Season:
    contest = ladder.create_contest()
    return Season.objects.create(ladder=ladder, number=number, contest=contest, is_paused=paused)


def get_possible_steps(season: Season) -> list[SeasonStep]:
    if season.is_closed:
        return [SeasonStep.OPEN]
    steps = [SeasonStep.RESUME if season.is_paused else SeasonStep.PAUSE]
    if season.phase != SeasonPhase.FINAL:
        is_open = season.phase == SeasonPhase.OPEN
        steps += [SeasonStep.FREEZE if is_open else SeasonStep.UNFREEZE, SeasonStep.CLOSE]
    return steps


def lock_for_organiser(ladder: Ladder, user: User) -> Season:
    """Lock the ladder, keep any deadline that has passed, and return the latest season."""
    require_organiser(ladder, user)
    return apply_schedule(ladder.pk)


@transaction.atomic
def apply_season_step(
    ladder: Ladder,
    step: str,
    final_matches: int | None = None,
    podium_share: float | None = None,
    *,
    by: User,
) -> Season:
    season = lock_for_organiser(ladder, by)
    require_not_archived(season.ladder)
    if step not in (possible := get_possible_steps(season)):
        raise ConflictError(f"Season {season.number} cannot do that now. It can: {', '.join(possible)}.")
    summary = f"Season {season.number}: {SeasonStep(step).label.lower()}."
    match step:
        case SeasonStep.OPEN:
            season = start_season(season.ladder, season.number + 1)
        case SeasonStep.PAUSE:
            season.is_paused = True
            cancel_queued_jobs(get_queued_jobs(season))
        case SeasonStep.RESUME:
            season.is_paused = False
        case SeasonStep.FREEZE:
            seal_season(season, timezone.now())
        case SeasonStep.UNFREEZE:
            summary += f" The record of the deadline at {audit.format_time(season.deadline)} is discarded."
            reopen_season(season)
        case SeasonStep.CLOSE:
            _set_final_size(season, final_matches, podium_share)
            summary += f" It has {_describe_final(season)}."
            season.is_paused = False
            _start_final(season)
    season.save(update_fields=["phase", "is_paused", "is_reconstructed", *_SCHEDULE_FIELDS])
    audit.record(by, f"season.{step}", summary, event=season.ladder)
    update_entries(season)
    return season


class Schedule(TypedDict, total=False):
    """A setting that is left out keeps its value. A time of None means that an organiser takes the step."""

    deadline: datetime | None
    final_starts_at: datetime | None
    final_matches: int | None
    podium_share: float | None


@transaction.atomic
def set_schedule(season: Season, schedule: Schedule, *, by: User) -> Season:
    latest = lock_for_organiser(season.ladder, by)
    require_not_archived(latest.ladder)
    if season != latest or latest.phase in (SeasonPhase.FINAL, SeasonPhase.CLOSED):
        raise ConflictError(f"The final run of season {season.number} has started, so its schedule is fixed.")
    season, before = latest, _describe_schedule(latest)
    deadline = schedule.get("deadline", season.deadline)
    start = schedule.get("final_starts_at", season.final_starts_at)
    if season.is_sealed and deadline != season.deadline:
        raise ConflictError("The deadline has passed. Give an extension, or reopen submissions first.")
    for name, new, old in (
        ("deadline", deadline, season.deadline),
        ("final run", start, season.final_starts_at),
    ):
        if new and new != old and new <= timezone.now():
            raise RefusedError(f"The time of the {name}, {audit.format_time(new)}, is in the past.")
    if start and not (deadline and deadline <= start):
        raise RefusedError("The final run needs a deadline, and cannot start before it.")
    season.deadline, season.final_starts_at = deadline, start
    _set_final_size(season, schedule.get("final_matches"), schedule.get("podium_share"))
    season.save(update_fields=_SCHEDULE_FIELDS)
    # An extension that no longer ends after the deadline gives nothing.
    (season.extensions.filter(deadline__lte=deadline) if deadline else season.extensions.all()).delete()
    if (after := _describe_schedule(season)) != before:
        audit.record(by, "season.schedule", f"Season {season.number}: {after}.", event=season.ladder)
    return season


def seal_overdue_deadlines(since: datetime | None = None) -> None:
    """Locking the ladders whose deadline is imminent too makes each act come wholly before it or after it.

    With `since`, the ladders that have had a deadline since then are also locked.
    """
    soon = timezone.now() + _LOCK_AHEAD
    recent = Q(deadline__gte=since) if since else Q()
    seasons = Season.objects.filter(Q(phase=SeasonPhase.OPEN) | recent, deadline__lte=soon).values_list(
        "ladder"
    )
    extensions = Extension.objects.filter(Q(has_ended=False) | recent, deadline__lte=soon).values_list(
        "season__ladder"
    )
    for (ladder_id,) in sorted(seasons.union(extensions)):
        apply_schedule(ladder_id)


def keep_schedules() -> None:
    seal_overdue_deadlines()
    now = timezone.now()
    due = Season.objects.filter(
        Q(phase=SeasonPhase.FROZEN, final_starts_at__lte=now) | Q(awaits_uploads_until__lte=now)
    )
    built = {entry.season.ladder_id for entry, _ in get_outdated_entries(SealedEntry.objects.all())}
    for ladder_id in built.union(due.values_list("ladder", flat=True)):
        apply_schedule(ladder_id)


def get_next_scheduled_time() -> datetime | None:
    """Return when `keep_schedules` next has a step to take, apart from following builds."""
    times = [
        Season.objects.filter(phase=SeasonPhase.OPEN).aggregate(time=models.Min("deadline")),
        Season.objects.filter(phase=SeasonPhase.FROZEN).aggregate(time=models.Min("final_starts_at")),
        Season.objects.aggregate(time=models.Min("awaits_uploads_until")),
        Extension.objects.filter(has_ended=False).aggregate(time=models.Min("deadline")),
    ]
    return min((each["time"] for each in times if each["time"]), default=None)


@transaction.atomic
def apply_schedule(ladder_id: int) -> Season:
    """Lock the ladder, take every step whose time has come, and return its latest season."""
    season, now = lock_ladder(ladder_id), timezone.now()
    if not season.is_sealed and season.deadline and season.deadline <= now:
        seal_season(season, season.deadline)
        await_uploads(season, season.deadline)
        audit.record(
            None, "season.freeze", f"Season {season.number}: the deadline passed.", event=season.ladder
        )
    ended = Extension.objects.filter(season__ladder=ladder_id, has_ended=False, deadline__lte=now)
    for extension in ended.order_by("deadline", "pk"):
        end_extension(extension)
        if not extension.is_late:
            await_uploads(season, extension.deadline)
    if season.awaits_uploads_until and season.awaits_uploads_until <= now:
        stop_awaiting_uploads(season)
    for entry, choice in get_outdated_entries(SealedEntry.objects.filter(season__ladder=ladder_id)):
        settle_entry(entry, choice)
    if season.phase == SeasonPhase.FROZEN and season.final_starts_at and season.final_starts_at <= now:
        _start_final(season)
        audit.record(
            None, "season.close", f"Season {season.number}: the final run is due.", event=season.ladder
        )
    return season


def _describe_schedule(season: Season) -> str:
    deadline, start = audit.format_time(season.deadline), audit.format_time(season.final_starts_at)
    return f"deadline {deadline}, final run {start}, {_describe_final(season)}"


def _describe_final(season: Season) -> str:
    return f"{season.final_matches} matches for each version, and a podium share of {season.podium_share:g}"


def _set_final_size(season: Season, matches: int | None, podium_share: float | None) -> None:
    if matches is not None and not PLACEMENT_MATCHES <= matches <= MAX_FINAL_MATCHES:
        raise RefusedError(f"final_matches must be from {PLACEMENT_MATCHES} to {MAX_FINAL_MATCHES}.")
    if podium_share is not None:
        if not 0 <= podium_share <= MAX_PODIUM_SHARE:
            raise RefusedError(
                f"podium_share must be from 0 to {MAX_PODIUM_SHARE}. 0.5 is half as much again."
            )
        season.podium_share = podium_share
    season.final_matches = matches or season.final_matches or DEFAULT_FINAL_MATCHES


def _start_final(season: Season) -> None:
    """Its first match still waits for extensions, and for the builds of uploads that came in time."""
    now = timezone.now()
    if not season.is_sealed:
        seal_season(season, now)
    cancel_queued_jobs(get_queued_jobs(season))
    title = f"{season}: final run"
    season.final_contest = season.ladder.create_contest(title)
    game = ["final_ruleset", "final_seats", "final_deals", "final_limits", "final_house_bots"]
    for name, value in zip(game, season.game, strict=True):
        setattr(season, name, value)
    season.phase, season.final_starts_at = SeasonPhase.FINAL, min(season.final_starts_at or now, now)
    season.save(update_fields=["phase", "final_contest", *game, *_SCHEDULE_FIELDS])
