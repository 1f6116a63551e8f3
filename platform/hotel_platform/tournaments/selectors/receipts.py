"""Which version each entry plays, what the start waits for, and what a later deadline would admit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db.models import prefetch_related_objects
from django.template.defaultfilters import pluralize
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.deadlines import VersionChoice, choose_versions
from hotel_platform.bots.models import Version
from hotel_platform.core.audit import format_time
from hotel_platform.tournaments.models import BEFORE_START, Entry, State, Tournament


def choose_entry_versions(deadlines: Mapping[Entry, datetime]) -> dict[Entry, VersionChoice]:
    """Apply each entry's own deadline. A house bot has no uploads, and plays its current revision."""
    choices, by_deadline = {}, defaultdict(list)
    for entry, deadline in deadlines.items():
        if entry.bot.house:
            choices[entry] = VersionChoice(entry.bot.current)
        else:
            by_deadline[deadline].append(entry)
    for deadline, entries in by_deadline.items():
        by_bot = choose_versions({entry.bot_id: entry.kept_id for entry in entries}, deadline)
        choices |= {entry: by_bot[entry.bot_id] for entry in entries}
    return choices


def _extend(deadline: datetime, entry: Entry) -> datetime:
    return max(deadline, entry.extended_until or deadline)


@dataclass(frozen=True)
class Receipt:
    """An entry as its authors and the organiser see it."""

    entry: Entry
    choice: VersionChoice
    deadline: datetime | None
    people: list[User]

    @property
    def state(self) -> str:
        if not self.entry.is_final:
            return "expected"
        return "building" if self.choice.building else "sealed"

    @property
    def is_kept(self) -> bool:
        return self.choice.version is not None and self.choice.version.pk == self.entry.kept_id

    @property
    def has_extension(self) -> bool:
        return self.deadline is not None and self.deadline == self.entry.extended_until

    @property
    def working_versions(self) -> list[Version]:
        return list(self.entry.bot.versions.filter(is_ready=True).order_by("-number"))


def build_receipts(tournament: Tournament, entries: Iterable[Entry]) -> list[Receipt]:
    """Until an entry is final and its builds have finished, its receipt shows what would play now."""
    rows, now = list(entries), timezone.now()
    prefetch_related_objects(rows, "people", "bot__team__members")
    deadlines = {
        entry: _extend(deadline, entry)
        for entry in rows
        if (deadline := entry.sealed_at or tournament.deadline)
    }
    undecided = [entry for entry in rows if not entry.is_final or entry.building_id]
    choices = choose_entry_versions({entry: deadlines.get(entry, now) for entry in undecided})
    return [
        Receipt(
            entry,
            choices.get(entry) or VersionChoice(entry.version, entry.uploaded_at),
            deadlines.get(entry),
            sorted(entry.people.all() if entry.sealed_at else get_authors(entry), key=str),
        )
        for entry in rows
    ]


def get_authors(entry: Entry) -> list[User]:
    """The bot's authors now, who need not be those of the deadline."""
    bot = entry.bot
    return list(bot.team.members.all()) if bot.team else [bot.owner] if bot.owner else []


@dataclass(frozen=True)
class Wait:
    """What the start waits for. Its text is public, so it names nobody."""

    builds: list[Version]
    extended: list[Entry]
    for_uploads: bool = False
    """Uploads that arrived in time may still be waiting to be stored."""

    def __bool__(self) -> bool:
        return bool(self.builds or self.extended or self.for_uploads)

    def __str__(self) -> str:
        parts = []
        if count := len(self.builds):
            parts.append(f"{count} upload{pluralize(count)} from before the deadline to be built")
        if ends := [entry.extended_until for entry in self.extended if entry.extended_until]:
            parts.append(f"{len(ends)} extension{pluralize(len(ends))}, until {format_time(max(ends))}")
        if self.for_uploads:
            parts.append("last-minute uploads to be stored")
        return " and ".join(parts)


def get_wait(tournament: Tournament) -> Wait:
    if tournament.state != State.CLOSED:
        return Wait([], [])
    entries = tournament.entries.for_display().order_by("pk")
    pending = {entry: entry.sealed_at for entry in entries.exclude(building=None) if entry.sealed_at}
    builds = [version for choice in choose_entry_versions(pending).values() for version in choice.building]
    until = tournament.awaits_uploads_until
    return Wait(builds, list(entries.with_open_extension()), until is not None and until > timezone.now())


def find_late_versions(tournament: Tournament) -> list[Version]:
    """The versions that missed a deadline that has passed, and that a deadline of now would take instead."""
    missed = tournament.closes_at if tournament.state == State.CLOSED else tournament.discarded_deadline
    if missed is None or tournament.state not in BEFORE_START:
        return []
    entries, now = list(tournament.entries.for_display().order_by("pk")), timezone.now()
    latest = now if tournament.state == State.CLOSED else min(now, tournament.deadline or now)
    before = choose_entry_versions({entry: _extend(missed, entry) for entry in entries})
    after = choose_entry_versions({entry: _extend(latest, entry) for entry in entries})
    return [
        version
        for entry in entries
        for version in (*after[entry].building, after[entry].version)
        if version and version not in (*before[entry].building, before[entry].version)
    ]
