"""Which versions an organiser's report covers, and whose they are."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib import metadata

from django.db.models import Q, QuerySet

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.classes.models import Classroom, SealedSource
from hotel_platform.events.lookups import Event
from hotel_platform.ladders.models import Ladder, SealedEntry
from hotel_platform.similarity.comparison.published import Published
from hotel_platform.similarity.comparison.scores import Circle
from hotel_platform.similarity.models import Teammate
from hotel_platform.teams.models import Membership
from hotel_platform.tournaments.models import Entry


@dataclass(frozen=True)
class Submitted:
    version: Version
    username: str
    """For a team's bot, one of its members."""
    circle: Circle


@dataclass(frozen=True)
class Scope:
    versions: dict[int, Submitted]
    """By id, in the order of their upload."""

    @property
    def digest(self) -> str:
        """A report is up to date for as long as this stays the same."""
        facts = [
            (
                pk,
                each.version.package_id,
                *map(sorted, (each.circle.authors, each.circle.teammates, each.circle.teams)),
            )
            for pk, each in self.versions.items()
        ]
        return hashlib.sha256(repr((_get_release(), facts)).encode()).hexdigest()


@cache
def _get_release() -> str:
    """Not `Published.method`, on which the web server and the scheduler can disagree for good."""
    return metadata.version("hotel-arena")


@cache
def get_published() -> Published:
    return Published({path: data for files in hooks.published_files.call() for path, data in files.items()})


class _Teams:
    """Who is in these users' teams. Joining one after an upload must not hide that the upload is a copy."""

    def __init__(self, users: Collection[int]) -> None:
        self._members, self._teams = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        self._joined_at: dict[tuple[int, int], datetime | None] = {}
        rows = Membership.objects.filter(team__in=Membership.objects.filter(user__in=users).values("team"))
        for team, user, joined_at, label in rows.values_list(
            "team", "user", "joined_at", "team__assigned__label"
        ):
            self._members[team].append(user)
            self._teams[user].append(team)
            self._joined_at[team, user] = joined_at if label is None else None

    def get_circle(self, version: Version, earlier: set[int]) -> Circle:
        """A class's team counts whenever it was assigned. `earlier` are teammates who may have left since."""

        def get_members(team: int) -> set[int]:
            joined = ((user, self._joined_at[team, user]) for user in self._members[team])
            return {user for user, at in joined if at is None or at <= version.created_at}

        bot = version.bot
        assert bot.owner_id is not None
        authors = (get_members(bot.team_id) if bot.team_id else None) or {bot.owner_id}
        teams = {team for user in authors for team in self._teams[user] if user in get_members(team)}
        teammates = earlier.union(*map(get_members, teams))
        return Circle(frozenset(authors), frozenset(teammates), bot.team_id, frozenset(teams))


def get_scope(event: Event, organiser: User) -> Scope:
    """Return the event's versions whose source the organiser may read at this moment."""
    readable = Version.objects.managed_by(organiser).filter(_filter_versions(event), package__isnull=False)
    rows = readable.select_related("bot__owner", "bot__team").prefetch_related("bot__team__members")
    versions = list(rows.order_by("created_at", "pk"))
    authors = {version.pk: _list_authors(version) for version in versions}
    teams = _Teams({user.pk for users in authors.values() for user in users})
    earlier = _get_earlier_teammates(readable.values("pk"))
    students, recorded = _get_students(event)
    found = {}
    for version in versions:
        users = authors[version.pk]
        in_class = next((user.username for user in users if user.pk in students), None)
        username = in_class or recorded.get(version.pk) or users[0].username
        found[version.pk] = Submitted(version, username, teams.get_circle(version, earlier[version.pk]))
    return Scope(found)


def _filter_versions(event: Event) -> Q:
    if isinstance(event, Classroom):
        students = event.members.joined().values("user")
        return (
            Q(bot__owner__in=students, bot__team=None)
            | Q(bot__team__in=Membership.objects.filter(user__in=students).values("team"))
            | Q(pk__in=SealedSource.objects.filter(work__member__classroom=event).values("version"))
        )
    if isinstance(event, Ladder):
        placed = Q(bot__in=event.places.values("bot"))
        # A bot gets its place only once it is built.
        return placed | Q(bot__current=None) if event.enters_authors else placed
    return Q(bot__in=event.entries.values("bot"))


def _list_authors(version: Version) -> list[User]:
    """The bot's creator comes first, unless they have left its team to others."""
    bot = version.bot
    assert bot.owner is not None
    members = list(bot.team.members.all()) if bot.team else []
    return sorted(members, key=lambda user: (user != bot.owner, user.pk)) or [bot.owner]


def _get_earlier_teammates(versions: QuerySet[Version, object]) -> defaultdict[int, set[int]]:
    """Uploads to release 0.1.0 have no `Teammate` rows, but sealed entries and a bot's creator tell much."""
    found = defaultdict(set)
    for rows in (
        Teammate.objects.filter(version__in=versions).values_list("version", "user"),
        Version.objects.filter(pk__in=versions).values_list("pk", "bot__owner"),
        SealedEntry.objects.filter(version__in=versions, people__isnull=False).values_list(
            "version", "people"
        ),
        Entry.objects.filter(version__in=versions, people__isnull=False).values_list("version", "people"),
    ):
        for version, user in rows:
            found[version].add(user)
    return found


def _get_students(event: Event) -> tuple[set[int], dict[int, str]]:
    """Return a class's users, and the username under which its sealed record has each version."""
    if not isinstance(event, Classroom):
        return set(), {}
    sources = SealedSource.objects.filter(work__member__classroom=event).order_by("-pk")
    students = set(event.members.joined().values_list("user", flat=True))
    return students, dict(sources.values_list("version", "work__member__username"))
