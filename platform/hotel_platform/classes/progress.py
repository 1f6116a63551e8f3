"""How far each member has come, in a number of queries that does not depend on the class."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from django.db.models import Count, OuterRef, Q, Subquery, TextChoices

from hotel_platform.bots.models import Bot, Version, VersionStatus
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.jobs.workers import why_no_worker_for
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.teams.models import Membership

_TOO_MANY_FAULTS = 0.5


class Stage(TextChoices):
    INVITED = "invited", "not accepted"
    NO_LOGIN = "no_login", "never logged in"
    NO_UPLOAD = "no_upload", "no upload"
    BUILDING = "building", "building"
    FAILED = "failed", "upload failed"
    BENCHED = "benched", "benched"
    FAULTY = "faulty", "keeps faulting"
    WORKING = "working", "working"


@dataclass
class Progress:
    member: Member
    stage: Stage = Stage.NO_UPLOAD
    why: str = ""
    version: Version | None = None
    """The best that plays, or else the newest upload."""
    standing: Standing | None = None
    class_rank: int | None = None
    uploads: int = 0
    versions: list[Version] = field(default_factory=list)
    """Of each of their bots, the current version, the ranked one and the newest."""

    @property
    def is_working(self) -> bool:
        return self.stage is Stage.WORKING


def progress_of(classroom: Classroom, season: Season) -> list[Progress]:
    """By name, with each member's standing in the season."""
    rows = [Progress(member) for member in classroom.members.select_related("user").order_by("pk")]
    versions = _gather_versions(classroom, season, rows)
    standings = {each.version_id: each for each in season.standings.filter(version__in=versions)}
    benches = season.ladder.benches.filter(version__in=versions, released_at=None)
    benched = dict(benches.values_list("version", "reason"))
    why_waiting = cache(why_no_worker_for)
    for row in rows:
        _assess(row, standings, benched)
        if row.stage is Stage.BUILDING and row.version:
            row.why = why_waiting(row.version.language) or "The upload is being built and tried."
    ratings = sorted((row.standing.rating for row in rows if row.standing), reverse=True)
    for row in rows:
        row.class_rank = ratings.index(row.standing.rating) + 1 if row.standing else None
    return sorted(rows, key=lambda row: str(row.member).casefold())


def _gather_versions(classroom: Classroom, season: Season, rows: list[Progress]) -> list[int]:
    students = classroom.members.joined().values("user")
    by_user = {row.member.user_id: row for row in rows if row.member.has_joined}
    memberships = Membership.objects.filter(user__in=students)
    by_team = defaultdict(list)
    for team, user in memberships.values_list("team", "user"):
        by_team[team].append(user)
    bots = Bot.objects.filter(Q(owner__in=students, team=None) | Q(team__in=memberships.values("team")))
    uploads = dict(bots.values_list("pk").annotate(Count("versions")))
    newest = Version.objects.filter(bot=OuterRef("pk")).order_by("-submitted_at", "-number").values("pk")[:1]
    wanted = Q(pk__in=bots.values("current")) | Q(pk__in=bots.values(newest=Subquery(newest)))
    # After a deadline, the version that is ranked need not be the current one.
    wanted |= Q(pk__in=season.standings.filter(version__bot__in=bots, rank__isnull=False).values("version"))
    versions = Version.objects.filter(wanted).for_display().select_related("package").order_by("submitted_at")
    for version in versions:
        bot = version.bot
        unseen = uploads.pop(bot.pk, 0)
        for person in by_team[bot.team_id] if bot.team_id else [bot.owner_id or 0]:
            if row := by_user.get(person):
                row.versions.append(version)
                row.uploads += unseen
    return [version.pk for version in versions]


def _assess(row: Progress, standings: dict[int, Standing], benched: dict[int, str]) -> None:
    def is_ranked(version: Version) -> bool:
        return version.pk in standings and standings[version.pk].rank is not None

    def merit(version: Version) -> tuple[bool, bool, float]:
        standing = standings.get(version.pk)
        is_sound = _health(version, standing, benched)[0] is Stage.WORKING
        return is_ranked(version), is_sound, standing.rating if standing else -math.inf

    if not row.member.has_joined:
        row.stage, row.why = Stage.INVITED, "This account has yet to accept, on its account page."
    elif current := [version for version in row.versions if version.is_current or is_ranked(version)]:
        row.version = max(reversed(current), key=merit)
        row.standing = standings.get(row.version.pk)
        row.stage, row.why = _health(row.version, row.standing, benched)
    elif row.versions:
        row.version = row.versions[-1]
        if row.version.status is VersionStatus.FAILED:
            row.stage, row.why = Stage.FAILED, row.version.failure or "The build was cancelled."
        elif not row.version.is_ready:
            row.stage = Stage.BUILDING
        else:
            row.stage, row.why = Stage.BENCHED, "No version of the bot is set to play."
    elif row.member.user.last_login is None:
        row.stage, row.why = Stage.NO_LOGIN, "Hand them a first-login link."


def _health(version: Version, standing: Standing | None, benched: dict[int, str]) -> tuple[Stage, str]:
    if version.pk in benched:
        return Stage.BENCHED, benched[version.pk]
    if version.benched_at:
        return Stage.BENCHED, version.bench_reason
    if standing and standing.fault_rate >= _TOO_MANY_FAULTS:
        return Stage.FAULTY, f"It faults in {standing.fault_rate:.0%} of its games."
    return Stage.WORKING, ""
