"""Which bots hold a place on a ladder, and which of their versions are entered in its season."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.bots.permissions import require_owner
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.ladders.models import Entry, Ladder, Place, Ruling, Season, SeasonPhase
from hotel_platform.ladders.selectors.ladders import get_admitted_bots, lock_ladder
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import mark_standings_stale
from hotel_platform.teams.models import Membership


@dataclass(frozen=True)
class ActivePlace:
    """A light copy of an active `Place`. All of them are read at every tick, so models would be too slow."""

    bot_id: int
    version_id: int | None
    people: frozenset[int]
    is_team: bool


def activate_bot(ladder: Ladder, bot: Bot, version_id: int | None = None, *, by: User) -> Place:
    """Give the bot a place, displacing its authors' other bots. With no version, its newest upload plays."""
    require_owner(bot, by)
    version = bot.versions.filter(pk=version_id or bot.current_id or 0, is_ready=True).first()
    if version is None:
        raise RefusedError(f"Choose a version of {bot} that has passed its trial game.")
    with transaction.atomic():
        season = lock_ladder(ladder.pk)
        if not get_admitted_bots(season.ladder).filter(pk=bot.pk).exists():
            raise ForbiddenError(f"{ladder} is by invitation only. Ask its organisers to invite you.")
        if season.is_frozen:
            raise ConflictError(f"Submissions to {ladder} are frozen. Try again when they reopen.")
        if Ruling.objects.in_force(season).filter(version=version).exists():
            raise ConflictError(f"{version} is disqualified from {ladder}. Choose another version.")
        choice = {"is_active": True, "version_id": version_id, "decided_at": timezone.now()}
        place, _ = Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        surplus = _find_surplus_bots(season.ladder, _get_active_places(ladder))
        ladder.places.filter(bot__in=surplus).update(is_active=False)
        update_entries(season)
    Bot.objects.filter(pk=bot.pk).update(on_ladder=True)
    return place


def withdraw_bot(ladder: Ladder, bot: Bot, *, by: User) -> None:
    """Its results still count. Once it is active on no ladder, new ladders do not enter it either."""
    require_owner(bot, by)
    with transaction.atomic():
        season = lock_ladder(ladder.pk)
        place_new_bots(season.ladder)  # Otherwise another of the author's bots could take the free place.
        choice = {"is_active": False, "version": None, "decided_at": timezone.now()}
        Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        update_entries(season)
    Bot.objects.filter(pk=bot.pk).exclude(places__is_active=True).update(on_ladder=False)


def update_entries(season: Season) -> None:
    """Enter the versions that should play. Remove all others, and cancel their queued matches."""
    place_new_bots(season.ladder)
    eligible = _get_eligible_versions(season)
    if eligible.keys() == _get_entered_versions(season) and not _find_invalid_jobs(season, eligible):
        return
    with transaction.atomic():
        season = lock_ladder(season.ladder_id)
        if season.is_closed:
            return
        eligible, entered = _get_eligible_versions(season), _get_entered_versions(season)
        cancel_queued_jobs(Job.objects.filter(pk__in=_find_invalid_jobs(season, eligible)))
        season.entries.filter(version__in=entered - eligible.keys()).delete()
        Entry.objects.bulk_create(Entry(season=season, version_id=new) for new in eligible.keys() - entered)
        mark_season_changed(season)


def cancel_queued_jobs(jobs: JobQuerySet) -> None:
    """Cancel these jobs, except any that a worker has claimed in the meantime."""
    if ids := list(jobs.values_list("pk", flat=True)):
        cancel(Job.objects.queued().filter(pk__in=ids))


def mark_season_changed(season: Season) -> None:
    for contest_id in season.contest_ids:
        mark_standings_stale(contest_id)


def _get_active_places(ladder: Ladder) -> list[ActivePlace]:
    """Return the places of admitted bots, the most recently chosen first."""
    active = ladder.places.filter(is_active=True, bot__in=get_admitted_bots(ladder))
    members = defaultdict(list)
    memberships = Membership.objects.filter(team__in=active.values("bot__team"))
    for team, user in memberships.values_list("team", "user"):
        members[team].append(user)
    rows = active.order_by("-decided_at", "-pk").values_list(
        "bot", Coalesce("version", "bot__current"), "bot__owner", "bot__team"
    )
    return [
        ActivePlace(bot, version, frozenset(members[team] if team else [owner]), team is not None)
        for bot, version, owner, team in rows
    ]


def _find_surplus_bots(ladder: Ladder, places: Iterable[ActivePlace]) -> set[int]:
    """Return the bots that have no author, or an author whose places are used up by earlier bots."""
    held: Counter[int] = Counter()
    surplus = set()
    for place in places:
        if place.people and all(held[person] < ladder.bots_per_owner for person in place.people):
            held.update(place.people)
        else:
            surplus.add(place.bot_id)
    return surplus


def place_new_bots(ladder: Ladder) -> None:
    """Create a place for each ready bot that has none. It is active if its authors have a place free."""
    if not ladder.enters_authors:
        return  # A place lets the organisers read the bot's source, so its author must ask for one.
    new_bots = get_admitted_bots(ladder).filter(on_ladder=True, current__isnull=False)
    new_bots = new_bots.exclude(pk__in=ladder.places.values("bot"))
    if not new_bots.exists():
        return
    with transaction.atomic():
        lock_ladder(ladder.pk)
        # Prefer the bot that the author has active on another ladder to the author's oldest bot.
        in_use = Exists(Place.objects.filter(bot=OuterRef("pk"), is_active=True))
        bots = list(new_bots.with_people().order_by(in_use.desc(), "pk"))
        arriving = [ActivePlace(bot.pk, bot.current_id, bot.people, bot.team is not None) for bot in bots]
        surplus = _find_surplus_bots(ladder, [*_get_active_places(ladder), *arriving])
        places = [Place(ladder=ladder, bot=bot, is_active=bot.pk not in surplus) for bot in bots]
        Place.objects.bulk_create(places)


def enforce_place_limit(ladder: Ladder) -> list[ActivePlace]:
    """Deactivate places over the limit and return the rest. If an author joins a team, its bot is kept."""

    def find_surplus(places: list[ActivePlace]) -> set[int]:
        return _find_surplus_bots(ladder, sorted(places, key=lambda place: not place.is_team))

    if not find_surplus(current := _get_active_places(ladder)):
        return current
    with transaction.atomic():
        ladder = lock_ladder(ladder.pk).ladder
        ladder.places.filter(bot__in=find_surplus(_get_active_places(ladder))).update(is_active=False)
        return _get_active_places(ladder)


def _get_eligible_versions(season: Season) -> dict[int, frozenset[int]]:
    """Map the id of each version that should be active to the ids of its authors."""
    ladder = season.ladder
    placed = enforce_place_limit(ladder)
    if season.phase == SeasonPhase.OPEN:
        versions = {place.bot_id: place.version_id for place in placed}
    else:
        versions = dict(season.frozen_versions.values_list("bot", "pk"))
    eligible = {version: place.people for place in placed if (version := versions.get(place.bot_id))}
    house = Version.objects.playing().filter(bot__on_ladder=True).exclude(bot__house="")
    eligible |= dict.fromkeys(house.values_list("pk", flat=True), frozenset())
    banned = {
        *Version.objects.filter(benched_at__isnull=False).values_list("pk", flat=True),
        *ladder.benches.filter(released_at=None).values_list("version", flat=True),
        *Ruling.objects.in_force(season).values_list("version", flat=True),
    }
    return {version: people for version, people in eligible.items() if version not in banned}


def _get_entered_versions(season: Season) -> set[int]:
    return set(season.entries.values_list("version", flat=True))


def _find_invalid_jobs(season: Season, eligible: Mapping[int, frozenset[int]]) -> list[int]:
    """Find queued matches with a version that has left, or with two whose authors are now teammates."""
    waiting = Entrant.objects.filter(match__contest__in=season.contest_ids, match__job__state=JobState.QUEUED)
    tables = defaultdict(list)
    for job, version in waiting.values_list("match__job", "version"):
        tables[job].append(version)

    def is_valid(table: list[int]) -> bool:
        people = [person for version in table for person in eligible.get(version, ())]
        return eligible.keys() >= set(table) and len(people) == len(set(people))

    return [job for job, table in tables.items() if not is_valid(table)]
