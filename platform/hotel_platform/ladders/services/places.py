"""Which bots hold a place on a ladder, and which of their versions are entered in its season."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.bots.permissions import require_owner
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.ladders.models import Absence, Entry, Ladder, Place, Ruling, Season
from hotel_platform.ladders.permissions import require_not_archived
from hotel_platform.ladders.selectors.ladders import get_admitted_bots, lock_ladder
from hotel_platform.ladders.selectors.places import (
    Claim,
    find_absences,
    get_active_places,
    get_displaced_places,
    get_unplaced_bots,
    put_teams_first,
)
from hotel_platform.ladders.selectors.record import get_running_extension
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import mark_standings_stale


def activate_bot(ladder: Ladder, bot: Bot, version_id: int | None = None, *, by: User) -> Place:
    """Give the bot a place, displacing its authors' other bots. With no version, its newest upload plays."""
    require_owner(bot, by)
    version = bot.versions.filter(pk=version_id or bot.current_id or 0, is_ready=True).first()
    if version is None:
        raise RefusedError(f"Choose a version of {bot} that has passed its trial game.")
    with transaction.atomic():
        hooks.before_author_action.call()
        season = lock_ladder(ladder.pk)
        require_not_archived(season.ladder)
        if not get_admitted_bots(season.ladder).filter(pk=bot.pk).exists():
            raise ForbiddenError(f"{ladder} is by invitation only. Ask its organisers to invite you.")
        hooks.before_entry.call(ladder, bot)
        if season.is_frozen and not get_running_extension(ladder, bot):
            raise ConflictError(f"Submissions to {ladder} are frozen. Try again when they reopen.")
        if Ruling.objects.in_force(season).filter(version=version).exists():
            raise ConflictError(f"{version} is disqualified from {ladder}. Choose another version.")
        choice = {"is_active": True, "absence": "", "version_id": version_id, "decided_at": timezone.now()}
        place, _ = Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        _store_absences(ladder, find_absences(season.ladder, get_active_places(ladder)))
        update_entries(season)
    Bot.objects.filter(pk=bot.pk).update(on_ladder=True)
    return place


def withdraw_bot(ladder: Ladder, bot: Bot, *, by: User) -> None:
    """Its results still count, its queued matches are played, and a sealed entry stays in its season.

    Once it is active or displaced on no ladder, new ladders do not enter it either.
    """
    require_owner(bot, by)
    with transaction.atomic():
        hooks.before_author_action.call()
        season = lock_ladder(ladder.pk)
        place_new_bots(season.ladder)  # Otherwise another of the author's bots could take the free place.
        choice = {
            "is_active": False,
            "absence": Absence.WITHDRAWN,
            "version": None,
            "decided_at": timezone.now(),
        }
        Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        update_entries(season)
    if not bot.places.filter(Q(is_active=True) | Q(absence=Absence.DISPLACED)).exists():
        Bot.objects.filter(pk=bot.pk).update(on_ladder=False)


def update_entries(season: Season) -> None:
    """Enter the versions that should play. Remove all others."""
    place_new_bots(season.ladder)
    eligible = _get_eligible_versions(season)
    if eligible == _get_entered_versions(season) and not _get_invalid_jobs(season).exists():
        return
    with transaction.atomic():
        season = lock_ladder(season.ladder_id)
        if season.is_closed:
            return
        eligible, entered = _get_eligible_versions(season), _get_entered_versions(season)
        cancel_queued_jobs(_get_invalid_jobs(season))
        season.entries.filter(version__in=entered - eligible).delete()
        Entry.objects.bulk_create(Entry(season=season, version_id=new) for new in eligible - entered)
        mark_season_changed(season)


def cancel_queued_jobs(jobs: JobQuerySet) -> None:
    """Cancel these jobs, except any that a worker has claimed in the meantime."""
    if ids := list(jobs.values_list("pk", flat=True)):
        cancel(Job.objects.queued().filter(pk__in=ids))


def mark_season_changed(season: Season) -> None:
    for contest_id in season.contest_ids:
        mark_standings_stale(contest_id)


def place_new_bots(ladder: Ladder) -> None:
    """Create a place for each ready bot that has none. It is active if its authors have a place free."""
    new_bots = get_unplaced_bots(ladder).filter(current__isnull=False)
    if not new_bots.exists():
        return
    with transaction.atomic():
        lock_ladder(ladder.pk)
        # Prefer the bot that the author has active on another ladder to the author's oldest bot.
        in_use = Exists(Place.objects.filter(bot=OuterRef("pk"), is_active=True))
        bots = list(new_bots.with_people().order_by(in_use.desc(), "pk"))
        claims = [*get_active_places(ladder), *get_displaced_places(ladder), *map(Claim.of, bots)]
        absences = find_absences(ladder, claims)
        Place.objects.bulk_create(
            Place(ladder=ladder, bot=bot, is_active=bot.pk not in absences, absence=absences.get(bot.pk, ""))
            for bot in bots
        )
        _notify_displaced(ladder, absences)


def enforce_place_limit(ladder: Ladder) -> list[Claim]:
    """Deactivate places over the limit, restore displaced ones that have room, and return the active ones."""
    active = get_active_places(ladder)
    if not _find_changes(ladder, active):
        return active
    with transaction.atomic():
        ladder = lock_ladder(ladder.pk).ladder
        _store_absences(ladder, _find_changes(ladder, get_active_places(ladder)))
        return get_active_places(ladder)


def _find_changes(ladder: Ladder, active: list[Claim]) -> dict[int, str]:
    """Map the id of each bot whose place must change to its new `absence`."""
    displaced = get_displaced_places(ladder)
    absences = find_absences(ladder, [*put_teams_first(active), *displaced])
    stored = {claim.bot_id: "" for claim in active} | {claim.bot_id: Absence.DISPLACED for claim in displaced}
    return {bot: new for bot, old in stored.items() if (new := absences.get(bot, "")) != old}


def _store_absences(ladder: Ladder, absences: Mapping[int, str]) -> None:
    for bot, absence in absences.items():
        ladder.places.filter(bot=bot).update(is_active=not absence, absence=absence)
    _notify_displaced(ladder, absences)


def _notify_displaced(ladder: Ladder, absences: Mapping[int, str]) -> None:
    displaced = [bot for bot, absence in absences.items() if absence == Absence.DISPLACED]
    for bot in Bot.objects.filter(pk__in=displaced).with_people():
        text = f"{bot} is displaced from {ladder}, because another bot of one of its authors has the place."
        key = f"{ladder.pk}:{bot.pk}:{timezone.localdate()}"
        hooks.notify.call(bot.people, Notice(NoticeKind.DISPLACED, text, bot.get_absolute_url(), key))


def _get_eligible_versions(season: Season) -> set[int]:
    ladder = season.ladder
    placed = [place.version_id for place in enforce_place_limit(ladder)]
    sealed = season.sealed_entries.on_time().values_list("version", flat=True)
    is_entered = Q(bot__on_ladder=True) | Q(bot__house__in=season.game.extra_house_bots)
    house = Version.objects.playing().filter(is_entered).exclude(bot__house="")
    eligible = {*filter(None, sealed if season.is_sealed else placed), *house.values_list("pk", flat=True)}
    banned = {
        *Version.objects.filter(benched_at__isnull=False).values_list("pk", flat=True),
        *ladder.benches.filter(released_at=None).values_list("version", flat=True),
        *Ruling.objects.in_force(season).values_list("version", flat=True),
    }
    return eligible - banned


def _get_entered_versions(season: Season) -> set[int]:
    return set(season.entries.values_list("version", flat=True))


def _get_invalid_jobs(season: Season) -> JobQuerySet:
    """Return the queued matches of a disqualified or unsafe version, or of a house bot's old revision.

    Nothing that an author does cancels a match, or they could look at the queue and dodge strong opponents.
    """
    disqualified = Ruling.objects.in_force(season).exclude(version=None).values("version")
    outdated = ~Q(version__bot__house="") & Q(version__current_of=None)
    invalid = Entrant.objects.filter(
        match__contest__in=season.contest_ids, match__job__state=JobState.QUEUED
    ).filter(Q(version__in=disqualified) | Q(version__benched_at__isnull=False) | outdated)
    return Job.objects.filter(pk__in=invalid.values("match__job"))
