"""Counting an upload that arrived by a deadline, but was stored only after that deadline was sealed.

Nothing but the version of its bot is chosen again. The authors, and their choices, stay as they were sealed.
"""

from datetime import datetime

from django.db.models import Q

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.deadlines import record_missed_upload
from hotel_platform.bots.models import Bot, Upload
from hotel_platform.jobs.models import UNFINISHED
from hotel_platform.ladders.models import Extension, SealedEntry, Season, SeasonPhase
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.selectors.record import choose_season_versions
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.sealing import settle_entry


def count_delayed_upload(upload: Upload) -> None:
    bot, arrived_at = upload.version.bot, upload.uploaded_at
    holder = Q(team=bot.team_id) if bot.team_id else Q(user=bot.owner_id, team=None)
    ended = Extension.objects.filter(holder, has_ended=True, deadline__gte=arrived_at)
    sealed = Season.objects.exclude(phase=SeasonPhase.OPEN)
    seasons = sealed.filter(Q(deadline__gte=arrived_at) | Q(pk__in=ended.values("season")))
    for season in seasons.order_by("ladder", "pk"):
        lock_ladder(season.ladder_id)
        season.refresh_from_db()
        if season.is_sealed:
            _amend(season, ended.filter(season=season).order_by("pk").last(), upload)


def _amend(season: Season, extension: Extension | None, upload: Upload) -> None:
    bot, deadline = upload.version.bot, extension.deadline if extension else season.deadline
    assert deadline is not None
    people = _get_sealed_people(season, extension, bot)
    entry = season.sealed_entries.filter(bot=bot, extension=extension).first()
    is_new = entry is None and _is_newcomer(season, upload, people, deadline)
    if _has_begun(season, extension, entry):
        if is_new or (entry and not entry.is_kept):
            record_missed_upload(upload, season.ladder)
        return
    if is_new:
        entry = SealedEntry(season=season, bot=bot, deadline=deadline, extension=extension, needs_place=True)
        if extension and extension.is_late:
            entry.first_revision = None
        else:
            season.sealed_entries.filter(bot=bot).delete()  # From an earlier deadline, with no version.
        entry.save()
        entry.people.set(people)
    if entry and not entry.is_kept:
        settle_entry(entry, choose_season_versions(season, {bot.pk: None}, deadline)[bot.pk])
        if not entry.is_pending:
            update_entries(season)  # A file that was sent again needs no build, so it plays at once.
    hooks.on_season_amended.call(season, bot, people)


def _get_sealed_people(season: Season, extension: Extension | None, bot: Bot) -> list[int]:
    if extension:
        return list(extension.people.values_list("pk", flat=True))
    return list(season.sealed_teams.get(str(bot.team_id), []) if bot.team_id else bot.people)


def _is_newcomer(season: Season, upload: Upload, people: list[int], deadline: datetime) -> bool:
    """Whether the deadline left the bot out only because it had no upload that might work."""
    ladder, bot = season.ladder, upload.version.bot
    others = Upload.objects.filter(version__bot=bot, uploaded_at__lte=deadline).exclude(pk=upload.pk)
    admitted = ladder.get_invitees() if ladder.by_invitation else User.objects.all()
    return (
        ladder.enters_authors
        and bot.on_ladder
        and admitted.filter(pk__in=people, is_active=True).exists()
        and not ladder.places.filter(bot=bot, decided_at__lte=deadline).exists()
        and not others.filter(Q(version__is_ready=True) | Q(version__job__state__in=UNFINISHED)).exists()
    )


def _has_begun(season: Season, extension: Extension | None, entry: SealedEntry | None) -> bool:
    """Whether matches have been made from the entry, or from the field that it would join."""
    if extension and extension.is_late:
        return entry is not None and bool(entry.contest_id or entry.first_revision)
    return season.is_closed or bool(season.final_contest and season.final_contest.matches.exists())
