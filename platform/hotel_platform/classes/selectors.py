"""Looking up classes, and working out each member's progress."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from django.db.models import Count, OuterRef, Q, Subquery, TextChoices
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.bots.models import Bot, Version, VersionStatus
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.tokens import normalize_code
from hotel_platform.jobs.selectors import get_missing_worker_message
from hotel_platform.ladders.models import MAIN_SLUG, Ladder, Season, Standing
from hotel_platform.teams.models import Membership

_FAULTY_RATE = 0.5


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
    """The best version that plays, or else the newest upload."""
    standing: Standing | None = None
    class_rank: int | None = None
    uploads: int = 0
    versions: list[Version] = field(default_factory=list)
    """The current, the ranked and the newest version of each of their bots."""

    @property
    def is_working(self) -> bool:
        return self.stage is Stage.WORKING


def get_own_class(request: HttpRequest, pk: int) -> Classroom:
    return get_object_or_404(Classroom.objects.run_by(request.user), pk=pk)


def get_requested_season(request: HttpRequest) -> Season:
    """The latest season of the ladder that the query string names."""
    slug = request.GET.get("ladder") or MAIN_SLUG
    ladder = Ladder.objects.filter(slug=slug).first() if slug.isprintable() else None
    if ladder is None:
        raise RefusedError("ladder must be the last part of a ladder's address, such as main.")
    return ladder.latest_season()


def find_class_by_code(code: str) -> Classroom | None:
    return Classroom.objects.filter(code=normalize_code(code)).first()


def get_never_logged_in(classroom: Classroom) -> list[Member]:
    members = classroom.members.filter(user__last_login=None).select_related("user").order_by("pk")
    return [member for member in members if member.can_receive_link]


def get_progress(classroom: Classroom, season: Season) -> list[Progress]:
    """Sorted by name. The number of queries does not depend on the size of the class."""
    rows = [Progress(member) for member in classroom.members.select_related("user").order_by("pk")]
    versions = _attach_versions(classroom, season, rows)
    standings = {each.version_id: each for each in season.standings.filter(version__in=versions)}
    benches = season.ladder.benches.filter(version__in=versions, released_at=None)
    benched = dict(benches.values_list("version", "reason"))
    get_wait_reason = cache(get_missing_worker_message)
    for row in rows:
        _set_stage(row, standings, benched)
        if row.stage is Stage.BUILDING and row.version:
            row.why = get_wait_reason(row.version.language) or "The upload is being built and tested."
    ratings = sorted((row.standing.rating for row in rows if row.standing), reverse=True)
    for row in rows:
        row.class_rank = ratings.index(row.standing.rating) + 1 if row.standing else None
    return sorted(rows, key=lambda row: str(row.member).casefold())


def _attach_versions(classroom: Classroom, season: Season, rows: list[Progress]) -> list[int]:
    students = classroom.members.joined().values("user")
    by_user = {row.member.user_id: row for row in rows if row.member.has_joined}
    memberships = Membership.objects.filter(user__in=students)
    by_team = defaultdict(list)
    for team, user in memberships.values_list("team", "user"):
        by_team[team].append(user)
    bots = Bot.objects.filter(Q(owner__in=students, team=None) | Q(team__in=memberships.values("team")))
    uploads = dict(bots.values_list("pk").annotate(Count("versions")))
    newest = Version.objects.filter(bot=OuterRef("pk")).order_by("-submitted_at", "-number").values("pk")[:1]
    relevant = Q(pk__in=bots.values("current")) | Q(pk__in=bots.values(newest=Subquery(newest)))
    # After a deadline, the version that is ranked need not be the current one.
    relevant |= Q(pk__in=season.standings.filter(version__bot__in=bots, rank__isnull=False).values("version"))
    versions = (
        Version.objects.filter(relevant).for_display().select_related("package").order_by("submitted_at")
    )
    for version in versions:
        bot = version.bot
        uncounted = uploads.pop(bot.pk, 0)
        for person in by_team[bot.team_id] if bot.team_id else [bot.owner_id or 0]:
            if row := by_user.get(person):
                row.versions.append(version)
                row.uploads += uncounted
    return [version.pk for version in versions]


def _set_stage(row: Progress, standings: dict[int, Standing], benched: dict[int, str]) -> None:
    def is_ranked(version: Version) -> bool:
        return version.pk in standings and standings[version.pk].rank is not None

    def sort_key(version: Version) -> tuple[bool, bool, float]:
        standing = standings.get(version.pk)
        is_healthy = _check_health(version, standing, benched)[0] is Stage.WORKING
        return is_ranked(version), is_healthy, standing.rating if standing else -math.inf

    if not row.member.has_joined:
        row.stage, row.why = (
            Stage.INVITED,
            "This account has not yet accepted the invitation on its account page.",
        )
    elif current := [version for version in row.versions if version.is_current or is_ranked(version)]:
        row.version = max(reversed(current), key=sort_key)
        row.standing = standings.get(row.version.pk)
        row.stage, row.why = _check_health(row.version, row.standing, benched)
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


def _check_health(version: Version, standing: Standing | None, benched: dict[int, str]) -> tuple[Stage, str]:
    if version.pk in benched:
        return Stage.BENCHED, benched[version.pk]
    if version.benched_at:
        return Stage.BENCHED, version.bench_reason
    if standing and standing.fault_rate >= _FAULTY_RATE:
        return Stage.FAULTY, f"It faults in {standing.fault_rate:.0%} of its games."
    return Stage.WORKING, ""
