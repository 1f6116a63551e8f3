"""Which bots hold a place on a ladder, and so which versions play."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from hotel_platform.bots.models import Bot, BotQuerySet, Version
from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.models import Ladder, Place, Ruling, Season, SeasonPhase
from hotel_platform.teams.models import Membership


@dataclass(frozen=True)
class Holder:
    """An active place, without the cost of models: a ladder's are all read at every tick."""

    bot_id: int
    version_id: int | None
    people: frozenset[int]
    is_team: bool


def admitted_bots(ladder: Ladder) -> BotQuerySet:
    """The authors' bots that may enter. One invited member admits a team."""
    bots = Bot.objects.filter(house="")
    if not ladder.by_invitation:
        return bots
    invited = ladder.invited.values("pk")
    teams = Membership.objects.filter(user__in=invited).values("team")
    return bots.filter(Q(team=None, owner__in=invited) | Q(team__in=teams))


def holders(ladder: Ladder) -> list[Holder]:
    """The latest decision first."""
    active = ladder.places.filter(is_active=True, bot__in=admitted_bots(ladder))
    members = defaultdict(list)
    for team, user in Membership.objects.filter(team__in=active.values("bot__team")).values_list(
        "team", "user"
    ):
        members[team].append(user)
    rows = active.order_by("-decided_at", "-pk").values_list(
        "bot", Coalesce("version", "bot__current"), "bot__owner", "bot__team"
    )
    return [
        Holder(bot, version, frozenset(members[team] if team else [owner]), team is not None)
        for bot, version, owner, team in rows
    ]


def crowded_out(ladder: Ladder, in_order: Iterable[Holder]) -> set[int]:
    """The bots that have nobody behind them, or somebody whose places the earlier ones have used up."""
    held: Counter[int] = Counter()
    out = set()
    for holder in in_order:
        if holder.people and all(held[person] < ladder.bots_per_owner for person in holder.people):
            held.update(holder.people)
        else:
            out.add(holder.bot_id)
    return out


def place_newcomers(ladder: Ladder) -> None:
    """Decide, once, about each ready bot that is new here: it is active if its people have room."""
    if not ladder.enters_authors:
        return  # A place shows the bot's source to the organisers, so its author must ask for it.
    unseen = admitted_bots(ladder).filter(on_ladder=True, current__isnull=False)
    unseen = unseen.exclude(pk__in=ladder.places.values("bot"))
    if not unseen.exists():
        return
    with transaction.atomic():
        lock_ladder(ladder.pk)
        # A new ladder takes the bot that its author plays elsewhere, and not their oldest.
        in_use = Exists(Place.objects.filter(bot=OuterRef("pk"), is_active=True))
        bots = list(unseen.with_people().order_by(in_use.desc(), "pk"))
        arriving = [Holder(bot.pk, bot.current_id, bot.people, bot.team is not None) for bot in bots]
        out = crowded_out(ladder, [*holders(ladder), *arriving])
        Place.objects.bulk_create(Place(ladder=ladder, bot=bot, is_active=bot.pk not in out) for bot in bots)


def settle_places(ladder: Ladder) -> list[Holder]:
    """The holders, after any surplus has stepped down. Joining a team makes one: the team's bot stays."""

    def surplus(among: list[Holder]) -> set[int]:
        return crowded_out(ladder, sorted(among, key=lambda holder: not holder.is_team))

    if not surplus(current := holders(ladder)):
        return current
    with transaction.atomic():
        ladder = lock_ladder(ladder.pk).ladder
        ladder.places.filter(bot__in=surplus(holders(ladder))).update(is_active=False)
        return holders(ladder)


def wanted_versions(season: Season) -> dict[int, frozenset[int]]:
    """The ids of the versions that should be active, each with the people behind it."""
    ladder = season.ladder
    placed = settle_places(ladder)
    if season.phase == SeasonPhase.OPEN:
        version_of = {holder.bot_id: holder.version_id for holder in placed}
    else:
        version_of = dict(season.frozen_versions.values_list("bot", "pk"))
    wanted = {version: holder.people for holder in placed if (version := version_of.get(holder.bot_id))}
    house = Version.objects.playing().filter(bot__on_ladder=True).exclude(bot__house="")
    wanted |= dict.fromkeys(house.values_list("pk", flat=True), frozenset())
    barred = {
        *Version.objects.filter(benched_at__isnull=False).values_list("pk", flat=True),
        *ladder.benches.filter(released_at=None).values_list("version", flat=True),
        *Ruling.objects.in_force(season).values_list("version", flat=True),
    }
    return {version: people for version, people in wanted.items() if version not in barred}
