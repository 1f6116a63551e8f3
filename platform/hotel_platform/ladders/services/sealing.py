"""Storing what a deadline decides. Every function here needs the ladder's lock."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from hotel_platform import hooks
from hotel_platform.bots.deadlines import VersionChoice, get_end_of_upload_wait
from hotel_platform.bots.models import Bot
from hotel_platform.ladders.models import Extension, SealedEntry, Season, SeasonPhase, Wakeup
from hotel_platform.ladders.selectors.record import draft_entries, draft_extended_entries
from hotel_platform.ladders.services.places import enforce_place_limit, place_new_bots
from hotel_platform.teams.models import Membership


def seal_season(season: Season, deadline: datetime) -> None:
    """Benched versions are sealed too, so that they can still be released."""
    _update_places(season)
    season.phase, season.deadline = SeasonPhase.FROZEN, deadline
    teams = defaultdict(list)
    for team, user in Membership.objects.values_list("team", "user"):
        teams[str(team)].append(user)
    season.sealed_teams = dict(teams)
    season.save(update_fields=["phase", "deadline", "sealed_teams"])
    for entry in draft_entries(season, Bot.objects.all(), deadline):
        _store(entry, entry.bot.people)
    for extension in season.extensions.exclude(team=None):
        extension.people.set(teams[str(extension.team_id)])
    hooks.on_season_sealed.call(season, None)


def await_uploads(season: Season, deadline: datetime) -> None:
    """Hold the final run until the uploads that arrived by this deadline have had time to be stored."""
    if end := get_end_of_upload_wait(deadline):
        season.awaits_uploads_until = max(end, season.awaits_uploads_until or end)
        season.save(update_fields=["awaits_uploads_until"])


def stop_awaiting_uploads(season: Season) -> None:
    season.awaits_uploads_until = None
    season.save(update_fields=["awaits_uploads_until"])
    Wakeup.objects.create()


def reopen_season(season: Season) -> None:
    season.sealed_entries.all().delete()
    season.extensions.all().delete()
    season.phase, season.deadline, season.final_starts_at = SeasonPhase.OPEN, None, None
    season.is_reconstructed = False
    stop_awaiting_uploads(season)
    hooks.on_season_reopened.call(season)


def end_extension(extension: Extension) -> None:
    """Take its holder's entries again. If they have none by now, those from the season's deadline stay."""
    season, people = extension.season, set(extension.people.values_list("pk", flat=True))
    _update_places(season)
    entries = draft_extended_entries(extension)
    if entries and not extension.is_late:
        season.sealed_entries.filter(bot__in=Bot.objects.filter(extension.bots)).delete()
    for entry in entries:
        entry.extension, entry.first_revision = extension, None if extension.is_late else 1
        _store(entry, people)
    extension.has_ended = True
    extension.save(update_fields=["has_ended"])
    Wakeup.objects.create()
    hooks.on_season_sealed.call(season, people)


def settle_entry(entry: SealedEntry, choice: VersionChoice) -> None:
    """Follow the builds of the uploads that came in time. The version is final once all have finished."""
    entry.version, entry.uploaded_at = choice.version, choice.uploaded_at
    entry.is_pending = bool(choice.building)
    if entry.needs_place and entry.version and not _has_room(entry):
        entry.delete()
    else:
        entry.needs_place &= entry.version is None
        entry.save()
    Wakeup.objects.create()


def _has_room(entry: SealedEntry) -> bool:
    rivals = entry.season.sealed_entries.filter(needs_place=False, last_revision=None).exclude(version=None)
    bots, limit = (
        rivals.exclude(bot=entry.bot_id).values("bot").distinct(),
        entry.season.ladder.bots_per_owner,
    )
    return all(bots.filter(people=person).count() < limit for person in entry.people.all())


def _update_places(season: Season) -> None:
    place_new_bots(season.ladder)
    enforce_place_limit(season.ladder)


def _store(entry: SealedEntry, people: Collection[int]) -> None:
    if people:
        entry.save()
        entry.people.set(people)
