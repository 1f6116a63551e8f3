"""Each member's progress in an open season."""

import math
from collections import defaultdict

from django.db.models import Count, OuterRef, Q, Subquery

from hotel_platform.bots.models import Bot, BotQuerySet, Version, VersionStatus
from hotel_platform.classes.models import Classroom, Stage
from hotel_platform.classes.selectors.places import Bans, Places
from hotel_platform.classes.selectors.rows import (
    INVITED,
    Person,
    Progress,
    Status,
    check_faults,
    set_class_ranks,
)
from hotel_platform.jobs.selectors import describe_missing_worker, list_live_runtimes
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.teams.models import Membership


def get_live_progress(classroom: Classroom, season: Season) -> list[Progress]:
    """The number of queries does not depend on the size of the class."""
    members = classroom.members.with_users().order_by("pk")
    rows = {member.user_id: Progress(Person.from_member(member), member) for member in members}
    students = classroom.members.joined().values("user")
    teams = Membership.objects.filter(user__in=students).values("team")
    bots = Bot.objects.filter(Q(owner__in=students, team=None) | Q(team__in=teams))
    _attach_versions(season, bots, {each.user_id: rows[each.user_id] for each in members if each.has_joined})
    standings = {each.version_id: each for each in season.standings.filter(version__bot__in=bots)}
    places, bans = Places(season.ladder, bots), Bans(season)
    teammates = defaultdict(list)
    for team, name in Membership.objects.filter(team__in=teams).values_list("team", "user__username"):
        teammates[team].append(name)
    workers = list_live_runtimes()
    for member in members:
        row = rows[member.user_id]
        if not member.has_joined:
            row.stage, row.why = INVITED
        elif row.sources:
            row.version, (row.stage, row.why) = _choose_version(list(row.sources), standings, places, bans)
            row.standing, row.uploaded_at = standings.get(row.version.pk), row.version.submitted_at
            row.teammates = sorted(set(teammates[row.version.bot.team_id or 0]) - {member.user.username})
            missing = describe_missing_worker(row.version.runtimes, workers)
            if row.stage is Stage.BUILDING:
                row.why = missing or "The upload is being built and tested."
            elif row.stage is Stage.WORKING and workers:
                row.why = missing
        elif member.user.last_login is None:
            row.stage, row.why = Stage.NO_LOGIN, "Hand them a first-login link."
    set_class_ranks(list(rows.values()))
    return list(rows.values())


def _attach_versions(season: Season, bots: BotQuerySet, rows: dict[int, Progress]) -> None:
    """Give each row the current, the kept, the ranked and the newest version of each of its bots."""
    uploads = dict(bots.values_list("pk").annotate(Count("versions")))
    newest = Version.objects.filter(bot=OuterRef("pk")).order_by("-submitted_at", "-number").values("pk")[:1]
    relevant = Q(pk__in=bots.values("current")) | Q(pk__in=bots.values(newest=Subquery(newest)))
    relevant |= Q(pk__in=season.ladder.places.filter(bot__in=bots, is_active=True).values("version"))
    relevant |= Q(pk__in=season.standings.filter(version__bot__in=bots, rank__isnull=False).values("version"))
    people = {bot.pk: bot for bot in bots.with_people()}
    for version in Version.objects.filter(relevant).select_related("job", "package").order_by("submitted_at"):
        if version.bot_id not in people:
            continue  # Its author left the class a moment ago.
        version.bot = people[version.bot_id]
        uncounted = uploads.pop(version.bot_id, 0)
        for person in version.bot.people & rows.keys():
            rows[person].sources[version] = version.status
            rows[person].uploads += uncounted


def _choose_version(
    versions: list[Version], standings: dict[int, Standing], places: Places, bans: Bans
) -> tuple[Version, Status]:
    """`versions` are in the order of their uploads."""

    def get_rank(version: Version) -> float:
        return (standings[version.pk].rank if version.pk in standings else None) or math.inf

    def get_status(version: Version) -> Status:
        return (
            bans.explain_ruling(version)
            or places.explain_absence(version.bot)
            or bans.explain_bench(version)
            or check_faults(standings.get(version.pk))
        )

    def sort_key(version: Version) -> tuple[bool, float, bool]:
        is_absent = places.explain_absence(version.bot) is not None
        return is_absent, get_rank(version), get_status(version).stage is not Stage.WORKING

    # A version keeps its rank from a later upload's build until the next refit.
    chosen = [
        each
        for each in versions
        if each.pk == places.get_chosen_version(each.bot) or get_rank(each) < math.inf
    ]
    if chosen:
        best = min(reversed(chosen), key=sort_key)
        return best, get_status(best)
    newest = versions[-1]
    if newest.status is VersionStatus.FAILED:
        return newest, Status(Stage.FAILED, newest.failure or "The build was cancelled.")
    if not newest.is_ready:
        return newest, Status(Stage.BUILDING)
    return newest, Status(Stage.BENCHED, "No version of the bot is set to play.")
