"""What students had handed in by a season's deadline, ready to be stored in their classes' records."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from hotel_platform.bots.models import Bot, Upload, Version, VersionStatus
from hotel_platform.classes.models import SealedMember, SealedWork, Stage
from hotel_platform.classes.selectors.places import Bans, Places
from hotel_platform.classes.selectors.rows import INVITED, Status
from hotel_platform.ladders.models import Extension, SealedEntry, Season
from hotel_platform.teams.models import Membership


class WorkDrafter:
    """Loads the uploads of the people in `records`, in a fixed number of queries.

    Each of `extensions` moves the deadline for the bots that it covers, so all of the people must hold them.
    """

    def __init__(
        self, season: Season, records: QuerySet[SealedMember], extensions: Sequence[Extension] = ()
    ) -> None:
        assert season.deadline is not None
        self._season, self._deadline, self._extensions = season, season.deadline, extensions
        users = records.values("user")
        entries = season.sealed_entries.filter(Q(extension=None) | Q(extension__in=extensions))
        entries = entries.filter(people__in=users)
        memberships = Membership.objects.filter(user__in=users, joined_at__lte=season.deadline)
        bots = Bot.objects.filter(
            Q(owner__in=users, team=None)
            | Q(team__in=memberships.values("team"))
            | Q(pk__in=entries.values("bot"))
        )
        self._places, self._bans = Places(season.ladder, bots), Bans(season)
        self._entries: dict[int, list[SealedEntry]] = defaultdict(list)
        for entry in entries.distinct().select_related("version").prefetch_related("people").order_by("pk"):
            for person in entry.people.all():
                self._entries[person.pk].append(entry)
        self._bots = {bot.pk: bot for bot in bots.with_people()}
        self._bots_by_user = self._group_bots(memberships)
        self._uploads: dict[int, dict[Version, datetime]] = defaultdict(dict)
        uploads = Upload.objects.filter(version__bot__in=bots).select_related("version__job")
        for upload in uploads.order_by("-uploaded_at", "-pk"):
            bot = self._bots.get(upload.version.bot_id)
            if bot and upload.uploaded_at <= self._get_deadline(bot):
                self._uploads[bot.pk].setdefault(upload.version, upload.uploaded_at)

    def draft(self, record: SealedMember) -> tuple[SealedWork, list[Version]]:
        """Return the member's work, unsaved, and the versions whose sources belong to it."""
        work = SealedWork(member=record, extension=self._extensions[-1] if self._extensions else None)
        if not (record.has_joined and record.user):
            work.stage, work.why = INVITED
            return work, []
        bots, entries = self._bots_by_user[record.user.pk], self._entries[record.user.pk]
        times = {version: time for bot in bots for version, time in self._uploads[bot].items()}
        work.uploads = len(times)
        if times:
            work.version = max(times, key=lambda each: (each.is_ready, not _has_failed(each), times[each]))
            work.uploaded_at = times[work.version]
        if entries:
            benches = [self._bans.explain_bench(entry.version) for entry in entries if entry.version]
            work.stage, work.why = Stage.WORKING, " ".join(bench.why for bench in benches if bench)
        elif work.version:
            work.stage, work.why = self._explain_absence(work.version)
        else:
            is_unused = record.user.is_active and record.user.last_login is None
            work.stage = Stage.NO_LOGIN if is_unused else Stage.NO_UPLOAD
            work.why = "They had uploaded nothing by the deadline."
        versions = {version for bot in bots for version in self._choose_sources(bot, entries)}
        return work, [version for version in versions if version.package_id]

    def _group_bots(self, memberships: QuerySet[Membership]) -> dict[int, set[int]]:
        members, found = defaultdict(list), defaultdict(set)
        for team, user in memberships.values_list("team", "user"):
            members[team].append(user)
        for bot in self._bots.values():
            for user in members[bot.team_id] if bot.team_id else [bot.owner_id or 0]:
                found[user].add(bot.pk)
        for user, entries in self._entries.items():
            found[user] |= {entry.bot_id for entry in entries}
        return found

    def _get_deadline(self, bot: Bot) -> datetime:
        holder = (None, bot.team_id) if bot.team_id else (bot.owner_id, None)
        extended = [each.deadline for each in self._extensions if (each.user_id, each.team_id) == holder]
        return max([self._deadline, *extended])

    def _choose_sources(self, bot: int, entries: list[SealedEntry]) -> list[Version]:
        """Return the entered version, the newest, the newest that works, and any that may yet be entered."""
        newest_first, own = list(self._uploads[bot]), [entry for entry in entries if entry.bot_id == bot]
        chosen = newest_first[:1] + [version for version in newest_first if version.is_ready][:1]
        for entry in own:
            if entry.version:
                chosen.append(entry.version)
            if entry.is_pending:
                since = entry.uploaded_at
                chosen += [each for each, time in self._uploads[bot].items() if not since or time > since]
        return chosen

    def _explain_absence(self, version: Version) -> Status:
        if _has_failed(version):
            return Status(Stage.FAILED, version.failure or "The build was cancelled.")
        bot = self._bots[version.bot_id]
        status = self._places.explain_absence(bot)
        if status is None or self._places.has_changed_since(bot, self._get_deadline(bot)):
            return Status(Stage.NOT_ENTERED, f"{bot} was not on {self._season.ladder} at the deadline.")
        return status


def _has_failed(version: Version) -> bool:
    return version.status is VersionStatus.FAILED
