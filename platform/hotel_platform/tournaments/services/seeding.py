"""Freezing each entry's version at the deadline, and seeding the entrants at the start."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import inf
from typing import Final

import msgspec
from django.utils import timezone

from hotel_platform.bots.models import Version, VersionStatus
from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.models import Entry, Seeding, Tournament
from hotel_scoring import tournaments as rules

BUILD_GRACE_PERIOD: Final = timedelta(minutes=15)
"""How long after the deadline the start waits for builds of versions that were uploaded in time."""


def freeze_versions(tournament: Tournament, deadline: datetime) -> None:
    """The upload time decides, so a late scheduler or a slow build changes nothing."""
    in_time = Version.objects.filter(bot__in=tournament.entries.values("bot"), submitted_at__lte=deadline)
    uploads = defaultdict(list)
    for version in in_time.select_related("job").order_by("submitted_at", "number"):
        uploads[version.bot_id].append(version)
    entries = list(tournament.entries.select_related("bot__current"))
    for entry in entries:
        current, versions = entry.bot.current, uploads[entry.bot_id]
        if current and not entry.bot.house and current.submitted_at > deadline:
            current = next((version for version in reversed(versions) if version.is_ready), None)
        entry.version = current
        entry.building = versions[-1] if versions and _is_building(versions[-1]) else None
    Entry.objects.bulk_update(entries, ["version", "building"], batch_size=200)


def get_pending_builds(tournament: Tournament) -> list[Version]:
    if tournament.closes_at is None or timezone.now() > tournament.closes_at + BUILD_GRACE_PERIOD:
        return []
    entries = tournament.entries.select_related("building__job", "building__bot").exclude(building=None)
    return [entry.building for entry in entries if entry.building and _is_building(entry.building)]


def _is_building(version: Version) -> bool:
    return version.status in (VersionStatus.QUEUED, VersionStatus.BUILDING)


def seed_entrants(tournament: Tournament) -> None:
    """Set `field`, `lot`, and each entry's seed and final version. Call it in `lock_for_update`."""
    rows = tournament.entries.select_related("bot__team", "version", "building").order_by("pk")
    entries = list(rows.prefetch_related("bot__team__memberships"))
    for entry in entries:
        if entry.building and entry.building.is_ready:
            entry.version = entry.building
    playing = [entry for entry in entries if entry.version]
    if len(playing) < 2:
        raise ConflictError(
            f"A tournament needs two entrants with a working version, and this one has {len(playing)}."
        )
    tournament.plan.check_size(len(playing))
    by_entrant = dict(zip(_build_entrants(playing), playing, strict=True))
    if tournament.seeding == Seeding.LOT:
        tournament.lot = secrets.token_hex(16)
        field = rules.draw_lot(by_entrant, tournament.lot)
    else:
        ranks = _get_ranks(tournament, playing)
        field = tuple(sorted(by_entrant, key=lambda entrant: ranks.get(by_entrant[entrant].bot_id) or inf))
    for entry in entries:
        entry.seed = entry.building = None
    for number, entrant in enumerate(field, 1):
        by_entrant[entrant].seed = number
    Entry.objects.bulk_update(entries, ["seed", "version", "building"], batch_size=200)
    tournament.field = msgspec.to_builtins(field)


def _get_ranks(tournament: Tournament, entries: Sequence[Entry]) -> dict[int, int | None]:
    """Maps each bot's id to its rank on the ladder, or to the seed that was set by hand."""
    if tournament.seeding == Seeding.LADDER and tournament.ladder:
        return dict(
            tournament.ladder.latest_season().standings.leaderboard().values_list("version__bot", "rank")
        )
    return {entry.bot_id: entry.seed for entry in entries}


def _build_entrants(entries: Sequence[Entry]) -> list[rules.Entrant]:
    name_counts = Counter(entry.bot.name for entry in entries)
    return [
        rules.Entrant(
            name=entry.bot.name if name_counts[entry.bot.name] == 1 else f"{entry.bot.name} #{entry.bot_id}",
            owner=owner,
            version=entry.version.package_id or f"revision {entry.version.number}",
        )
        for entry, owner in zip(entries, _label_owners(entries), strict=True)
        if entry.version
    ]


def _label_owners(entries: Sequence[Entry]) -> list[str | None]:
    """Bots that share a team or a person get one label. It is a number, since accounts can be deleted."""
    labels = list(range(len(entries)))
    first: dict[tuple[str, int], int] = {}
    for index, entry in enumerate(entries):
        teams = [("team", entry.bot.team_id)] if entry.bot.team_id else []
        for key in (*teams, *(("user", person) for person in entry.bot.people)):
            target, merged = labels[first.setdefault(key, index)], labels[index]
            if target != merged:
                labels = [target if label == merged else label for label in labels]
    return [None if e.bot.house else f"owner {label + 1}" for e, label in zip(entries, labels, strict=True)]
