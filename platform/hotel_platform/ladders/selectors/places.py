"""Which bots hold a place on a ladder."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, BotQuerySet
from hotel_platform.ladders.models import Absence, Ladder, Place
from hotel_platform.ladders.selectors.ladders import get_admitted_bots
from hotel_platform.teams.models import Membership, Team


@dataclass(frozen=True)
class Claim:
    """A light copy of a `Place` whose bot wants to play. Models are too slow to read at every tick."""

    bot_id: int
    version_id: int | None
    people: frozenset[int]
    team_id: int | None

    @classmethod
    def of(cls, bot: Bot) -> Self:
        return cls(bot.pk, bot.current_id, bot.people, bot.team_id)

    @property
    def owner(self) -> int | frozenset[int]:
        return self.team_id or self.people


def get_active_places(ladder: Ladder) -> list[Claim]:
    """Return the places of admitted bots, the most recently chosen first."""
    return _load_claims(ladder, ladder.places.filter(is_active=True).order_by("-decided_at", "-pk"))


def get_displaced_places(ladder: Ladder) -> list[Claim]:
    """Return the oldest first, so that a bot which has played returns before one that came later."""
    return _load_claims(ladder, ladder.places.filter(absence=Absence.DISPLACED).order_by("decided_at", "pk"))


def _load_claims(ladder: Ladder, places: QuerySet[Place]) -> list[Claim]:
    places = places.filter(bot__in=get_admitted_bots(ladder))
    rows = list(places.values_list("bot", Coalesce("version", "bot__current"), "bot__owner", "bot__team"))
    members = defaultdict(list)
    if any(team for *_, team in rows):
        memberships = Membership.objects.filter(team__in=places.values("bot__team"))
        for team, user in memberships.values_list("team", "user"):
            members[team].append(user)
    return [
        Claim(bot, version, frozenset(members[team] if team else [owner]), team)
        for bot, version, owner, team in rows
    ]


def put_teams_first(claims: Iterable[Claim]) -> list[Claim]:
    """If an author joins a team and is then over the limit, the team's bot stays."""
    return sorted(claims, key=lambda claim: claim.team_id is None)


def find_absences(ladder: Ladder, claims: Iterable[Claim]) -> dict[int, Absence]:
    """Grant the claims in order. Return the ids of the bots that get no place, each with the reason."""
    by_person: Counter[int] = Counter()
    by_owner: Counter[object] = Counter()
    absences = {}
    for claim in claims:
        if not claim.people:
            absences[claim.bot_id] = Absence.WITHDRAWN
        elif by_owner[claim.owner] >= ladder.bots_per_owner:
            absences[claim.bot_id] = Absence.SPARE
        elif any(by_person[person] >= ladder.bots_per_owner for person in claim.people):
            absences[claim.bot_id] = Absence.DISPLACED
        else:
            by_person.update(claim.people)
            by_owner[claim.owner] += 1
    return absences


def get_related_places(bot: Bot) -> QuerySet[Place]:
    """Return the places, on any ladder, of this bot and of those that have an author in common with it."""
    people = bot.people
    teams = Membership.objects.filter(user__in=people).values("team")
    related = Place.objects.filter(Q(bot__team=None, bot__owner__in=people) | Q(bot__team__in=teams))
    return related.select_related("bot__owner", "bot__team").prefetch_related("bot__team__memberships")


def find_displaced_by_bot(ladder: Ladder, bot: Bot, related: Iterable[Place] | None = None) -> list[Bot]:
    """Return other owners' bots that would lose their place if this one were made active.

    Pass the bot's `related` places on this ladder if they are loaded already.
    """
    places = get_related_places(bot).filter(ladder=ladder) if related is None else related
    newest_first = sorted(places, key=lambda place: (place.decided_at, place.pk), reverse=True)
    others = [place.bot for place in newest_first if place.is_active and place.bot_id != bot.pk]
    absences = find_absences(ladder, map(Claim.of, [bot, *others]))
    return [other for other in others if absences.get(other.pk) is Absence.DISPLACED]


def find_displaced_by_joining(team: Team, user: User) -> list[tuple[Ladder, Bot]]:
    """Return the bots that would lose their place if the user joined the team."""
    ladders = Ladder.objects.visible_to(user).filter(
        places__bot__team=team, places__is_active=True, is_archived=False
    )
    found = []
    for ladder in ladders.distinct().order_by("pk"):
        claims = [
            replace(claim, people=claim.people | {user.pk}) if claim.team_id == team.pk else claim
            for claim in put_teams_first(get_active_places(ladder))
        ]
        ids = [bot for bot, why in find_absences(ladder, claims).items() if why is Absence.DISPLACED]
        found += [(ladder, bot) for bot in Bot.objects.filter(pk__in=ids).order_by("pk")]
    return found


def get_unplaced_bots(ladder: Ladder) -> BotQuerySet:
    """Return the bots that the ladder will enter by itself, once they work, if their authors have room."""
    bots = get_admitted_bots(ladder).filter(on_ladder=True).exclude(pk__in=ladder.places.values("bot"))
    # A place lets the organisers read the bot's source, so on other ladders its author must ask for one.
    return bots if ladder.enters_authors else bots.none()
