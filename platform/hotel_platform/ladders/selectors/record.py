"""Reading what a season's deadline decided, or what it would decide now."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, TextChoices
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.deadlines import VersionChoice, choose_versions
from hotel_platform.bots.models import Bot, BotQuerySet, Version
from hotel_platform.ladders.models import (
    Bench,
    Extension,
    Ladder,
    Revision,
    Ruling,
    SealedEntry,
    Season,
    Standing,
)
from hotel_platform.ladders.selectors.ladders import get_admitted_bots, get_query_number
from hotel_platform.ladders.selectors.places import get_unplaced_bots


def get_revision(request: HttpRequest, season: Season) -> Revision | None:
    """Return the revision that the `revision` query parameter names, or else the latest, if it has closed."""
    if (number := get_query_number(request, "revision")) is not None:
        return get_object_or_404(season.revisions, number=number)
    return season.revisions.order_by("number").last()


def get_leaderboard(request: HttpRequest, season: Season) -> QuerySet[Standing] | list[Standing]:
    revision = get_revision(request, season) if request.GET.get("revision") else None
    return revision.leaderboard() if revision else season.standings.leaderboard()


def get_running_extension(ladder: Ladder, bot: Bot) -> Extension | None:
    holder = Q(team=bot.team_id) if bot.team_id else Q(user=bot.owner_id, team=None)
    return Extension.objects.filter(holder, season__ladder=ladder, has_ended=False).first()


def choose_season_versions(
    season: Season, kept: dict[int, int | None], deadline: datetime
) -> dict[int, VersionChoice]:
    """Disqualifying a version stops the wait for its build, which may need a runtime that no worker has."""
    disqualified = set(Ruling.objects.affecting(season).values_list("version", flat=True))
    return choose_versions(kept, deadline, not_awaited=disqualified)


def draft_entries(season: Season, bots: BotQuerySet, deadline: datetime) -> list[SealedEntry]:
    """Return, unsaved, the entries that this deadline makes of these bots."""
    ladder = season.ladder
    places = ladder.places.filter(is_active=True, bot__in=get_admitted_bots(ladder) & bots)
    kept: dict[int, int | None] = dict(places.values_list("bot", "version"))
    unplaced = dict.fromkeys((get_unplaced_bots(ladder) & bots).values_list("pk", flat=True))
    return _draft(season, kept, unplaced, deadline)


def draft_extended_entries(extension: Extension) -> list[SealedEntry]:
    """Return, unsaved, the entries that an extension makes of its holder's bots.

    It starts from the sealed entries, and only a choice made while it ran replaces one. So it never takes an
    entry away, and nothing that its holder did after it ended matters, even if it is granted after that.
    """
    season, bots = extension.season, Bot.objects.filter(extension.bots)
    if not season.is_sealed:
        return draft_entries(season, bots, extension.deadline)
    ladder, counting = season.ladder, season.sealed_entries.counting()
    counting = counting.filter(Q(version__isnull=False) | Q(is_pending=True), needs_place=False)
    places = ladder.places.filter(is_active=True, bot__in=get_admitted_bots(ladder) & bots)
    places = places.order_by("-decided_at")
    chosen = places.filter(decided_at__gt=season.deadline, decided_at__lte=extension.deadline)
    candidates = [
        *chosen.values_list("bot", "version"),
        *((each.bot_id, each.version_id if each.is_kept else None) for each in counting.filter(bot__in=bots)),
        *((bot, None) for bot in places.values_list("bot", flat=True)),
    ]
    elsewhere = counting.filter(people__in=extension.people.all()).exclude(bot__in=bots)
    room = ladder.bots_per_owner - elsewhere.distinct().count()
    kept: dict[int, int | None] = {}
    for bot, version in candidates:
        if len(kept) < room:
            kept.setdefault(bot, version)
    unplaced = (get_unplaced_bots(ladder) & bots).values_list("pk", flat=True) if len(kept) < room else []
    entries = _draft(season, kept, dict.fromkeys(unplaced), extension.deadline)
    # An upload that is still being built may be the fix for a benched version.
    return [
        entry for entry in entries if entry.is_pending or not (entry.version and entry.version.benched_at)
    ]


def _draft(
    season: Season, kept: dict[int, int | None], unplaced: dict[int, None], deadline: datetime
) -> list[SealedEntry]:
    choices = choose_season_versions(season, kept | unplaced, deadline)
    return [
        SealedEntry(
            season=season,
            bot=bot,
            deadline=deadline,
            version=choice.version,
            uploaded_at=choice.uploaded_at,
            is_kept=choice.version is not None and choice.version.pk == kept.get(bot.pk),
            is_pending=bool(choice.building),
            needs_place=bot.pk in unplaced,
        )
        for bot in Bot.objects.with_people().filter(pk__in=list(choices)).order_by("pk")
        if (choice := choices[bot.pk]).version or choice.building
    ]


class ReceiptState(TextChoices):
    EXPECTED = "expected", "will be entered"
    SEALED = "sealed", "entered"
    LATE = "late", "waiting to be rated"
    REPLACED = "replaced", "replaced by a late entry"


@dataclass(frozen=True)
class Receipt:
    """An entry as its authors and the organisers see it."""

    entry: SealedEntry
    people: list[User]
    building: tuple[Version, ...]
    """Newer uploads, which take the version's place if they pass their trial game."""

    problem: str
    """Why the version does not play, if it is benched or disqualified."""

    @property
    def state(self) -> ReceiptState:
        if self.entry.pk is None:
            return ReceiptState.EXPECTED
        if self.entry.last_revision:
            return ReceiptState.REPLACED
        return ReceiptState.SEALED if self.entry.first_revision else ReceiptState.LATE

    @property
    def deadline(self) -> datetime | None:
        return self.entry.deadline if self.entry.season.deadline else None

    @property
    def building_ids(self) -> list[int]:
        return [version.pk for version in self.building]

    @property
    def label(self) -> str:
        return str(self.state.label)


def get_visible_receipts(season: Season, reader: User) -> list[Receipt]:
    return get_receipts(season, None if season.ladder.is_run_by(reader) else reader)


def get_receipts(season: Season, user: User | None = None) -> list[Receipt]:
    """Return one user's entries, or everyone's. Before their deadline, they are what it would take now."""
    bots = Bot.objects.owned_by(user) if user else Bot.objects.all()
    sealed = season.sealed_entries.filter(people=user) if user else season.sealed_entries.all()
    entries, now = list(sealed.for_display().order_by("pk")), timezone.now()
    if not season.is_sealed:
        entries += draft_entries(season, bots, season.deadline or now)
    for extension in season.extensions.filter(has_ended=False).order_by("pk"):
        covered = draft_extended_entries(extension) if bots.filter(extension.bots).exists() else []
        for entry in covered:
            entry.extension = extension
        replaced = {entry.bot_id for entry in covered}
        entries = [entry for entry in entries if entry.pk or entry.bot_id not in replaced] + covered
    problems = _get_problems(season)
    authors = User.objects.in_bulk({pk for entry in entries if not entry.pk for pk in entry.bot.people})
    return [
        Receipt(
            entry,
            sorted(entry.people.all() if entry.pk else [authors[pk] for pk in entry.bot.people], key=str),
            _get_building(entry),
            problems.get(entry.version_id or 0, ""),
        )
        for entry in entries
    ]


def _get_problems(season: Season) -> dict[int, str]:
    benches = season.ladder.benches.filter(released_at=None) if not season.is_closed else Bench.objects.none()
    rulings = Ruling.objects.affecting(season).exclude(version=None)
    return {
        version: f"It is {what}. {reason}"
        for what, rows in (("benched, and does not play", benches), ("disqualified", rulings))
        for version, reason in rows.values_list("version", "reason")
    }


def _get_building(entry: SealedEntry) -> tuple[Version, ...]:
    if not entry.is_pending:
        return ()
    return choose_season_versions(entry.season, {entry.bot_id: None}, entry.deadline)[entry.bot_id].building


def get_outdated_entries(entries: QuerySet[SealedEntry]) -> list[tuple[SealedEntry, VersionChoice]]:
    """Return the pending entries that a finished build has changed, with their new choice.

    This runs at every tick while a crowd's builds are queued, so it takes a few queries for each deadline.
    """
    groups = defaultdict(list)
    for entry in entries.filter(is_pending=True).select_related("season").order_by("pk"):
        groups[entry.season, entry.deadline].append(entry)
    outdated = []
    for (season, deadline), group in groups.items():
        choices = choose_season_versions(season, {entry.bot_id: None for entry in group}, deadline)
        for entry in group:
            choice = choices[entry.bot_id]
            if not choice.building or entry.version_id != (choice.version and choice.version.pk):
                outdated.append((entry, choice))
    return outdated


def get_final_delays(season: Season) -> list[str]:
    """Return what the final run waits for before its first match."""
    extensions = season.extensions.filter(has_ended=False, is_late=False).count()
    builds = season.sealed_entries.on_time().filter(is_pending=True).count()
    counts = {"extension": extensions, "unfinished build": builds}
    delays = [f"{count} {what}{'s' * (count > 1)}" for what, count in counts.items() if count]
    return [*delays, "last-minute uploads to be stored"] if season.awaits_uploads_until else delays
