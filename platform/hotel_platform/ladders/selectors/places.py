"""Which bots hold a place on a ladder."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models.functions import Coalesce

from hotel_platform.bots.models import BotQuerySet
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.selectors.ladders import get_admitted_bots
from hotel_platform.teams.models import Membership


@dataclass(frozen=True)
class ActivePlace:
    """A light copy of an active `Place`. All of them are read at every tick, so models would be too slow."""

    bot_id: int
    version_id: int | None
    people: frozenset[int]
    is_team: bool


def get_active_places(ladder: Ladder) -> list[ActivePlace]:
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


def find_surplus_bots(ladder: Ladder, places: Iterable[ActivePlace]) -> set[int]:
    """Return the bots that have no author, or an author whose places are used up by earlier bots."""
    held: Counter[int] = Counter()
    surplus = set()
    for place in places:
        if place.people and all(held[person] < ladder.bots_per_owner for person in place.people):
            held.update(place.people)
        else:
            surplus.add(place.bot_id)
    return surplus


def get_unplaced_bots(ladder: Ladder) -> BotQuerySet:
    """Return the bots that the ladder will enter by itself, once they work, if their authors have room."""
    bots = get_admitted_bots(ladder).filter(on_ladder=True).exclude(pk__in=ladder.places.values("bot"))
    # A place lets the organisers read the bot's source, so on other ladders its author must ask for one.
    return bots if ladder.enters_authors else bots.none()
